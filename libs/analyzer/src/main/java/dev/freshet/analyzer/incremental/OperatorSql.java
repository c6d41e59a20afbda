package dev.freshet.analyzer.incremental;

import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.syntax.SortKey;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlType;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** SQL fragments that the delta rules share. */
public final class OperatorSql {
    /** The column of a delta that is 1 for an inserted row and -1 for a deleted one. */
    public static final String WEIGHT = "_weight";

    private static final Pattern COLUMN_NAME = Pattern.compile("'[^']*+'|\"[^\"]*+\"|\\b(_c\\d++)");

    private OperatorSql() {}

    /** The column names, separated by commas. */
    public static String list(Collection<PlanColumn> columns) {
        return Sql.join(columns, PlanColumn::toSql);
    }

    /** Each column name followed by a comma, for a list that may be empty and that more items follow. */
    public static String listAsPrefix(Collection<PlanColumn> columns) {
        return columns.isEmpty() ? "" : list(columns) + ", ";
    }

    public static String unionAll(List<String> queries) {
        return queries.size() == 1
                ? queries.get(0)
                : queries.stream().collect(Collectors.joining(") UNION ALL (", "(", ")"));
    }

    public static String select(Collection<PlanColumn> columns, String query) {
        return "SELECT " + list(columns) + " FROM (" + query + ")";
    }

    /** The rows of {@code query} as a delta in which each has {@code weight}. */
    public static String withWeight(Collection<PlanColumn> columns, String query, int weight) {
        return "SELECT " + list(columns) + ", " + weight + " AS " + WEIGHT + " FROM (" + query + ")";
    }

    public static String negate(Collection<PlanColumn> columns, String delta) {
        return "SELECT " + list(columns) + ", -" + WEIGHT + " AS " + WEIGHT + " FROM (" + delta + ")";
    }

    public static String selectInserted(Collection<PlanColumn> columns, String delta) {
        return select(columns, delta) + " WHERE " + WEIGHT + " > 0";
    }

    public static String selectDeleted(Collection<PlanColumn> columns, String delta) {
        return select(columns, delta) + " WHERE " + WEIGHT + " < 0";
    }

    /** The multiset {@code rows} after {@code delta}. */
    public static String applyDelta(Collection<PlanColumn> columns, String rows, String delta) {
        return "(" + unionAll(List.of(select(columns, rows), selectInserted(columns, delta))) + ") EXCEPT ALL ("
                + selectDeleted(columns, delta) + ")";
    }

    /** A condition: each column has the same value in the relations {@code first} and {@code second}. NULL matches NULL. */
    public static String matchColumns(Collection<PlanColumn> columns, String first, String second) {
        return columns.isEmpty()
                ? "true"
                : columns.stream()
                        .map(column ->
                                first + "." + column.toSql() + " IS NOT DISTINCT FROM " + second + "." + column.toSql())
                        .collect(Collectors.joining(" AND "));
    }

    /** The rows of {@code rows} whose {@code columns} equal those of a row of {@code keys}. */
    public static String semiJoin(String rows, Collection<PlanColumn> columns, String keys) {
        return "SELECT r.* FROM (" + rows + ") AS r SEMI JOIN (" + keys + ") AS k ON "
                + matchColumns(columns, "r", "k");
    }

    /** {@code sql} with its plan columns numbered in order of appearance, so that equivalent plans give equal text. */
    public static String canonicalize(String sql) {
        Map<String, String> names = new HashMap<>();
        return COLUMN_NAME
                .matcher(sql)
                .replaceAll(match -> match.group(1) == null
                        ? Matcher.quoteReplacement(match.group())
                        : names.computeIfAbsent(match.group(1), name -> "_c" + names.size()));
    }

    static String partitionBy(Collection<PlanColumn> columns) {
        return columns.isEmpty() ? "" : "PARTITION BY " + list(columns);
    }

    public static String groupBy(Collection<PlanColumn> columns) {
        return columns.isEmpty() ? "" : " GROUP BY " + list(columns);
    }

    /** {@code orderBy} followed by the other {@code columns}, which makes the order of distinct rows total. */
    static List<SortKey> breakTies(List<SortKey> orderBy, List<PlanColumn> keys, List<PlanColumn> columns) {
        Stream<SortKey> others = columns.stream()
                .filter(column -> !keys.contains(column)
                        && orderBy.stream().noneMatch(key -> key.expression().equals(column)))
                .map(column -> new SortKey(column, false, false));
        return Stream.concat(orderBy.stream(), others).toList();
    }

    /**
     * A BIGINT expression that never decreases along {@code key}, whose expression is a column. Empty for a type that has
     * no such mapping.
     */
    static Optional<String> findOrdinal(SortKey key) {
        PlanColumn column = (PlanColumn) key.expression();
        String value = column.toSql();
        long limit = Long.MAX_VALUE - 1;
        String ordinal;
        if (column.type().isTime()) {
            ordinal = "coalesce(try(epoch_us(%1$s)), CASE WHEN %1$s > DATE '1970-01-01' THEN %2$d ELSE -%2$d END)"
                    .formatted(value, limit);
        } else if (column.type().kind() == SqlType.Kind.INTEGER) {
            ordinal = "greatest(-%2$d, coalesce(TRY_CAST(%1$s AS BIGINT), CASE WHEN %1$s > 0 THEN %2$d ELSE -%2$d END))"
                    .formatted(value, limit);
        } else {
            return Optional.empty();
        }
        return Optional.of(
                "CASE WHEN " + value + " IS NULL THEN " + (key.isNullsFirst() ? -Long.MAX_VALUE : Long.MAX_VALUE)
                        + " ELSE " + (key.isDescending() ? "-" : "") + ordinal + " END");
    }
}
