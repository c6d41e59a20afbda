package dev.freshet.checks.compiler;

import dev.freshet.model.time.TimeRanges;
import java.time.Instant;
import java.util.Optional;

/**
 * The input of a check.
 *
 * @param sql a query with the checked table's columns
 * @param referenced for an inclusion dependency, a query with the referenced table's columns
 * @param focus only groups with a row or slot in these ranges are evaluated
 * @param closedBefore if groups may be open, the time before which all rows have arrived
 */
public record CheckInput(String sql, Optional<String> referenced, TimeRanges focus, Optional<Instant> closedBefore) {
    public CheckInput(String sql, Optional<String> referenced) {
        this(sql, referenced, TimeRanges.ALL, Optional.empty());
    }

    public static CheckInput of(String sql) {
        return new CheckInput(sql, Optional.empty());
    }

    public CheckInput withFocus(TimeRanges ranges, Optional<Instant> edge) {
        return new CheckInput(sql, referenced, ranges, edge);
    }

    public CheckInput withSql(String other) {
        return new CheckInput(other, referenced, focus, closedBefore);
    }
}
