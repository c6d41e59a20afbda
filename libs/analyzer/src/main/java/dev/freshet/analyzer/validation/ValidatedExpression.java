package dev.freshet.analyzer.validation;

import java.util.Set;

/**
 * One expression over the columns of one table, which has passed the {@link SqlValidator}.
 *
 * @param sql its text in parentheses, valid wherever a value is
 * @param columns the names in it that may be columns, in lower case
 */
public record ValidatedExpression(String sql, Set<String> columns) {}
