package dev.freshet.model.maintenance;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.TableContents;
import dev.freshet.model.feed.LandedObjects;
import dev.freshet.model.time.TimePartitioning;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRangeEntry;
import dev.freshet.model.time.TimeRangeMap;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Selects adjacent objects to rewrite as one. Data older than a table's {@code rollup.after} becomes one object for
 * each rollup partition. Other objects merge only with objects of similar size, so that a row is rewritten O(log n)
 * times.
 */
final class CompactionPlanner {
    /** Below the writer's limit for one file, so that a merge always reduces the number of objects. */
    private static final long MAX_ROW_COUNT = 900_000;

    private static final int MIN_OBJECT_COUNT = 8;
    private static final int MAX_OBJECT_COUNT = 1_500;

    private CompactionPlanner() {}

    /**
     * Skips objects that updates will replace: those in a derived table's {@code pending} partitions, and in its newest
     * partition unless updates append to it.
     */
    static Optional<List<DataObject>> selectObjects(Table table, Directory directory, Supplier<TimeRanges> pending) {
        TableContents contents = directory.published();
        Optional<Definition.Rollup> rollup = table.definition().rollup();
        if (contents.objects().size() < (rollup.isPresent() ? 2 : MIN_OBJECT_COUNT)) {
            return Optional.empty();
        }
        Instant newest = contents.findNewestRow(directory.committedAt()).orElse(Times.BEGINNING);
        TimeRanges newestPartition = TimeRanges.from(table.getPartitioning().floor(newest));
        boolean isAppendedTo =
                contents.objects().findOverlapping(newestPartition).size() >= MIN_OBJECT_COUNT;
        TimeRanges excludedRanges = table.findFeed().isPresent()
                ? TimeRanges.NONE
                : pending.get().union(isAppendedTo ? TimeRanges.NONE : newestPartition);
        List<DataObject> stored = contents.objects().getAll().stream()
                .filter(object -> !LandedObjects.isLanded(object) && !object.hasNullTime())
                .toList();
        TimePartitioning rollupPartitioning =
                rollup.map(rule -> TimePartitioning.of(rule.to())).orElse(new TimePartitioning.Unpartitioned());
        Instant rolledUpTo = rollup.map(rule -> rollupPartitioning.floor(Times.minus(newest, rule.after())))
                .orElse(Times.BEGINNING);
        for (List<DataObject> adjacentObjects : groupAdjacentObjects(stored, rollupPartitioning, excludedRanges)) {
            boolean isPastRollup = adjacentObjects.get(0).range().start().isBefore(rolledUpTo);
            for (int first = 0; first < adjacentObjects.size(); first++) {
                List<DataObject> group =
                        selectMergeablePrefix(adjacentObjects.subList(first, adjacentObjects.size()), isPastRollup);
                if (!group.isEmpty()) {
                    return Optional.of(group);
                }
            }
        }
        return Optional.empty();
    }

    /**
     * Groups the objects that lie in one partition of {@code rollupPartitioning} and are not separated by
     * {@code excludedRanges}.
     */
    private static List<List<DataObject>> groupAdjacentObjects(
            List<DataObject> objects, TimePartitioning rollupPartitioning, TimeRanges excludedRanges) {
        Map<Instant, List<DataObject>> groups = new LinkedHashMap<>();
        TimeRangeMap<Boolean> eligibleRanges = TimeRangeMap.<Boolean>empty().with(excludedRanges.complement(), true);
        for (DataObject object : objects) {
            TimeRange partition = rollupPartitioning.getPartition(object.range().start());
            for (TimeRangeEntry<Boolean> eligibleRange : eligibleRanges.findOverlapping(object.range())) {
                if (partition.contains(object.range()) && eligibleRange.range().contains(object.range())) {
                    groups.computeIfAbsent(
                                    Times.max(
                                            partition.start(),
                                            eligibleRange.range().start()),
                                    start -> new ArrayList<>())
                            .add(object);
                }
            }
        }
        return List.copyOf(groups.values());
    }

    /** The longest prefix of {@code adjacentObjects} that qualifies for a merge, which may be empty. */
    private static List<DataObject> selectMergeablePrefix(List<DataObject> adjacentObjects, boolean isPastRollup) {
        long rowCount = 0;
        long maxRowCount = 0;
        int prefixLength = 0;
        for (int count = 1; count <= Math.min(adjacentObjects.size(), MAX_OBJECT_COUNT); count++) {
            rowCount += adjacentObjects.get(count - 1).getLiveRowCount();
            maxRowCount = Math.max(maxRowCount, adjacentObjects.get(count - 1).getLiveRowCount());
            if (rowCount > MAX_ROW_COUNT) {
                break;
            }
            // An object above half of MAX_ROW_COUNT is never merged again, so it may have fewer than MIN_OBJECT_COUNT
            // inputs.
            boolean isLargeEnough = count >= MIN_OBJECT_COUNT || rowCount * 2 > MAX_ROW_COUNT;
            if (isPastRollup ? count > 1 : isLargeEnough && maxRowCount * 2 <= rowCount) {
                prefixLength = count;
            }
        }
        return List.copyOf(adjacentObjects.subList(0, prefixLength));
    }
}
