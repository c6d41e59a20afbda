/** Waits until tables reflect their input. */
package dev.freshet.scheduler.sync;
