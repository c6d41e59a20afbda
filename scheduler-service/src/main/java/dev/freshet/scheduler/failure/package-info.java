/** Backoff and crash isolation for the ranges of one table. */
package dev.freshet.scheduler.failure;
