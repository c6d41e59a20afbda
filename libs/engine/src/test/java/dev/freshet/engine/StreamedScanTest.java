package dev.freshet.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Column;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class StreamedScanTest {
    private static final int SPLIT_COUNT = 20;
    private static final int ROWS_PER_SPLIT = 5000;
    private static final List<Column> COLUMNS =
            List.of(new Column(1, "n", "BIGINT"), new Column(2, "a \"label\"", "VARCHAR"));

    @TempDir
    static Path directory;

    private static SqlEngine engine;

    private final List<List<Column>> requestedColumns = new CopyOnWriteArrayList<>();
    private final AtomicInteger openSplitCount = new AtomicInteger();

    @BeforeAll
    static void openEngine() {
        engine = new SqlEngine(
                new SqlEngine.ResourceLimits(List.of(directory), directory.resolve("spill"), 256L << 20, 2));
    }

    @AfterAll
    static void closeEngine() {
        engine.close();
    }

    @Test
    void readsAllSplitsAndOnlyRequestedColumns() {
        long rowCount = SPLIT_COUNT * ROWS_PER_SPLIT;
        assertThat(queryNumbers("SELECT sum(n) FROM t")).isEqualTo(rowCount * (rowCount - 1) / 2);
        assertThat(requestedColumns).hasSize(SPLIT_COUNT).containsOnly(COLUMNS.subList(0, 1));
        assertThat(openSplitCount).hasValue(0);
    }

    @Test
    void supportsSelfJoin() {
        assertThat(queryNumbers("SELECT count(*) FROM t a JOIN t b ON 'row ' || (a.n + 1) = b.\"a \"\"label\"\"\""))
                .isEqualTo(SPLIT_COUNT * ROWS_PER_SPLIT - 1);
    }

    @Test
    void countsRowsWithoutOpeningSplits() {
        assertThat(queryNumbers("SELECT count(*) FROM t")).isEqualTo(SPLIT_COUNT * ROWS_PER_SPLIT);
        assertThat(requestedColumns).isEmpty();
    }

    @Test
    void stopsAtLimitAndReleasesSplits() {
        queryNumbers("SELECT n FROM t LIMIT 1");
        assertThat(requestedColumns).hasSizeBetween(1, 2);
        assertThat(openSplitCount).hasValue(0);
    }

    @Test
    void keepsErrorCodeOfSource() {
        ScanSource failing = createSource(
                index -> {
                    throw new FreshetException(ErrorCode.STORE_UNAVAILABLE, "It is \"down\".");
                },
                3);
        try (StreamedScan scan = StreamedScan.open(COLUMNS, failing);
                SqlSession session = engine.openSession()) {
            assertThatThrownBy(
                            () -> session.queryOne("SELECT sum(n) FROM (" + scan.getSql() + ")", row -> row.getLong(1)))
                    .hasMessage("It is \"down\".")
                    .isInstanceOfSatisfying(
                            FreshetException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.STORE_UNAVAILABLE));
        }
    }

    @Test
    void preservesExtremeValuesOfEveryType() {
        String values =
                "SELECT *, 'nan'::DOUBLE AS nan, 0.1::FLOAT AS tenth, 'infinity'::DATE AS last_date, '-infinity'::TIMESTAMP AS first_time, 'infinity'::TIMESTAMPTZ AS last_instant,"
                        + " [' a, b', 'NULL', NULL, '', '''\"\\]'] AS quoted, {'k, 1': MAP {'a=b': [0.1::DOUBLE]}} AS nested, 'it''s'::BLOB AS quote, ['{\"a\": \"b,\"}'::JSON] AS documents FROM test_all_types()";
        try (SqlSession session = engine.openSession()) {
            List<Column> columns = session.queryList(
                    "DESCRIBE " + values,
                    row -> new Column(1, row.getString("column_name"), row.getString("column_type")));
            List<String> changed = new ArrayList<>();
            for (Column column : columns) {
                String expected = "SELECT " + Sql.quoteIdentifier(column.name()) + " FROM (" + values + ")";
                try (StreamedScan scan = StreamedScan.open(List.of(column), createSource(index -> expected, 1))) {
                    if (StreamedScan.supportsColumns(List.of(column))
                            && session.queryOne(
                                            "SELECT count(*) FROM (" + expected + " EXCEPT ALL " + scan.getSql() + ")",
                                            row -> row.getLong(1))
                                    > 0) {
                        changed.add(column.name() + " " + column.type());
                    }
                } catch (EngineException e) {
                    changed.add(column.name() + " " + column.type() + ": " + e.getMessage());
                }
            }
            assertThat(columns)
                    .filteredOn(column -> StreamedScan.supportsColumns(List.of(column)))
                    .hasSizeGreaterThan(50);
            assertThat(changed).isEmpty();
        }
    }

    private long queryNumbers(String sql) {
        ScanSource numbers = createSource(
                index -> "SELECT range AS n, 'row ' || range AS \"a \"\"label\"\"\" FROM range("
                        + index * ROWS_PER_SPLIT + ", " + (index + 1) * ROWS_PER_SPLIT + ")",
                SPLIT_COUNT);
        try (StreamedScan scan = StreamedScan.open(COLUMNS, numbers);
                SqlSession session = engine.openSession()) {
            session.createView("t", scan.getSql());
            return session.queryOne(sql, row -> row.getLong(1));
        }
    }

    private ScanSource createSource(IntFunction<String> sqlOfSplit, int splitCount) {
        return new ScanSource() {
            @Override
            public int getSplitCount() {
                return splitCount;
            }

            @Override
            public long getRowCount(int splitIndex) {
                return ROWS_PER_SPLIT;
            }

            @Override
            public Split openSplit(SqlSession session, int splitIndex, List<Column> columns) {
                String sql = sqlOfSplit.apply(splitIndex);
                requestedColumns.add(columns);
                openSplitCount.incrementAndGet();
                return new Split(sql, openSplitCount::decrementAndGet);
            }
        };
    }
}
