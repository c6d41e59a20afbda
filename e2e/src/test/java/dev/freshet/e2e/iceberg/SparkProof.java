package dev.freshet.e2e.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.store.object.ObjectStore;
import dev.freshet.store.object.S3Client;
import dev.freshet.store.object.S3Location;
import dev.freshet.store.object.S3Store;
import dev.freshet.testkit.ApiResponse;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.Minio;
import dev.freshet.testkit.Project;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark gets the answers of {@code /v1/query} through the catalog, from MinIO. {@code e2e/readers/run} runs it. */
class SparkProof {
    private static final String ADMIN = "admin-token-0123456789";
    private static final String READER = "reader-token-0123456789";
    private static final S3Location STORE_LOCATION = new S3Location("open", "warehouse/");

    /** Enough for an object to be written with Bloom filters, by which readers skip rows too. */
    private static final int BLOOM_FILTER_ROW_COUNT = 50_000;

    private static Minio minio;
    private static Server server;
    private static SparkProcess spark;

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        minio = Minio.start();
        server = new Server()
                .withEnvironment(minio.environment())
                .withEnvironment(Map.of("FRESHET_TOKENS_ADMIN", ADMIN, "FRESHET_TOKENS_READER", READER))
                .withToken(ADMIN)
                .withArguments("--store", STORE_LOCATION.toString())
                .define("seeds", IcebergTestTables.formatRawTable("seeds", "id: int, k: int"))
                .start();
        spark = new SparkProcess(server.api(), READER, minio, directory);
        // Few values in many rows, so that the objects have dictionaries. The first has no k above 3.
        for (int day = 1; day <= 2; day++) {
            int number = day;
            server.land(
                    "seeds/" + day + ".csv",
                    IntStream.range(0, day == 1 ? 400 : BLOOM_FILTER_ROW_COUNT)
                            .mapToObj(row -> "2025-01-0%d 10:00:00,%d,%s"
                                    .formatted(number, number * 1000 + row, row % 10 == 0 ? "" : row % (number * 4)))
                            .collect(Collectors.joining("\n", "t,id,k\n", "\n")));
            server.sync();
        }
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(spark).ifPresent(SparkProcess::close);
        Optional.ofNullable(server).ifPresent(Server::close);
        Optional.ofNullable(minio).ifPresent(Minio::close);
    }

    @Test
    void followsCorrectionsRetractionsRollupsAndAddedColumns() throws IOException {
        IcebergTestTables.definePolls(server, "polls", "");
        IntStream.rangeClosed(1, 4).forEach(day -> IcebergTestTables.landDay(server, "polls", day, day));
        assertSamePolls();

        IcebergTestTables.landDay(server, "polls", 2, 22);
        server.api()
                .post("/v1/feeds/polls/retract", Map.of("path", "polls/3.csv"))
                .requireSuccess();
        server.sync();
        assertSamePolls();

        IcebergTestTables.definePolls(server, "polls", "rollup: {after: 1d, to: 30d}");
        IcebergTestTables.landDay(server, "polls", 20, 20);
        Await.until(
                "the old days were rolled up",
                () -> server.getTableStatus("polls").get("objects").asInt() == 2);
        assertThat(spark.queryRows("SELECT file_path FROM freshet.polls.files")).hasSize(2);
        assertSamePolls();

        server.define(
                "polls",
                IcebergTestTables.formatRawTable("polls", "site: text, router: text, octets: bigint, cpu: double"));
        server.land("polls/21.csv", "t,router,site\n2025-01-21 00:00:00,r1,Oslo\n");
        server.sync();
        assertSamePolls();
        assertThat(spark.queryRows("SHOW TABLES").findValuesAsText("tableName")).contains("polls", "polls_1h");
    }

    @Test
    void readsOldObjectsAfterSchemaChanges() throws IOException {
        IcebergTestTables.forceDefinition(
                server,
                "shapes",
                IcebergTestTables.formatRawTable(
                        "shapes", "n: int, price: 'decimal(6,2)', doc: json, \"Odd name\": text"));
        server.land(
                "shapes/1.csv",
                "t,n,price,doc,Odd name\n" + "2025-01-01 10:00:00,-1,-1234.50,1,x\n".repeat(BLOOM_FILTER_ROW_COUNT));
        server.sync();
        // With its file gone, the first object stays as it was written.
        Files.delete(server.getLandingDirectory().resolve("shapes/1.csv"));
        IcebergTestTables.forceDefinition(
                server,
                "shapes",
                IcebergTestTables.formatRawTable("shapes", "doc: text, price: 'decimal(30,2)', n: bigint"));
        IcebergTestTables.forceDefinition(
                server,
                "shapes",
                IcebergTestTables.formatRawTable(
                        "shapes", "doc: text, price: 'decimal(30,2)', n: bigint, \"Odd name\": int"));
        server.land("shapes/2.csv", "t,n,price,doc,Odd name\n2025-01-02 10:00:00,5000000000,123456789012.25,b,7\n");
        server.sync();

        assertSame("SELECT *, count(*) AS copies FROM shapes GROUP BY ALL ORDER BY t");
        assertSame("SELECT min(n) AS a, max(n) AS b, min(price) AS c, max(price) AS d FROM shapes");
        assertSame("SELECT DISTINCT t FROM shapes WHERE n = -1 AND price = -1234.50 AND doc = '1'");
    }

    /** The second value is a literal that some rows have, and is absent for types that only some engines compare. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            k > 4                                                        | true
            (k - 4)::TINYINT                                             | -2
            (k * -1000)::SMALLINT                                        | -5000
            k * 5000000000                                               | 25000000000
            (k - 4)::HUGEINT * 10000000000000000000000                   | -20000000000000000000000
            (k - 4.5)::DECIMAL(4,1)                                      | -2.5
            (k - 4.5)::DECIMAL(12,2)                                     | -2.5
            (k - 4.5)::DECIMAL(20,3)                                     | -2.5
            (k / 4)::FLOAT                                               | 1.25
            (k - 4) / 3::DOUBLE * 3                                      | 0
            (k - 5) / 0::DOUBLE                                          | CAST('Infinity' AS DOUBLE)
            ['', 'a', 'é', 'ﬀ', '😀', 'z', repeat('ž', 300)][k]         | '😀'
            concat(repeat('x', 300), k)                                  | 'xy'
            ['b', 'a', 'c'][k % 3 + 1]::ENUM('a', 'b', 'c')              | 'b'
            DATE '1969-12-28' + k                                        | DATE '1970-01-02'
            t + to_microseconds(k)                                       | '2025-01-02 10:00:00.000005'
            (t + to_seconds(k))::TIMESTAMP_S                             | '2025-01-02 10:00:05'
            (t + to_hours(k))::TIMESTAMPTZ                               | '2025-01-02 15:00:00'
            unhex(md5(k::VARCHAR))                                       | unhex('e4da3b7fbbce2345d7772b0674a318d5')
            [k, NULL, id]                                                |
            MAP {'a': [k], 'b': []}                                      |
            {'n': k, 'a, "b"': [{'at': t, 'sum': k::HUGEINT}]}           |
            """)
    void readsAndFiltersEveryType(String expression, String literal) throws IOException {
        String table = defineTypedTable(expression);

        assertSame("SELECT id, v FROM " + table + " WHERE id < 2400 ORDER BY id");
        List<String> filters = new ArrayList<>(List.of("v IS NULL", "v IS NOT NULL"));
        if (literal != null) {
            Stream.of("=", "<", ">=").forEach(operator -> filters.add("v " + operator + " " + literal));
            assertSame("SELECT min(v) AS least, max(v) AS most, count(v) AS known FROM " + table);
        }
        for (String filter : filters) {
            assertSame("SELECT count(*) AS n, sum(id) AS ids FROM " + table + " WHERE " + filter);
        }
    }

    /** Served, the first would lose rows to a filter without a word. */
    @ParameterizedTest
    @ValueSource(strings = {"md5(k::VARCHAR)::UUID", "k::UTINYINT", "{'at': t::TIME}"})
    void rejectsUnsupportedTypeWithSuggestion(String expression) {
        String table = defineTypedTable(expression);

        assertThatThrownBy(() -> spark.queryRows("SELECT id FROM " + table)).hasMessageContaining("Cast it");
    }

    @Test
    void filtersByStructFields() throws IOException {
        String table = defineTypedTable("CASE WHEN k <> 1 THEN {'n': k, 'name': 'r' || k} END");

        for (String filter : List.of("v.n = 5", "v.name = 'r2'", "v.n IS NULL", "v IS NULL")) {
            assertSame("SELECT count(*) AS n, sum(id) AS ids FROM " + table + " WHERE " + filter);
        }
    }

    @Test
    void readsMergeOfDifferentSchemasAndTableWithoutTime() throws IOException {
        server.define("east", IcebergTestTables.formatRawTable("east", "n: int, price: 'decimal(6,2)'"))
                .define("west", IcebergTestTables.formatRawTable("west", "n: bigint, up: boolean, since: date"))
                .define("coasts", "merge: [east, west]\ntime: t")
                .define("totals", """
                        sql: |
                          SELECT up, sum(n) AS n, avg(n) AS mean, sum(price) AS price, list(n ORDER BY n) AS each_n
                          FROM coasts GROUP BY ALL""");
        server.land("east/1.csv", "t,n,price\n2025-01-01 10:00:00,1,0.05\n2025-01-02 10:00:00,2,-7\n");
        server.land("west/1.csv", "t,n,up,since\n2025-01-01 11:00:00,5000000000,true,2020-02-29\n");
        server.sync();

        assertSame("SELECT * FROM coasts ORDER BY t");
        assertSame("SELECT count(price) AS n, min(price) AS a, max(price) AS z, max(since) AS since FROM coasts");
        assertSame("SELECT * FROM totals ORDER BY n");
    }

    @Test
    void readsExampleFromDirectoryStore() throws IOException {
        try (Server example = new Server()) {
            for (String directory : List.of("tables", "feeds")) {
                PathUtils.copyDirectory(
                        Project.getRoot().resolve("examples/covid").resolve(directory),
                        example.getLandingDirectory().resolve(directory));
            }
            example.start().sync();
            spark.queryRows("SET spark.sql.catalog.example=org.apache.iceberg.spark.SparkCatalog");
            spark.queryRows("SET spark.sql.catalog.example.type=rest");
            spark.queryRows("SET spark.sql.catalog.example.uri=" + example.api().url() + "/iceberg");

            for (String table : List.of("reports", "country_daily", "new_cases", "world_daily")) {
                String all = "SELECT * FROM %s ORDER BY ALL NULLS LAST";
                assertSame(example, all.formatted(table), all.formatted("example.freshet." + table));
            }
        }
    }

    @Test
    void jsonAndIntervalsAreText() throws IOException {
        server.define(
                        "texts",
                        "sql: SELECT t, id, json_object('k', k) AS doc, to_minutes(k) AS wait FROM seeds\ntime: t")
                .sync();
        assertThat(toValues(spark.queryRows("SELECT doc, wait FROM texts WHERE id = 1001 AND doc = '{\"k\":1}'")))
                .isEqualTo(List.of(List.of("{\"k\":1}", "00:01:00")));
    }

    @Test
    void opensOnlyFilesInQueriedRange() throws Exception {
        IcebergTestTables.definePolls(server, "days", "");
        IntStream.rangeClosed(1, 3).forEach(day -> IcebergTestTables.landDay(server, "days", day, day));
        String oneDay = "SELECT sum(octets) AS octets FROM days WHERE t >= '2025-01-02' AND t < '2025-01-03'";
        JsonNode expected = server.query(oneDay).get("rows");

        try (S3Client client = S3Client.connect(minio.endpoint(), Minio.REGION, Minio.ACCESS_KEY, Minio.SECRET_KEY)) {
            ObjectStore store = new S3Store(client, STORE_LOCATION);
            for (JsonNode object :
                    server.api().get("/v1/tables/days/partitions").json().get("objects")) {
                if (!object.get("start").asText().startsWith("2025-01-02")) {
                    store.delete(object.get("key").asText());
                }
            }
        }

        assertThat(toValues(spark.queryRows(oneDay))).isEqualTo(toValues(expected));
        assertThatThrownBy(() -> spark.queryRows("SELECT sum(octets) FROM days"))
                .hasMessageContaining("does not exist");
    }

    @Test
    void cannotModifyTablesEvenWithWriteKeys() throws IOException {
        for (String write : List.of(
                "INSERT INTO seeds SELECT * FROM seeds LIMIT 1",
                "DELETE FROM seeds",
                "ALTER TABLE seeds ADD COLUMN more INT",
                "CREATE TABLE made (n INT)",
                "DROP TABLE seeds")) {
            assertThatThrownBy(() -> spark.queryRows(write))
                    .as(write)
                    .hasMessageContaining("does not support endpoint");
        }
        for (String deletion : List.of("DROP TABLE seeds PURGE", "CALL system.remove_orphan_files('freshet.seeds')")) {
            assertThatThrownBy(() -> spark.queryRows(deletion)).as(deletion).hasMessageContaining("GC is disabled");
        }
        assertSame("SELECT count(*) AS n, sum(id) AS ids, sum(k) AS ks FROM seeds");
    }

    @Test
    void catalogReturnsStoreLocationWithoutCredentials() {
        ApiResponse config = server.api().get("/iceberg/v1/config").requireSuccess();
        ApiResponse table =
                server.api().get("/iceberg/v1/namespaces/freshet/tables/seeds").requireSuccess();

        assertThat(config.json().at("/defaults/s3.endpoint").asText()).isEqualTo(minio.endpoint());
        assertThat(config.text() + table.text()).doesNotContain(Minio.ACCESS_KEY, Minio.SECRET_KEY);
    }

    /** Defines a table whose column {@code v} is an expression over the seeds, and gives its name. */
    private static String defineTypedTable(String expression) {
        String table = "typed_" + Integer.toHexString(expression.hashCode());
        server.define(table, "sql: |\n  SELECT t, id, " + expression + " AS v FROM seeds\ntime: t")
                .sync();
        return table;
    }

    private static void assertSamePolls() throws IOException {
        assertSame("SELECT * FROM polls ORDER BY t, octets");
        assertSame("SELECT * FROM polls_1h ORDER BY slot, router");
        assertSame(
                "SELECT count(*) AS n, count(cpu) AS known, min(t) AS a, max(t) AS z, max(octets) AS most FROM polls");
        assertSame("""
                SELECT h.router, count(*) AS n FROM polls p JOIN polls_1h h ON p.router = h.router AND p.cpu = h.cpu
                WHERE p.t >= '2025-01-02 12:00:00' GROUP BY h.router ORDER BY h.router""");
    }

    private static void assertSame(String sql) throws IOException {
        assertSame(server, sql, sql);
    }

    private static void assertSame(Server freshet, String sql, String inSpark) throws IOException {
        JsonNode expected = SparkProcess.JSON
                .readTree(freshet.api()
                        .post("/v1/query", Map.of("sql", sql))
                        .requireSuccess()
                        .bytes())
                .get("rows");
        assertThat(expected).as(sql).isNotEmpty();
        assertThat(toValues(spark.queryRows(inSpark))).as(sql).isEqualTo(toValues(expected));
    }

    /** The values in order, without the names around them and however each engine spells a number or a time. */
    private static Object toValues(JsonNode node) {
        if (node.isContainerNode()) {
            return node.valueStream().map(SparkProof::toValues).toList();
        }
        if (node.isNumber()) {
            return node.decimalValue().stripTrailingZeros();
        }
        return node.asText().matches("\\d{4}-.*T.*Z") ? Instant.parse(node.asText()) : node.asText();
    }

    @Test
    void skipsRowsOfDeletionVectors() throws IOException {
        server.define("readings", IcebergTestTables.formatRawTable("readings", "id: int, n: int"))
                .define(
                        "latest",
                        "sql: SELECT id, n FROM readings QUALIFY row_number() OVER (PARTITION BY id ORDER BY t DESC) = 1");
        server.land(
                "readings/0.csv",
                IntStream.range(0, 200_000)
                        .mapToObj(id -> "2025-01-01 10:00:00," + id + "," + -id)
                        .collect(Collectors.joining("\n", "t,id,n\n", "\n")));
        server.sync();
        for (int file = 1; file <= 3; file++) {
            server.land(
                    "readings/" + file + ".csv", "t,id,n\n2025-01-02 10:00:00," + (200_000 - file) + "," + file + "\n");
            server.sync();
        }

        assertThat(spark.queryRows("SELECT file_path FROM freshet.latest.delete_files"))
                .isNotEmpty();
        assertSame("SELECT count(*) AS n FROM latest");
        assertSame("SELECT min(n) AS a, sum(n) AS total FROM latest");
        assertSame("SELECT id, n FROM latest WHERE id > 199990 ORDER BY id");
    }
}
