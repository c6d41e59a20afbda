package dev.freshet.quality.anomaly;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.time.Durations;
import dev.freshet.model.time.TimePartitioning;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * A table's row count in each hour or day.
 *
 * @param rowCounts by the slot's first second; an absent slot after the first has no rows
 */
public record VolumeHistory(@JsonProperty("rows") NavigableMap<Long, Long> rowCounts) {
    public static final VolumeHistory EMPTY = new VolumeHistory(Collections.emptyNavigableMap());

    private static final long DAY = Duration.ofDays(1).toSeconds();
    private static final long WEEK = 7 * DAY;
    private static final int WEEKS_COMPARED = 6;
    private static final int DAYS_COMPARED = 7;
    private static final int MIN_COMPARED_COUNT = 3;

    /**
     * The outlier threshold in standard deviations, estimated from the median absolute deviation or as Poisson noise.
     */
    private static final int MAX_DEVIATIONS = 5;

    private static final double DEVIATION_PER_MEDIAN_DEVIATION = 1.4826;

    /** Rows arrive in bursts, so smaller volumes are assumed to have at least this variance. */
    private static final int MIN_VARIANCE = 16;

    /** Replaces the counts in {@code range}. */
    public VolumeHistory withCounts(TimeRange range, Map<Long, Long> counted) {
        NavigableMap<Long, Long> revised = new TreeMap<>(rowCounts);
        revised.subMap(range.start().getEpochSecond(), range.end().getEpochSecond())
                .clear();
        revised.putAll(counted);
        return new VolumeHistory(revised);
    }

    /** Drops the slots that are too old to serve as a baseline. */
    public VolumeHistory withoutOldSlots() {
        return rowCounts.isEmpty()
                ? this
                : new VolumeHistory(
                        new TreeMap<>(rowCounts.tailMap(rowCounts.lastKey() - (WEEKS_COMPARED + 1) * WEEK, true)));
    }

    /** The runs of slots that have under half or at least twice the rows of the same slot in earlier weeks or days. */
    public List<Anomaly> findAnomalies(TimePartitioning slots, TimeRanges scanned) {
        long width = slots.getMaxPartitionLength().toSeconds();
        List<Anomaly> anomalies = new ArrayList<>();
        for (TimeRange range : scanned.ranges()) {
            for (long slot = range.start().getEpochSecond(); slot < range.end().getEpochSecond(); slot += width) {
                OptionalLong baseline = findBaselineIfOutlier(slot);
                if (baseline.isPresent() && !continuesYesterday(slot)) {
                    TimeRange cell = slots.getPartition(Instant.ofEpochSecond(slot));
                    String detail = getCount(slot) + " rows in " + Durations.format(cell.getLength()) + " where "
                            + baseline.getAsLong() + " are usual";
                    appendOrExtend(anomalies, new Anomaly(Anomaly.Kind.UNUSUAL_VOLUME, "", cell, detail));
                }
            }
        }
        return anomalies;
    }

    private static void appendOrExtend(List<Anomaly> anomalies, Anomaly next) {
        int last = anomalies.size() - 1;
        if (last >= 0 && anomalies.get(last).range().end().equals(next.range().start())) {
            Anomaly run = anomalies.get(last);
            anomalies.set(
                    last, new Anomaly(run.kind(), run.source(), run.range().span(next.range()), run.detail()));
        } else {
            anomalies.add(next);
        }
    }

    /**
     * With fewer than three weeks of history, a slot is an outlier only if it differs from each of the last seven days,
     * so a weekend is reported at most once.
     */
    private OptionalLong findBaselineIfOutlier(long slot) {
        long[] weeks = getEarlierCounts(slot, WEEK, WEEKS_COMPARED);
        long[] compared = weeks.length >= MIN_COMPARED_COUNT ? weeks : getEarlierCounts(slot, DAY, DAYS_COMPARED);
        if (compared.length < MIN_COMPARED_COUNT) {
            return OptionalLong.empty();
        }
        long count = getCount(slot);
        long baseline = computeMedian(Arrays.stream(compared));
        double deviation = DEVIATION_PER_MEDIAN_DEVIATION
                * (double) computeMedian(Arrays.stream(compared).map(other -> Math.abs(other - baseline)));
        boolean isOutlier = Arrays.stream(compared).noneMatch(other -> isNear(count, other))
                && (double) Math.abs(count - baseline)
                        > MAX_DEVIATIONS * Math.max(deviation, Math.sqrt((double) Math.max(baseline, MIN_VARIANCE)));
        return isOutlier ? OptionalLong.of(baseline) : OptionalLong.empty();
    }

    /** A level shift is reported on its first day only. */
    private boolean continuesYesterday(long slot) {
        return isNear(getCount(slot), getCount(slot - DAY))
                && findBaselineIfOutlier(slot - DAY).isPresent();
    }

    private static boolean isNear(long count, long other) {
        return count == other || (2 * count > other && count < 2 * other);
    }

    /** The first slot may be partial, and is excluded. */
    private long[] getEarlierCounts(long slot, long period, int maxCount) {
        return LongStream.rangeClosed(1, maxCount)
                .map(periodCount -> slot - periodCount * period)
                .filter(other -> !rowCounts.isEmpty() && other > rowCounts.firstKey())
                .map(this::getCount)
                .toArray();
    }

    private long getCount(long slot) {
        return rowCounts.getOrDefault(slot, 0L);
    }

    private static long computeMedian(LongStream values) {
        long[] sorted = values.sorted().toArray();
        return sorted[sorted.length / 2];
    }
}
