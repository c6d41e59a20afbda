package dev.freshet.checks.compiler;

import dev.freshet.analyzer.analysis.BoundsInference;
import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.analyzer.validation.TimestampLiterals;
import dev.freshet.analyzer.validation.ValidatedExpression;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.engine.parquet.ParquetScan;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.definition.Check;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.error.SpellingSuggestions;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Binds the expressions of a check to one table. Errors are {@code invalid_check} and name the expression. */
public final class CheckBinder {
    private final SqlValidator validator;
    private final SqlSession session;
    private final String table;
    private final Map<String, Schema> schemas;
    private final Schema schema;

    CheckBinder(SqlValidator validator, SqlSession session, String table, Map<String, Schema> schemas) {
        this.validator = validator;
        this.session = session;
        this.table = table;
        this.schemas = schemas;
        this.schema = Optional.ofNullable(schemas.get(table))
                .orElseThrow(() -> createInvalidCheckError("There is no table '" + table + "'."
                        + SpellingSuggestions.formatSuggestion(table, schemas.keySet())));
    }

    public static FreshetException createInvalidCheckError(String message) {
        return new FreshetException(ErrorCode.INVALID_CHECK, message);
    }

    CheckBinder forTable(String name) {
        return new CheckBinder(validator, session, name, schemas);
    }

    String getTable() {
        return table;
    }

    Schema getSchema() {
        return schema;
    }

    /** A query with the table's columns and no rows. */
    String buildEmptyQuery() {
        return ParquetScan.of(schema.columns(), List.of(), List.of());
    }

    List<CheckAttribute> bindAttributes(String key, List<String> text) {
        return text.stream().map(entry -> bindAttribute(key, entry)).distinct().toList();
    }

    /** A column's name needs no quotes, even if it is a keyword or has spaces. */
    CheckAttribute bindAttribute(String key, String text) {
        return schema.findColumn(text).map(CheckBinder::bindAttribute).orElseGet(() -> {
            String sql = validateExpression(key, text, validator::validateExpression);
            return new CheckAttribute(text, sql, resolveType(key, text, sql, ""));
        });
    }

    public static CheckAttribute bindAttribute(Column column) {
        return new CheckAttribute(column.name(), Sql.quoteIdentifier(column.name()), column.type());
    }

    String bindCondition(String key, String text) {
        CheckAttribute condition = bindAttribute(key, text);
        requireBoolean(key, text, condition.type());
        return condition.sql();
    }

    String bindHaving(String text, List<CheckAttribute> group) {
        String sql = validateExpression("having", text, validator::validateAggregate);
        String groupBy = " GROUP BY " + (group.isEmpty() ? "()" : Sql.join(group, CheckAttribute::sql));
        requireBoolean("having", text, resolveType("having", text, sql, groupBy));
        return sql;
    }

    /** Whether {@code having} is false for an empty input. It is not if it references a grouping attribute. */
    boolean isFalseForEmptyInput(String having) {
        try {
            return session.queryOne(
                    "SELECT " + having + " IS FALSE" + buildFromClause() + " GROUP BY ()", row -> row.getBoolean(1));
        } catch (FreshetException e) {
            return false;
        }
    }

    /** A condition that is true where {@code attribute} matches {@code term}. */
    String buildMatchCondition(CheckAttribute attribute, Check.PatternTerm term) {
        return buildMatchCondition(session, attribute, term);
    }

    public static String buildMatchCondition(SqlSession session, CheckAttribute attribute, Check.PatternTerm term) {
        if (term instanceof Check.PatternTerm.Between range) {
            return "(" + attribute.sql() + " BETWEEN " + bindConstant(session, attribute, range.from()) + " AND "
                    + bindConstant(session, attribute, range.to()) + ") IS TRUE";
        }
        return attribute.sql() + " IS NOT DISTINCT FROM "
                + (term instanceof Check.PatternTerm.Equal equal
                        ? bindConstant(session, attribute, equal.text())
                        : "NULL");
    }

    /** A constant of the attribute's type. A UTC offset is applied, as it is when rows are loaded. */
    private static String bindConstant(SqlSession session, CheckAttribute attribute, String text) {
        String value = Sql.quoteString(text) + (attribute.type().startsWith("TIMESTAMP") ? "::TIMESTAMPTZ" : "");
        String sql = "CAST(" + value + " AS " + attribute.type() + ")";
        runWithContext(
                "`tableau` value '" + text + "'", () -> session.queryOne("SELECT " + sql + " IS NULL", row -> true));
        return sql;
    }

    /** The tightest relation between a grouping attribute and the time of a group's rows, if there is one. */
    Optional<GroupExtent> findGroupExtent(List<CheckAttribute> grouping) {
        return grouping.stream()
                .filter(attribute -> attribute.isTemporal() && schema.time().isPresent())
                .map(attribute -> new GroupExtent(attribute, inferBounds(attribute)))
                .filter(reach -> reach.findMaxLength().isPresent())
                .min(Comparator.comparing(reach -> reach.findMaxLength().orElseThrow()));
    }

    /** Rejects a query that the engine cannot bind. */
    void validateQuery(String context, String query) {
        runWithContext(context, () -> session.queryList("DESCRIBE " + query, row -> true));
    }

    private Bounds inferBounds(CheckAttribute attribute) {
        ValidatedQuery query = validator.validateDefinition(
                "SELECT " + attribute.sql() + " AS _slot FROM " + Sql.quoteIdentifier(table));
        return BoundsInference.inferBounds(query, Optional.of("_slot"), schemas)
                .get(0)
                .bounds();
    }

    private String validateExpression(String key, String text, Function<String, ValidatedExpression> validation) {
        return runWithContext(
                formatLabel(key, text), () -> validation.apply(text).sql());
    }

    private String resolveType(String key, String text, String sql, String groupBy) {
        return runWithContext(formatLabel(key, text), () -> {
            TimestampLiterals.rejectDroppedOffsets(session, "SELECT " + sql + buildFromClause() + groupBy);
            return session.queryOne(
                    "DESCRIBE SELECT " + sql + buildFromClause() + groupBy, row -> row.getString("column_type"));
        });
    }

    private String buildFromClause() {
        return " FROM (" + buildEmptyQuery() + ") AS " + Sql.quoteIdentifier(table);
    }

    private static void requireBoolean(String key, String text, String type) {
        if (!type.equals("BOOLEAN")) {
            throw createInvalidCheckError(
                    formatLabel(key, text) + " must be true or false, but is of type " + type + ".");
        }
    }

    private static String formatLabel(String key, String text) {
        return "`" + key + ": " + text + "`";
    }

    private static <T> T runWithContext(String context, Supplier<T> step) {
        try {
            return step.get();
        } catch (FreshetException e) {
            if (!e.code().category().isUserError()) {
                throw e;
            }
            String cause = e.getMessage().replaceFirst("^\\w+ Error: ", "").replace('\n', ' ');
            throw new FreshetException(ErrorCode.INVALID_CHECK, context + " is not valid: " + cause, e);
        }
    }
}
