package dev.freshet.quality.anomaly;

import dev.freshet.model.time.Durations;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/**
 * The reporting schedule of a source, in seconds.
 *
 * @param interval the median time between two reports
 * @param maxGap a longer gap is anomalous
 * @param typicalRowCount the row count of a report, if most reports have the same count
 */
record ReportCadence(long interval, long maxGap, boolean isPeriodic, OptionalLong typicalRowCount) {
    private static final int MIN_GAP_COUNT = 5;

    /** With this many gaps, their 99th percentile is used for a source that is not periodic. */
    private static final int TAIL_GAP_COUNT = 100;

    /** A slot whose median row count is at least this is not empty by chance. */
    private static final int DENSE_ROW_COUNT = 10;

    /** Empty if the series has too few gaps. */
    static Optional<ReportCadence> of(SourceSeries series) {
        long[] gaps = IntStream.range(1, series.size())
                .mapToLong(i -> series.getSecond(i) - series.getSecond(i - 1))
                .sorted()
                .toArray();
        if (gaps.length < MIN_GAP_COUNT) {
            return Optional.empty();
        }
        long[] rows = IntStream.range(0, series.size())
                .mapToLong(series::getRowCount)
                .sorted()
                .toArray();
        long interval = gaps[gaps.length / 2];
        long medianRowCount = rows[rows.length / 2];
        double onTimeRatio = computeRatio(gaps, gap -> 4 * Math.abs(gap - interval) <= interval);
        double typicalRatio = computeRatio(rows, count -> count == medianRowCount);
        boolean hasTail = gaps.length >= TAIL_GAP_COUNT;
        if (onTimeRatio >= (hasTail ? 0.95 : 0.75) && (typicalRatio >= 0.7 || medianRowCount >= DENSE_ROW_COUNT)) {
            return Optional.of(new ReportCadence(
                    interval,
                    interval * 3 / 2,
                    true,
                    typicalRatio >= 0.7 ? OptionalLong.of(medianRowCount) : OptionalLong.empty()));
        }
        return hasTail
                ? Optional.of(
                        new ReportCadence(interval, 3 * gaps[gaps.length * 99 / 100], false, OptionalLong.empty()))
                : Optional.empty();
    }

    /** The silence at the edge after which a source counts as stopped instead of late. */
    long getSilenceTimeout() {
        return 2 * maxGap;
    }

    String formatInterval() {
        return (isPeriodic ? "every " : "about every ") + Durations.format(Duration.ofSeconds(interval));
    }

    private static double computeRatio(long[] values, LongPredicate predicate) {
        return (double) Arrays.stream(values).filter(predicate).count() / values.length;
    }
}
