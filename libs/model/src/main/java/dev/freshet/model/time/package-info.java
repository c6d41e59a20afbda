/** Instants, durations, sets of time ranges, and partitionings of the time line. */
package dev.freshet.model.time;
