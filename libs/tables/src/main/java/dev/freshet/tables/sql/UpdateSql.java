package dev.freshet.tables.sql;

import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The statements of an update and of a rewrite. */
public final class UpdateSql {
    /**
     * A condition that is never true and reads the whole row, so the engine cannot push the time filter below an
     * aggregate. Where that pushdown removes no input row, it triples the cost of a plain aggregate.
     */
    private static final String PUSHDOWN_BARRIER = " OR hash(result) IS NULL";

    private UpdateSql() {}

    /**
     * The table's query over {@code sources}, restricted to {@code ranges}. Rows with a NULL time are always included.
     */
    public static String selectResult(Table table, Map<String, String> sources, TimeRanges ranges) {
        return selectResult(table, sources, ranges, "");
    }

    /** The table's query over {@code sources} that are already restricted to what {@code ranges} read. */
    public static String selectResult(Propagation pinned, Map<String, String> sources, TimeRanges ranges) {
        boolean readsOnlyOwnRanges = pinned.getInputs().stream()
                .filter(source -> source.table().schema().time().isPresent())
                .allMatch(source -> ranges.contains(source.bounds().getSourceRanges(ranges)));
        return selectResult(pinned.table(), sources, ranges, readsOnlyOwnRanges ? PUSHDOWN_BARRIER : "");
    }

    private static String selectResult(Table table, Map<String, String> sources, TimeRanges ranges, String suffix) {
        return selectRanges(table, Sql.withRelations(sources, table.sql().orElseThrow()), ranges, suffix);
    }

    private static String selectRanges(Table table, String rows, TimeRanges ranges, String suffix) {
        String query = renameColumns(table, rows);
        return table.schema()
                .time()
                .map(Sql::quoteIdentifier)
                .map(time ->
                        query + " WHERE " + time + " IS NULL OR " + Sql.formatRangeCondition(time, ranges) + suffix)
                .orElse(query);
    }

    /**
     * The table's query over {@code sources}, restricted to {@code ranges}, without the rows that have a NULL time.
     */
    public static String selectTimedRows(Table table, Map<String, String> sources, TimeRanges ranges) {
        String time = Sql.quoteIdentifier(table.schema().time().orElseThrow());
        return renameColumns(table, Sql.withRelations(sources, table.sql().orElseThrow())) + " WHERE " + time
                + " IS NOT NULL AND " + Sql.formatRangeCondition(time, ranges);
    }

    /** The rows of {@code query}, which has the table's columns by position, whose time is in {@code ranges} or is NULL. */
    public static String selectRanges(Table table, String query, TimeRanges ranges) {
        return selectRanges(table, query, ranges, "");
    }

    /** Renames the columns of {@code query}, by position, to the table's. */
    public static String renameColumns(Table table, String query) {
        return "SELECT * FROM (" + query + ") AS result("
                + Sql.join(table.schema().getColumnNames(), Sql::quoteIdentifier) + ")";
    }

    /** Sorts {@code query} only if the table has an {@code index}. */
    public static String sortIfIndexed(Table table, String query) {
        return table.definition().index().isEmpty() ? query : sortByIndexAndTime(table, query);
    }

    /** The rows in the order of the table's {@code index}, and then of time. */
    public static String sortByIndexAndTime(Table table, String query) {
        List<String> columns = Stream.concat(table.definition().index().stream(), table.schema().time().stream())
                .toList();
        return columns.isEmpty()
                ? query
                : "SELECT * FROM (" + query + ") ORDER BY " + Sql.join(columns, Sql::quoteIdentifier);
    }

    /** The partitions in which two queries with the table's columns give different rows. */
    public static TimeRanges findChangedPartitions(SqlSession session, Table table, String before, String after) {
        return findPartitions(session, table, selectDifference(table.schema(), before, after));
    }

    /** How many of a raw table's rows have each value of the hidden file column. */
    public static Map<Long, Long> countRowsByFile(SqlSession session, String query) {
        return session
                .queryList(
                        "SELECT " + Sql.quoteIdentifier(Column.FILE_ID.name()) + ", count(*) FROM (" + query
                                + ") GROUP BY ALL",
                        row -> Map.entry(row.getLong(1), row.getLong(2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /**
     * Each distinct row whose count differs between the queries, with the excess in {@code first} as {@code
     * _freshet_excess}.
     */
    static String selectDifference(Schema schema, String first, String second) {
        String columns = Sql.join(schema.getColumnNames(), Sql::quoteIdentifier);
        return "SELECT " + columns + ", sum(_freshet_side) AS _freshet_excess FROM (SELECT *, 1 AS _freshet_side FROM ("
                + first + ") UNION ALL SELECT *, -1 FROM (" + second + ")) GROUP BY " + columns
                + " HAVING sum(_freshet_side) <> 0";
    }

    /** The partitions that the rows of a query lie in. */
    public static TimeRanges findPartitions(SqlSession session, Table table, String query) {
        String partition = table.schema()
                .time()
                .map(time -> "epoch_us(time_bucket(to_microseconds("
                        + Times.toMicros(Instant.EPOCH.plus(table.definition().partition())) + "), CAST("
                        + Sql.quoteIdentifier(time)
                        + " AS TIMESTAMP), TIMESTAMP '1970-01-01'))")
                .orElse("0");
        return new TimeRanges(session.queryList(
                "SELECT DISTINCT " + partition + " FROM (" + query + ")",
                row -> table.getPartitioning()
                        .getPartition(row.getObject(1) == null ? Times.BEGINNING : Times.ofMicros(row.getLong(1)))));
    }
}
