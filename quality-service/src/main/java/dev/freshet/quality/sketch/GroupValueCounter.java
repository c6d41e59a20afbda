package dev.freshet.quality.sketch;

/**
 * Sums row counts by group and value. One estimate may add a million cells, so this is an open-addressing table of
 * primitives, whose keys are already hashes. Not thread-safe.
 */
final class GroupValueCounter {
    /** Receives the row count of one group and value. */
    interface Visitor {
        void visit(long group, long value, double rows);
    }

    private long[] groups = new long[64];
    private long[] values = new long[groups.length];

    /** Zero marks a free slot. */
    private double[] counts = new double[groups.length];

    private int used;

    /** {@code rows} must be above zero. */
    void add(long group, long value, double rows) {
        int mask = counts.length - 1;
        int slot = (int) (((group * 31 + value) * 0x9E3779B97F4A7C15L) >>> 32) & mask;
        while (counts[slot] != 0 && (groups[slot] != group || values[slot] != value)) {
            slot = (slot + 1) & mask;
        }
        boolean free = counts[slot] == 0;
        groups[slot] = group;
        values[slot] = value;
        counts[slot] += rows;
        if (free && ++used > counts.length / 2) {
            grow();
        }
    }

    void forEach(Visitor visitor) {
        visit(groups, values, counts, visitor);
    }

    private void grow() {
        long[] oldGroups = groups;
        long[] oldValues = values;
        double[] oldCounts = counts;
        groups = new long[oldCounts.length * 4];
        values = new long[groups.length];
        counts = new double[groups.length];
        used = 0;
        visit(oldGroups, oldValues, oldCounts, this::add);
    }

    private static void visit(long[] groups, long[] values, double[] counts, Visitor visitor) {
        for (int slot = 0; slot < counts.length; slot++) {
            if (counts[slot] != 0) {
                visitor.visit(groups[slot], values[slot], counts[slot]);
            }
        }
    }
}
