/** Explains staleness, summarizes the schedule and evaluates alert conditions. */
package dev.freshet.scheduler.status;
