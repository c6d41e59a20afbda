package dev.freshet.formats.conversion;

import dev.freshet.engine.Sql;

/**
 * A SQL condition under which a row is invalid.
 *
 * @param reason a SQL expression for the message, which is evaluated only if the condition holds
 */
public record RowViolation(String condition, String reason) {
    public static RowViolation of(String condition, String message) {
        return new RowViolation(condition, Sql.quoteString(message));
    }
}
