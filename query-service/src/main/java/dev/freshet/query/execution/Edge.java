package dev.freshet.query.execution;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The time up to which a query reads the tables that have a time column. A table without one is a lookup table: it is
 * read in full and does not affect the edge.
 */
public enum Edge {
    /** Every row: the freshest result. */
    LEADING,
    /** Rows at or before the minimum freshness: no table is ahead of another. */
    TRAILING,
    /** Rows before the minimum safe edge: late rows will not change the result. */
    SAFE;

    /**
     * The position of an edge for a set of tables.
     *
     * @param at empty if the tables have no rows or no time column
     * @param retainedRanges the time ranges whose rows are read
     */
    public record EdgePosition(Optional<Instant> at, TimeRanges retainedRanges) {}

    /** Places the edge among the tables that a query reads, at their pinned versions. */
    public EdgePosition resolve(List<Table> tables, Function<Table, Directory> pinned) {
        List<Table> timedTables = tables.stream()
                .filter(table -> pinned.apply(table).getSchema(table).time().isPresent())
                .toList();
        Supplier<Stream<Optional<Instant>>> freshness = () -> timedTables.stream()
                .map(table -> pinned.apply(table).published().findLeadingEdge());
        return switch (this) {
            case LEADING ->
                new EdgePosition(
                        freshness.get().flatMap(Optional::stream).max(Comparator.naturalOrder()), TimeRanges.ALL);
            case TRAILING -> resolveTrailing(freshness.get().toList());
            case SAFE -> resolveSafe(timedTables.isEmpty() ? tables : timedTables, pinned);
        };
    }

    /** An empty table has reached no time yet, so the others wait for it. */
    private static EdgePosition resolveTrailing(List<Optional<Instant>> freshness) {
        if (freshness.contains(Optional.<Instant>empty())) {
            return new EdgePosition(Optional.empty(), TimeRanges.NONE);
        }
        Optional<Instant> minimum = freshness.stream().flatMap(Optional::stream).min(Comparator.naturalOrder());
        return new EdgePosition(
                minimum, minimum.map(at -> getTimesBefore(at.plus(Times.TICK))).orElse(TimeRanges.ALL));
    }

    private static EdgePosition resolveSafe(List<Table> tables, Function<Table, Directory> pinned) {
        Function<Table, Optional<Instant>> edge =
                table -> pinned.apply(table).marks().safeEdge();
        List<String> tablesWithoutEdge = tables.stream()
                .filter(table -> edge.apply(table).isEmpty())
                .map(table -> "'" + table.name() + "'")
                .toList();
        if (!tablesWithoutEdge.isEmpty()) {
            throw new FreshetException(
                    ErrorCode.NO_SAFE_EDGE,
                    "There is no safe edge for " + String.join(", ", tablesWithoutEdge)
                            + ". A raw table with a time column gets"
                            + " one from 'lateness' or from punctuation, and a derived table from all of its sources.");
        }
        Optional<Instant> minimum =
                tables.stream().map(edge).flatMap(Optional::stream).min(Comparator.naturalOrder());
        return new EdgePosition(minimum, minimum.map(Edge::getTimesBefore).orElse(TimeRanges.ALL));
    }

    /** A row with a NULL time is not before any edge. */
    private static TimeRanges getTimesBefore(Instant end) {
        return TimeRanges.between(DataObject.NULL_TIME.end(), end);
    }
}
