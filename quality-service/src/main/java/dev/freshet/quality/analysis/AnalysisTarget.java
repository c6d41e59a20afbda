package dev.freshet.quality.analysis;

import dev.freshet.model.time.TimeRange;

/**
 * The rows that an analysis reads.
 *
 * @param includesHeldRows whether to include an update that a check hides from readers
 */
public record AnalysisTarget(String table, TimeRange range, boolean includesHeldRows) {}
