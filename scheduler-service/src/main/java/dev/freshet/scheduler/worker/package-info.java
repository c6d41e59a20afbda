/** The propagators, their tracks and their running jobs. */
package dev.freshet.scheduler.worker;
