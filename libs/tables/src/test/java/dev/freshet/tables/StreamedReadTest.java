package dev.freshet.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.engine.parquet.ParquetScan;
import dev.freshet.engine.parquet.ParquetWriter;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.RowSet;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.store.cache.Checksums;
import dev.freshet.store.cache.ObjectCache;
import dev.freshet.store.object.FileSystemStore;
import dev.freshet.store.object.ObjectStore;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads a table of 20 columns through a cache of a tenth of its size, and counts the bytes that the store returns. */
class StreamedReadTest {
    private static final int OBJECT_COUNT = 20;
    private static final int ROWS_PER_OBJECT = 8000;
    private static final List<Column> COLUMNS = IntStream.range(0, 20)
            .mapToObj(i -> new Column(i + 1, "c" + i, i == 1 ? "STRUCT(a BIGINT, b BIGINT[])" : "BIGINT"))
            .toList();
    private static final List<DataObject> OBJECTS = new ArrayList<>();

    @TempDir
    static Path directory;

    private static SqlEngine engine;
    private static FileSystemStore store;
    private static long tableBytes;

    private final AtomicLong fetchedBytes = new AtomicLong();
    private Path cacheDirectory;
    private TableReader reader;

    @BeforeAll
    static void writeTable() {
        engine = new SqlEngine(
                new SqlEngine.ResourceLimits(List.of(directory), directory.resolve("spill"), 512L << 20, 2));
        store = new FileSystemStore(directory.resolve("store"));
        try (SqlSession session = engine.openSession()) {
            for (int i = 0; i < OBJECT_COUNT; i++) {
                var file = ParquetWriter.writeSingleFile(
                                session, formatRows(i, i + 1), COLUMNS, directory.resolve(i + ".parquet"))
                        .get(0);
                DataObject object = new DataObject(
                        DataObject.createKey("t", 0),
                        TimeRange.ALL,
                        file.rows(),
                        file.bytes(),
                        Checksums.computeChecksum(file.file()),
                        file.layout(),
                        file.statistics());
                store.upload(object.key(), file.file());
                OBJECTS.add(object);
                tableBytes += object.bytes();
            }
        }
    }

    @AfterAll
    static void closeEngine() {
        engine.close();
    }

    @BeforeEach
    void createReader() throws IOException {
        ObjectStore countingStore = (ObjectStore) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {ObjectStore.class}, (proxy, method, arguments) -> {
                    fetchedBytes.addAndGet(
                            method.getName().equals("readRange")
                                    ? (int) arguments[2]
                                    : Files.size(store.resolveKey((String) arguments[0])));
                    return method.invoke(store, arguments);
                });
        cacheDirectory = Files.createTempDirectory(directory, "cache");
        reader = new TableReader(new ObjectCache(countingStore, cacheDirectory, tableBytes / 10));
    }

    @Test
    void fetchesOnlyRequestedColumn() {
        assertMatchesSource("SELECT sum(c7) FROM t");
        assertThat(fetchedBytes.get()).isBetween(1L, tableBytes * 15 / 100);
    }

    @Test
    void countsRowsWithoutFetching() {
        assertMatchesSource("SELECT count(*) FROM t");
        assertThat(fetchedBytes).hasValue(0);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT sum(c1.b[1] - c1.a) FROM t",
                "SELECT sum(hash(t)) FROM t",
                "SELECT sum(a.c19 - b.c2) FROM t a JOIN t b USING (c0)",
                "SELECT count(*) FROM (FROM t LIMIT 1)"
            })
    void matchesSourceAndLeavesNoFiles(String sql) {
        assertMatchesSource(sql);
        assertThat(cacheDirectory).isEmptyDirectory();
    }

    @Test
    void streamsWhileOtherLeasesFillCache() {
        try (OpenRelation first = openObjects(OBJECTS.subList(0, 1));
                OpenRelation overlapping = openObjects(OBJECTS.subList(0, 3));
                SqlSession session = engine.openSession()) {
            assertThat(session.<Long>queryOne(
                            "SELECT count(*) FROM (" + first.sql() + ") JOIN (" + overlapping.sql() + ") USING (c0)",
                            row -> row.getLong(1)))
                    .isEqualTo(ROWS_PER_OBJECT);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void appliesDeletionVectors(boolean deletesFewRows) {
        RowSet positions = RowSet.of(0, 5, ROWS_PER_OBJECT - 1);
        List<DataObject> objects = OBJECTS.stream()
                .map(object -> deletesFewRows ? object.deleteRows(positions) : object.selectRows(positions))
                .toList();
        String liveRows = formatRows(0, OBJECT_COUNT) + " WHERE (range % " + ROWS_PER_OBJECT + " IN (0, 5, "
                + (ROWS_PER_OBJECT - 1) + ")) <> " + deletesFewRows;
        try (OpenRelation relation = openObjects(objects);
                SqlSession session = engine.openSession()) {
            for (String aggregate : List.of("count(*)", "sum(c7)")) {
                Function<String, String> compute = rows ->
                        session.queryOne("SELECT " + aggregate + " FROM (" + rows + ")", row -> row.getString(1));
                assertThat(compute.apply(relation.sql())).isEqualTo(compute.apply(liveRows));
            }
        }
    }

    @Test
    void readsColumnThatObjectsLackAsNull() {
        try (OpenRelation relation =
                        reader.open(Schema.EMPTY, List.of(new Column(99, "added", "BIGINT")), OBJECTS, TimeRanges.ALL);
                SqlSession session = engine.openSession()) {
            assertThat(session.<Long>queryOne(
                            "SELECT count(*) FROM (" + relation.sql() + ") WHERE added IS NULL", row -> row.getLong(1)))
                    .isEqualTo(OBJECT_COUNT * ROWS_PER_OBJECT);
        }
    }

    @Test
    void opensMoreObjectsWithRowIdsThanCacheHolds() {
        List<OpenRelation> relations = IntStream.range(0, 4)
                .mapToObj(i -> reader.openWithRowIds(COLUMNS, Map.of((long) i * ROWS_PER_OBJECT, OBJECTS.get(i))))
                .toList();
        String rows = relations.stream().map(OpenRelation::sql).collect(Collectors.joining(" UNION ALL "));
        try (SqlSession session = engine.openSession()) {
            for (String condition : List.of("c1.a = " + ParquetScan.ROW_ID, ParquetScan.ROW_ID + " % 1 = 0")) {
                assertThat(session.<Long>queryOne(
                                "SELECT count(*) FROM (" + rows + ") WHERE " + condition, row -> row.getLong(1)))
                        .isEqualTo(4 * ROWS_PER_OBJECT);
            }
        } finally {
            relations.forEach(OpenRelation::close);
        }
    }

    private void assertMatchesSource(String sql) {
        try (OpenRelation relation = openObjects(OBJECTS);
                SqlSession session = engine.openSession()) {
            session.createView("t", formatRows(0, OBJECT_COUNT));
            String expected = session.queryOne(sql, row -> row.getString(1));
            session.createView("t", relation.sql());
            assertThat(session.<String>queryOne(sql, row -> row.getString(1))).isEqualTo(expected);
        }
    }

    private OpenRelation openObjects(List<DataObject> objects) {
        return reader.open(Schema.EMPTY, COLUMNS, objects, TimeRanges.ALL);
    }

    private static String formatRows(int firstObject, int endObject) {
        String values = Sql.join(
                COLUMNS,
                column -> (column.id() == 2
                                ? "{a: range, b: [range * 3]}"
                                : "(hash(range * 100 + " + column.id() + ") >> 2)::BIGINT")
                        + " AS " + column.name());
        return "SELECT " + values + " FROM range(" + firstObject * ROWS_PER_OBJECT + ", " + endObject * ROWS_PER_OBJECT
                + ")";
    }
}
