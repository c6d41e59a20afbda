/** Estimates the input, run time and load of jobs. */
package dev.freshet.scheduler.cost;
