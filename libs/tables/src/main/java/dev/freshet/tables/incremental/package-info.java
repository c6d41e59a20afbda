/**
 * Runs an {@link dev.freshet.analyzer.incremental.DeltaPlan} over stored objects: propagates signed deltas, looks
 * rows up by key through local indexes, and writes the new state and the new rows. It commits nothing.
 */
package dev.freshet.tables.incremental;
