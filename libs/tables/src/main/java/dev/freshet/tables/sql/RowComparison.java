package dev.freshet.tables.sql;

import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The difference between a table's stored rows and its expected rows. Floating-point sums depend on the order of
 * addition, so floating-point values are equal if they agree to nine digits.
 *
 * @param ranges the partitions that differ
 * @param examples some of the differing rows, oldest first
 */
public record RowComparison(long missingRows, long surplusRows, TimeRanges ranges, List<DifferingRow> examples) {
    public static final RowComparison EQUAL = new RowComparison(0, 0, TimeRanges.NONE, List.of());

    private static final int MAX_EXAMPLE_COUNT = 100;
    private static final String DIFFERENCE_TABLE = "_freshet_differing";

    /**
     * A row that differs.
     *
     * @param missing true if the table lacks the row, false if the row is surplus
     * @param json the row as a JSON object
     */
    public record DifferingRow(Optional<Instant> time, boolean missing, String json) {}

    /** Compares two queries that have the table's columns. */
    public static RowComparison of(SqlSession session, Table table, String expected, String stored) {
        session.execute("CREATE OR REPLACE TEMP TABLE " + DIFFERENCE_TABLE + " AS "
                + buildDifferenceQuery(table.schema(), expected, stored));
        String time = table.schema()
                .time()
                .map(name -> "epoch_us(" + Sql.quoteIdentifier(name) + ")")
                .orElse("NULL");
        String row = Sql.join(
                table.schema().getColumnNames(), name -> Sql.quoteString(name) + ", " + Sql.quoteIdentifier(name));
        List<DifferingRow> examples = session.queryList(
                "SELECT " + time + ", _freshet_missing, json_object(" + row + ")::VARCHAR FROM " + DIFFERENCE_TABLE
                        + " ORDER BY ALL LIMIT " + MAX_EXAMPLE_COUNT,
                result -> new DifferingRow(
                        Optional.ofNullable((Number) result.getObject(1))
                                .map(micros -> Times.ofMicros(micros.longValue())),
                        result.getBoolean(2),
                        result.getString(3)));
        TimeRanges ranges = UpdateSql.findPartitions(session, table, "FROM " + DIFFERENCE_TABLE);
        return session.queryOne(
                "SELECT count(*) FILTER (_freshet_missing), count(*) FILTER (NOT _freshet_missing) FROM "
                        + DIFFERENCE_TABLE,
                counts -> new RowComparison(counts.getLong(1), counts.getLong(2), ranges, examples));
    }

    /**
     * Pairs the unmatched rows that differ only in floating-point columns, and drops the pairs within the tolerance.
     */
    private static String buildDifferenceQuery(Schema schema, String expected, String stored) {
        Map<Boolean, List<String>> floating = schema.columns().stream()
                .collect(Collectors.partitioningBy(
                        column ->
                                column.type().equals("DOUBLE") || column.type().equals("FLOAT"),
                        Collectors.mapping(column -> Sql.quoteIdentifier(column.name()), Collectors.toList())));
        List<String> floats = floating.getOrDefault(true, List.of());
        String exact = floating.getOrDefault(false, List.of()).stream()
                .map(name -> name + ", ")
                .collect(Collectors.joining());
        String repeated =
                "SELECT *, _freshet_excess > 0 AS _freshet_missing, unnest(range(abs(_freshet_excess)::BIGINT)) FROM ("
                        + UpdateSql.selectDifference(schema, expected, stored) + ")";
        String ranked = "SELECT *, row_number() OVER (PARTITION BY " + exact + "_freshet_missing"
                + (floats.isEmpty() ? "" : " ORDER BY " + String.join(", ", floats)) + ") AS _freshet_rank FROM ("
                + repeated + ")";
        String isWithinTolerance = floats.stream()
                .map(name ->
                        (" AND (count(%1$s) OVER pair = 0 OR count(%1$s) OVER pair = 2 AND (max(%1$s) OVER pair = min(%1$s) OVER pair"
                                        + " OR isfinite(sum(%1$s) OVER pair) AND max(%1$s) OVER pair - min(%1$s) OVER pair"
                                        + " <= 1e-9 * greatest(1, max(abs(%1$s)) OVER pair)))")
                                .formatted(name))
                .collect(Collectors.joining());
        return "SELECT * FROM (" + ranked + ") WINDOW pair AS (PARTITION BY " + exact
                + "_freshet_rank) QUALIFY NOT (count(*) OVER pair = 2" + isWithinTolerance + ")";
    }
}
