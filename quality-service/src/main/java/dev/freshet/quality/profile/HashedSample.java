package dev.freshet.quality.profile;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Sampled rows in memory, encoded so that values can only be compared for equality. */
public final class HashedSample {
    /** A stripped partition: the groups of rows that agree on some columns, without groups of one row. */
    record Groups(List<int[]> members) {
        /** The rows beyond the first of each group. */
        long countRepeats() {
            return members.stream().mapToLong(group -> group.length - 1).sum();
        }
    }

    private final int rowCount;

    /** By column and row, the first row that has the same value. */
    private final List<int[]> codes = new ArrayList<>();

    /** Scratch space by code, all zero between calls. */
    private final int[] counts;

    /** Takes a hash of each column for each row. */
    public HashedSample(List<long[]> hashes) {
        rowCount = hashes.size();
        counts = new int[rowCount];
        for (int column = 0; rowCount > 0 && column < hashes.get(0).length; column++) {
            Map<Long, Integer> firstRowByHash = new HashMap<>();
            int[] columnCodes = new int[rowCount];
            for (int row = 0; row < rowCount; row++) {
                columnCodes[row] =
                        Objects.requireNonNullElse(firstRowByHash.putIfAbsent(hashes.get(row)[column], row), row);
            }
            codes.add(columnCodes);
        }
    }

    public int getRowCount() {
        return rowCount;
    }

    Groups createSingleGroup() {
        return new Groups(List.of(IntStream.range(0, rowCount).toArray()));
    }

    /** Splits each group by the values of {@code column}. */
    Groups refineGroups(Groups groups, int column) {
        int[] values = codes.get(column);
        int[][] parts = new int[rowCount][];
        List<int[]> refined = new ArrayList<>();
        for (int[] group : groups.members()) {
            for (int row : group) {
                counts[values[row]]++;
            }
            for (int row : group) {
                int code = values[row];
                if (parts[code] == null && counts[code] > 1) {
                    parts[code] = new int[counts[code]];
                    refined.add(parts[code]);
                }
                if (parts[code] != null) {
                    parts[code][counts[code] - 1] = row;
                }
                if (--counts[code] == 0) {
                    parts[code] = null;
                }
            }
        }
        return new Groups(refined);
    }

    /** The minimum number of rows to remove so that each group has one value in {@code column}. */
    long countViolations(Groups groups, int column) {
        int[] values = codes.get(column);
        long violationCount = 0;
        for (int[] group : groups.members()) {
            int modeCount = 0;
            for (int row : group) {
                modeCount = Math.max(modeCount, ++counts[values[row]]);
            }
            for (int row : group) {
                counts[values[row]] = 0;
            }
            violationCount += group.length - modeCount;
        }
        return violationCount;
    }
}
