package dev.freshet.e2e.iceberg;

import static dev.freshet.e2e.iceberg.IcebergTestTables.formatRawTable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.testkit.ApiClient;
import dev.freshet.testkit.ApiResponse;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The catalog on a folder store, as Iceberg's own client sees it. Each test has tables of its own. */
class IcebergIT {
    private static final String ADMIN = "admin-token-0123456789";
    private static final String READER = "reader-token-0123456789";
    private static final String FEEDER = "feeder-token-0123456789";
    private static final String TABLES = "/iceberg/v1/namespaces/freshet/tables";
    private static final Namespace FRESHET = Namespace.of("freshet");

    private static final RESTCatalog CATALOG = new RESTCatalog();
    private static Server server;
    private static String classesBeforeFirstTable;

    @BeforeAll
    static void start(@TempDir Path home) throws IOException {
        Path classes = home.resolve("classes.log");
        server = new Server()
                .withArguments("--store", home.resolve("a store 100%").toString())
                .withEnvironment(Map.of(
                        "FRESHET_TOKENS_ADMIN",
                        ADMIN,
                        "FRESHET_TOKENS_READER",
                        READER,
                        "FRESHET_TOKENS_FEEDER",
                        FEEDER))
                .withToken(ADMIN)
                .withJvmOptions("-Dfreshet.scheduler.tidy-delay=100ms", "-Xlog:class+load:file=" + classes)
                .define("waiting", formatRawTable("waiting", "n: int") + "description: Nothing has come.")
                .start();
        CATALOG.initialize(
                "test",
                Map.of(
                        "uri",
                        server.api().url() + "/iceberg",
                        "rest.auth.type",
                        "oauth2",
                        "token",
                        READER,
                        "io-impl",
                        LocalFileIO.class.getName()));
        classesBeforeFirstTable = Files.readString(classes);
    }

    @AfterAll
    static void stop() throws IOException {
        CATALOG.close();
        Optional.ofNullable(server).ifPresent(Server::close);
    }

    @Test
    void loadsIcebergClassesLazily() {
        assertThat(classesBeforeFirstTable.lines())
                .anyMatch(line -> line.contains("IcebergResource"))
                .noneMatch(line -> line.contains("org.apache.iceberg") || line.contains("org.apache.avro"));
    }

    @Test
    void listsNamespaceAndReadsEmptyTable() {
        assertThat(CATALOG.listNamespaces()).containsExactly(FRESHET);
        assertThat(CATALOG.listNamespaces(FRESHET)).isEmpty();
        assertThat(CATALOG.loadNamespaceMetadata(FRESHET)).isEmpty();
        assertThat(CATALOG.namespaceExists(FRESHET)).isTrue();
        assertThat(CATALOG.namespaceExists(Namespace.of("system"))).isFalse();
        assertThat(CATALOG.listTables(FRESHET)).contains(named("waiting"));
        assertThat(CATALOG.tableExists(named("waiting"))).isTrue();
        assertThat(CATALOG.tableExists(named("wating"))).isFalse();

        assertThat(files("waiting", Expressions.alwaysTrue())).isEmpty();
        assertThat(columns("waiting")).containsExactly("1 t timestamp", "2 n int");
        assertThat(load("waiting").properties()).containsEntry("comment", "Nothing has come.");
        assertThat(CATALOG.loadTable(TableIdentifier.of("freshet", "waiting", "files"))
                        .schema()
                        .findField("file_path"))
                .isNotNull();

        assertThatThrownBy(() -> load("wating"))
                .isInstanceOf(NoSuchTableException.class)
                .hasMessageContaining("waiting");
        assertThatThrownBy(() -> CATALOG.listTables(Namespace.of("other")))
                .isInstanceOf(NoSuchNamespaceException.class);
    }

    @Test
    void reflectsCorrectionsAndCompaction() throws SQLException {
        server.define("moving", formatRawTable("moving", "n: bigint"));
        land("moving", 1, "t,n", "10");
        land("moving", 2, "t,n", "20");
        Table table = load("moving");
        List<String> first = files(table, Expressions.alwaysTrue());

        land("moving", 1, "t,n", "11");
        table.refresh();
        assertThat(read(files(table, Expressions.alwaysTrue()), "n")).containsExactly(11L, 20L);
        assertThat(read(first, "n")).containsExactly(10L, 20L);

        server.define("moving", formatRawTable("moving", "n: bigint") + "rollup: {after: 1d, to: 30d}");
        land("moving", 20, "t,n", "30");
        Await.until(
                "the old days were rolled up",
                () -> server.getTableStatus("moving").get("objects").asInt() == 2);
        assertThat(files("moving", Expressions.alwaysTrue())).hasSize(2);
        assertThat(read(files("moving", Expressions.alwaysTrue()), "n")).containsExactly(11L, 20L, 30L);
        assertThat(load("moving").currentSnapshot().summary())
                .containsEntry("total-records", "3")
                .containsEntry(
                        "total-files-size",
                        server.getTableStatus("moving").get("bytes").asText());
    }

    @Test
    void prunesFilesByMetrics() throws SQLException {
        server.define("limits", formatRawTable("limits", "n: bigint, name: text"))
                .define("ratios", "sql: SELECT t, n, (n - 2) / 0::DOUBLE AS ratio, -0e0 AS zero FROM limits\ntime: t");
        land("limits", 1, "t,n,name", "1,alpha");
        land("limits", 2, "t,n,name", "2," + "ž".repeat(300));
        land("limits", 3, "t,n,name", "3,");

        assertThat(read(files("limits", Expressions.greaterThanOrEqual("t", "2025-01-02T10:00:00")), "n"))
                .containsExactly(2L, 3L);
        assertThat(read(files("limits", Expressions.lessThan("t", "2025-01-02T10:00:00")), "n"))
                .containsExactly(1L);
        assertThat(read(files("limits", Expressions.equal("n", 2)), "n")).containsExactly(2L);
        assertThat(read(files("limits", Expressions.equal("name", "ž".repeat(300))), "n"))
                .containsExactly(2L);
        assertThat(read(files("limits", Expressions.isNull("name")), "n")).containsExactly(3L);
        assertThat(read(files("ratios", Expressions.isNaN("ratio")), "n")).contains(2L);
        assertThat(read(files("ratios", Expressions.greaterThan("ratio", 1e300)), "n"))
                .contains(2L, 3L);
        assertThat(read(files("ratios", Expressions.equal("zero", 0.0)), "n")).containsExactly(1L, 2L, 3L);
    }

    @Test
    void preservesFieldIdsAndRejectsIncompatibleTypes() throws IOException, SQLException {
        IcebergTestTables.forceDefinition(server, "shapes", formatRawTable("shapes", "n: int, gone: text"));
        land("shapes", 1, "t,n,gone", "1,x");
        // With its file gone, the first object stays as it was written.
        Files.delete(server.getLandingDirectory().resolve("shapes/1.csv"));
        IcebergTestTables.forceDefinition(server, "shapes", formatRawTable("shapes", "added: int, n: bigint"));
        land("shapes", 2, "t,n,added", "5000000000,7");
        IcebergTestTables.forceDefinition(
                server, "shapes", formatRawTable("shapes", "added: int, n: bigint, gone: int"));

        assertThat(columns("shapes")).containsExactly("1 t timestamp", "4 added int", "2 n long", "5 gone int");
        assertThat(read(files("shapes", Expressions.equal("n", 1L)), "n")).containsExactly(1L);
        assertThat(read(files("shapes", Expressions.isNull("added")), "n")).containsExactly(1L);

        IcebergTestTables.forceDefinition(server, "shapes", formatRawTable("shapes", "n: double"));
        assertThatThrownBy(() -> load("shapes"))
                .hasMessageContaining("'n' is DOUBLE and older rows are stored as INTEGER");
    }

    @Test
    void rejectsUnsupportedTables() {
        server.define("hashes", "sql: SELECT t, [hash(n)] AS h FROM waiting\ntime: t")
                .define("tags", "sql: SELECT t, md5(n::VARCHAR)::UUID AS tag FROM waiting\ntime: t")
                .define("unloaded", formatRawTable("unloaded", "n: int") + "load: false");
        land("unloaded", 1, "t,n", "1");

        assertThatThrownBy(() -> load("hashes")).hasMessageContaining("'h' is UBIGINT[]");
        assertThatThrownBy(() -> load("tags")).hasMessageContaining("'tag' is UUID");
        assertThatThrownBy(() -> load("unloaded")).hasMessageContaining("load: false");
    }

    @Test
    void hidesUpdateHeldByCheck() throws SQLException {
        server.define("held", formatRawTable("held", "n: bigint") + "checks: {small: {assert: n < 10, on_fail: hold}}");
        land("held", 1, "t,n", "1");
        server.land("held/2.csv", "t,n\n2025-01-02 10:00:00,99\n");
        Await.until(
                "the update was held",
                () -> server.getTableStatus("held").get("held").asBoolean());
        assertThat(read(files("held", Expressions.alwaysTrue()), "n")).containsExactly(1L);

        Await.until(
                "the check failed",
                () -> server.getTableStatus("held").get("state").asText().equals("failing"));
        server.api().post("/v1/quality/release", Map.of("table", "held")).requireSuccess();
        assertThat(read(files("held", Expressions.alwaysTrue()), "n")).containsExactly(1L, 99L);
    }

    @Test
    void keepsUuidOnRebuildAndChangesItOnRecreation() throws IOException, SQLException {
        server.define("origin", formatRawTable("origin", "n: bigint"))
                .define("twice", "sql: SELECT t, n * 2 AS n FROM origin\ntime: t");
        land("origin", 1, "t,n", "4");
        UUID first = load("twice").uuid();
        server.api().post("/v1/tables/twice/rebuild", "{}").requireSuccess();
        server.sync();
        assertThat(load("twice").uuid()).isEqualTo(first);
        assertThat(read(files("twice", Expressions.alwaysTrue()), "n")).containsExactly(8L);

        Files.delete(server.getLandingDirectory().resolve("tables/twice.yaml"));
        server.sync();
        server.api().delete("/v1/tables/twice").requireSuccess();
        assertThatThrownBy(() -> load("twice")).isInstanceOf(NoSuchTableException.class);

        server.define("twice", "sql: SELECT t, n * 3 AS n FROM origin\ntime: t").sync();
        assertThat(load("twice").uuid()).isNotEqualTo(first);
        assertThat(read(files("twice", Expressions.alwaysTrue()), "n")).containsExactly(12L);
    }

    @Test
    void requiresReaderRoleAndRejectsWrites() {
        ApiClient anonymous = ApiClient.onLoopback(server.api().url().getPort());
        assertRejected(anonymous.get("/iceberg/v1/config"), 401, "NotAuthorizedException");
        assertRejected(anonymous.withToken(READER + "x").get(TABLES), 401, "NotAuthorizedException");
        assertRejected(anonymous.withToken(FEEDER).get(TABLES + "/waiting"), 403, "ForbiddenException");
        assertRejected(server.api().get("/iceberg/v1/namespaces/freshet/views"), 404, "NotFoundException");
        assertRejected(server.api().post(TABLES, Map.of("name", "made")), 403, "ForbiddenException");
        assertRejected(server.api().post(TABLES + "/waiting", "{}"), 403, "ForbiddenException");
        assertRejected(server.api().delete(TABLES + "/waiting"), 403, "ForbiddenException");
        assertThatThrownBy(() -> CATALOG.dropTable(named("waiting"))).isInstanceOf(UnsupportedOperationException.class);
    }

    private static void assertRejected(ApiResponse reply, int status, String type) {
        assertThat(reply.status()).as(reply.text()).isEqualTo(status);
        assertThat(reply.header("Content-Type")).startsWith("application/json");
        assertThat(reply.json().at("/error/type").asText()).isEqualTo(type);
        assertThat(reply.json().at("/error/code").asInt()).isEqualTo(status);
    }

    /** Lands a file of one row on a day of January, and waits for it. */
    private static void land(String table, int day, String header, String cells) {
        server.land(table + "/" + day + ".csv", "%s\n2025-01-%02d 10:00:00,%s\n".formatted(header, day, cells));
        server.sync();
    }

    private static TableIdentifier named(String table) {
        return TableIdentifier.of(FRESHET, table);
    }

    private static Table load(String table) {
        return CATALOG.loadTable(named(table));
    }

    private static List<String> columns(String table) {
        return load(table).schema().columns().stream()
                .map(field -> field.fieldId() + " " + field.name() + " " + field.type())
                .toList();
    }

    private static List<String> files(String table, Expression filter) {
        return files(load(table), filter);
    }

    private static List<String> files(Table table, Expression filter) {
        List<String> files = new ArrayList<>();
        try (CloseableIterable<FileScanTask> tasks =
                table.newScan().filter(filter).planFiles()) {
            tasks.forEach(task -> files.add(LocalFileIO.toLocalPath(task.file().location())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return files;
    }

    /** All values of a column in the files, in order. */
    private static List<Long> read(List<String> files, String column) throws SQLException {
        List<Long> values = new ArrayList<>();
        try (Connection engine = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = engine.createStatement()) {
            for (String file : files) {
                try (ResultSet rows =
                        statement.executeQuery("SELECT " + column + " FROM read_parquet('" + file + "')")) {
                    while (rows.next()) {
                        values.add(rows.getLong(1));
                    }
                }
            }
        }
        return values.stream().sorted().toList();
    }
}
