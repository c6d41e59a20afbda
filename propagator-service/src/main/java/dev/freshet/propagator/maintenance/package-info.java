/** Runs expiry, compaction and garbage collection. */
package dev.freshet.propagator.maintenance;
