package dev.freshet.analyzer.prune;

import dev.freshet.engine.Sql;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.time.Times;
import java.time.Duration;

/**
 * The check of a declared {@code correlate}. Pruning does not rely on the declaration: each object's statistics of the
 * other column are at least as selective where it holds, and still correct where it does not.
 */
public final class CorrelationConditions {
    private CorrelationConditions() {}

    /** A condition that is true for the rows that violate the correlation. A NULL violates none. */
    public static String formatViolation(String timeColumn, String column, Definition.Correlation correlation) {
        return "(" + Sql.quoteIdentifier(column) + " NOT BETWEEN "
                + formatShifted(timeColumn, correlation.before().negated()) + " AND "
                + formatShifted(timeColumn, correlation.after())
                + ")";
    }

    private static String formatShifted(String column, Duration amount) {
        return Sql.quoteIdentifier(column) + " + to_microseconds(" + amount.dividedBy(Times.TICK) + ")";
    }
}
