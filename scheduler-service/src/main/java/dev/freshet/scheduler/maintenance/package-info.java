/** Decides when tables need expiry, compaction and garbage collection. */
package dev.freshet.scheduler.maintenance;
