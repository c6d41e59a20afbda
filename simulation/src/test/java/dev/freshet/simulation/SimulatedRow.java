package dev.freshet.simulation;

import dev.freshet.model.time.TimeRanges;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** A row of any simulated table. {@code file} is the hidden file id, and 0 in a derived table. */
record SimulatedRow(Instant time, long value, long file) {
    static final Comparator<SimulatedRow> ORDER =
            Comparator.comparing(SimulatedRow::time).thenComparingLong(SimulatedRow::value);

    /** The time of every row in a table without a time column. */
    static final Instant TIMELESS = Instant.EPOCH;

    static SimulatedRow of(Instant time, long value) {
        return new SimulatedRow(time, value, 0);
    }

    /** The rows in the ranges as users see them: without their files, in a fixed order. */
    static List<SimulatedRow> selectVisible(Collection<SimulatedRow> rows, TimeRanges ranges) {
        return rows.stream()
                .filter(row -> ranges.contains(row.time()))
                .map(row -> of(row.time(), row.value()))
                .sorted(ORDER)
                .toList();
    }
}
