/** Ranks, splits and admits job candidates. */
package dev.freshet.scheduler.policy;
