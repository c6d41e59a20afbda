package dev.freshet.quality.sketch;

import dev.freshet.checks.ViolationCount;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.Times;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** Computes the confidence of a check for any time range from the sketches of the objects in it. */
public final class SketchMerger {
    /** A group with this many sampled rows is estimated from the row sample instead of from the cells. */
    private static final int HEAVY_GROUP_ROW_COUNT = 30;

    /** Using more cells or sampled rows than this costs time and adds little accuracy. */
    private static final int MAX_ENTRY_COUNT = 32_768;

    /** The row count of one group, and the count of its most frequent value. */
    private static final class Group {
        private double rowCount;
        private double modeCount;

        /** Adds all rows that have {@code value}. */
        void add(long value, double count) {
            rowCount += count;
            if (value != ObjectSketch.FORBIDDEN) {
                modeCount = Math.max(modeCount, count);
            }
        }
    }

    private final List<ObjectSketch> sketches;
    private final boolean isKey;
    private final long start;
    private final long end;

    /** If {@code isKey}, a group keeps one row instead of its most frequent value. */
    public SketchMerger(List<ObjectSketch> sketches, boolean isKey, TimeRange range) {
        this.sketches = sketches;
        this.isKey = isKey;
        this.start = Times.toMicros(range.start());
        this.end = Times.toMicros(range.end());
    }

    /** Whether the cells cover every row. The result is then exact, unless the range cuts through a cell. */
    public boolean isComplete() {
        return sketches.stream().allMatch(ObjectSketch::isComplete);
    }

    /** The exact count for the groups that pass {@code groupFilter}. It requires {@link #isComplete}. */
    public ViolationCount countExactly(LongPredicate groupFilter) {
        Collection<Group> groups =
                groupCells(ObjectSketch.NO_LIMIT, groupFilter).values();
        long units = Math.round(sumRows(groups));
        return new ViolationCount(units, units - Math.round(sumKeptRows(groups)));
    }

    /** An estimate with no bound on its error. */
    public ViolationCount estimateViolations() {
        if (isComplete()) {
            return countExactly(group -> true);
        }
        Map<Long, Group> sampled = groupSampledRows();
        Map<Boolean, List<Group>> byWeight = sampled.values().stream()
                .collect(Collectors.partitioningBy(group -> group.rowCount >= HEAVY_GROUP_ROW_COUNT));
        List<Group> heavy = byWeight.getOrDefault(true, List.of());
        long cellLimit = computeHashLimit(
                ObjectSketch::cellLimit, sketch -> sketch.cells().size());
        Collection<Group> counted = groupCells(cellLimit, group -> {
                    Group drawn = sampled.get(group);
                    return drawn == null || drawn.rowCount < HEAVY_GROUP_ROW_COUNT;
                })
                .values();
        Collection<Group> light = counted.isEmpty() ? byWeight.getOrDefault(false, List.of()) : counted;
        double drawn = Math.max(1, sumRows(sampled.values()));
        double lightConfidence = light.isEmpty() ? 1 : sumKeptRows(light) / sumRows(light);
        double confidence = (isKey ? 0 : sumKeptRows(heavy)) / drawn + (1 - sumRows(heavy) / drawn) * lightConfidence;
        long units = Math.round(
                sketches.stream().mapToDouble(this::estimateRowsInRange).sum());
        return new ViolationCount(units, Math.round((double) units * (1 - confidence)));
    }

    /** The minimum limit of all sketches, lowered so that about {@link #MAX_ENTRY_COUNT} entries are below it. */
    private long computeHashLimit(ToLongFunction<ObjectSketch> limitOf, ToIntFunction<ObjectSketch> entriesOf) {
        double entriesPerHash = sketches.stream()
                .mapToDouble(sketch -> entriesOf.applyAsInt(sketch) / (1.0 + (double) limitOf.applyAsLong(sketch)))
                .sum();
        return Math.min(
                sketches.stream().mapToLong(limitOf).min().orElseThrow(), (long) (MAX_ENTRY_COUNT / entriesPerHash));
    }

    private Map<Long, Group> groupCells(long limit, LongPredicate groupFilter) {
        GroupValueCounter counts = new GroupValueCounter();
        for (ObjectSketch sketch : sketches) {
            for (ObjectSketch.Cell cell : sketch.cells()) {
                if (cell.group() >= limit) {
                    break;
                }
                double rows = cell.estimateRowsBetween(start, end);
                if (rows > 0 && groupFilter.test(cell.group())) {
                    counts.add(cell.group(), cell.value(), rows);
                }
            }
        }
        return toGroups(counts);
    }

    private Map<Long, Group> groupSampledRows() {
        long limit = computeHashLimit(
                ObjectSketch::rankLimit, sketch -> sketch.sample().size());
        GroupValueCounter counts = new GroupValueCounter();
        for (ObjectSketch sketch : sketches) {
            for (ObjectSketch.Row row : sketch.sample()) {
                if (row.rank() >= limit) {
                    break;
                }
                if (isInRange(row)) {
                    counts.add(row.group(), row.value(), 1);
                }
            }
        }
        return toGroups(counts);
    }

    private static Map<Long, Group> toGroups(GroupValueCounter counts) {
        Map<Long, Group> groups = new HashMap<>();
        counts.forEach((group, value, rows) ->
                groups.computeIfAbsent(group, absent -> new Group()).add(value, rows));
        return groups;
    }

    private double estimateRowsInRange(ObjectSketch sketch) {
        boolean isUnbounded = Times.isLimit(Times.ofMicros(start)) && Times.isLimit(Times.ofMicros(end));
        if (isUnbounded || sketch.sample().isEmpty()) {
            return (double) sketch.rows();
        }
        double inRange =
                (double) sketch.sample().stream().filter(this::isInRange).count();
        return (double) sketch.rows() * inRange / sketch.sample().size();
    }

    private boolean isInRange(ObjectSketch.Row row) {
        return row.time() >= start && row.time() < end;
    }

    private static double sumRows(Collection<Group> groups) {
        return groups.stream().mapToDouble(group -> group.rowCount).sum();
    }

    private double sumKeptRows(Collection<Group> groups) {
        return groups.stream()
                .mapToDouble(group -> isKey ? Math.min(1, group.rowCount) : group.modeCount)
                .sum();
    }
}
