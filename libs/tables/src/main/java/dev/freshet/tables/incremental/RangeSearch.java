package dev.freshet.tables.incremental;

import dev.freshet.model.directory.DataObject;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * Finds, in the ordered indexes of some objects, the rows around a change to one key. It counts distinct ordinals, not
 * rows, so that it never separates peers.
 */
final class RangeSearch {
    private final List<DataObject> objects;
    private final List<KeyIndex> indexes;
    private final long precedingCount;
    private final long followingCount;
    private final RowSelection rows = new RowSelection();
    private final RowSelection context = new RowSelection();

    /** A row depends on {@code precedingCount} rows before it and {@code followingCount} rows after it. */
    RangeSearch(List<DataObject> objects, List<KeyIndex> indexes, long precedingCount, long followingCount) {
        this.objects = objects;
        this.indexes = indexes;
        this.precedingCount = precedingCount;
        this.followingCount = followingCount;
    }

    /** The rows that depend on the changes, and the rows that those depend on. */
    RowSelection getRows() {
        return rows;
    }

    /** Those of {@link #getRows} that do not depend on the changes. */
    RowSelection getContext() {
        return context;
    }

    /** Adds a change to the key with {@code hash}, at the ordinals from {@code low} to {@code high}, and returns the number of rows found. */
    long add(long hash, long low, long high) {
        List<Long> before = low == Long.MIN_VALUE ? List.of() : findNeighbours(hash, low, -1);
        List<Long> after = high == Long.MAX_VALUE ? List.of() : findNeighbours(hash, high + 1, 1);
        long firstAffected = getNeighbour(before, followingCount, low, Long.MIN_VALUE);
        long lastAffected = getNeighbour(after, precedingCount, high, Long.MAX_VALUE);
        long first = getNeighbour(before, precedingCount + followingCount, low, Long.MIN_VALUE);
        long last = getNeighbour(after, precedingCount + followingCount, high, Long.MAX_VALUE);
        long rowCount = 0;
        for (int i = 0; i < objects.size(); i++) {
            KeyIndex index = indexes.get(i);
            for (int entry = index.findFirst(hash, first);
                    index.hasHash(entry, hash) && index.getOrdinal(entry) <= last;
                    entry++) {
                if (isLive(i, entry)) {
                    rowCount++;
                    rows.add(i, index.getPosition(entry));
                    if (index.getOrdinal(entry) < firstAffected || index.getOrdinal(entry) > lastAffected) {
                        context.add(i, index.getPosition(entry));
                    }
                }
            }
        }
        return rowCount;
    }

    /** The nearest distinct ordinals, nearest first: before {@code ordinal} for a {@code step} of -1, and from it on for 1. */
    private List<Long> findNeighbours(long hash, long ordinal, int step) {
        NavigableSet<Long> found = new TreeSet<>();
        for (int i = 0; i < objects.size(); i++) {
            KeyIndex index = indexes.get(i);
            Set<Long> own = new HashSet<>();
            for (int entry = index.findFirst(hash, ordinal) + Math.min(0, step);
                    index.hasHash(entry, hash) && own.size() < precedingCount + followingCount;
                    entry += step) {
                if (isLive(i, entry)) {
                    own.add(index.getOrdinal(entry));
                }
            }
            found.addAll(own);
        }
        return List.copyOf(step < 0 ? found.descendingSet() : found);
    }

    private static long getNeighbour(List<Long> neighbours, long distance, long atZero, long beyondLast) {
        return distance == 0 ? atZero : distance <= neighbours.size() ? neighbours.get((int) distance - 1) : beyondLast;
    }

    private boolean isLive(int objectIndex, int entry) {
        return !objects.get(objectIndex)
                .getDeletedRows()
                .contains(indexes.get(objectIndex).getPosition(entry));
    }
}
