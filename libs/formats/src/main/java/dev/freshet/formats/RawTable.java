package dev.freshet.formats;

import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.analyzer.validation.ValidatedExpression;
import dev.freshet.engine.Sql;
import dev.freshet.formats.parser.InputSchema;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FeedColumn;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The parts of a raw table's definition that the readers use.
 *
 * @param expressions each {@code expr} by the name of its column
 */
public record RawTable(
        Feed feed, Schema schema, Map<String, ValidatedExpression> expressions, Optional<ValidatedExpression> where) {

    /** Validates the SQL expressions of the definition. */
    public static RawTable of(SqlValidator validator, Definition definition, Schema schema) {
        Feed feed = (Feed) definition.origin();
        Map<String, ValidatedExpression> expressions = new HashMap<>();
        feed.columns()
                .forEach(column -> column.expr()
                        .ifPresent(sql -> expressions.put(column.name(), validator.validateExpression(sql))));
        return new RawTable(feed, schema, expressions, feed.where().map(validator::validateExpression));
    }

    /** Returns the columns that have an {@code expr}, in topological order. */
    List<FeedColumn> sortComputedColumns() {
        List<FeedColumn> remaining = new ArrayList<>(feed.columns());
        remaining.removeIf(column -> column.expr().isEmpty());
        List<FeedColumn> ordered = new ArrayList<>();
        while (!remaining.isEmpty()) {
            FeedColumn ready = remaining.stream()
                    .filter(column ->
                            remaining.stream().noneMatch(other -> !other.equals(column) && dependsOn(column, other)))
                    .findFirst()
                    .orElseThrow(() -> new FreshetException(
                            ErrorCode.INVALID_DEFINITION,
                            "The expressions of " + Sql.join(remaining, FeedColumn::name)
                                    + " depend on each other in a cycle."));
            remaining.remove(ready);
            ordered.add(ready);
        }
        return ordered;
    }

    ValidatedExpression getExpression(FeedColumn column) {
        return Objects.requireNonNull(expressions.get(column.name()));
    }

    private boolean dependsOn(FeedColumn column, FeedColumn other) {
        return getExpression(column).columns().contains(other.name().toLowerCase(Locale.ROOT));
    }

    InputSchema getInputSchema() {
        return new InputSchema(feed, schema.time());
    }
}
