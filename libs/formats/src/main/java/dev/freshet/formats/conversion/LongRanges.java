package dev.freshet.formats.conversion;

import java.util.ArrayList;
import java.util.List;

/** A set of integers, stored as ranges and added in ascending order. */
public final class LongRanges {
    /** The start and the exclusive end of each range. */
    private final List<Long> bounds = new ArrayList<>();

    public void add(long value) {
        if (!bounds.isEmpty() && bounds.get(bounds.size() - 1) == value) {
            bounds.set(bounds.size() - 1, value + 1);
        } else {
            bounds.addAll(List.of(value, value + 1));
        }
    }

    /** Returns the SQL condition that {@code value} is in the set. It is a binary search, and never becomes a join, which could reorder rows. */
    public String buildCondition(String value) {
        return buildSearch(value, 0, bounds.size());
    }

    private String buildSearch(String value, int start, int end) {
        if (start == end) {
            return Boolean.toString(start % 2 == 1);
        }
        int middle = (start + end) / 2;
        return "CASE WHEN " + value + " < " + bounds.get(middle) + " THEN " + buildSearch(value, start, middle)
                + " ELSE " + buildSearch(value, middle + 1, end) + " END";
    }
}
