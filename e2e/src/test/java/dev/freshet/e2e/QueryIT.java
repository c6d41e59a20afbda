package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.testkit.ApiResponse;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.Server;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What a query answers. Each test has tables of its own, on one server. */
@Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class QueryIT {
    private static final String HOURLY =
            "time: slot\nsql: SELECT date_trunc('hour', t) AS slot, sum(n) AS n FROM %s GROUP BY 1";

    private static Server server;

    @BeforeAll
    static void start() {
        server =
                new Server().withJvmOptions("-Dfreshet.scheduler.tidy-delay=100ms", "-Duser.timezone=America/New_York");
        Stream.of("east", "west", "days", "ledger", "past", "empty")
                .forEach(name -> server.define(name, Readings.feed(name)));
        server.define("names", "files: names.csv\ncolumns: {n: bigint, name: text}\nsettle: 0s")
                .define("both_sides", "merge: [east, west]\ntime: t\npartition: 1m")
                .define("both_hourly", HOURLY.formatted("both_sides"))
                .define("ledger_hourly", HOURLY.formatted("ledger"))
                .start();
        Readings.landThreeDays(server);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void propagatesEdgesWithoutRows() {
        server.land("east/a.csv", "t,n\n2025-01-01 08:30:00,1\n2025-01-01 09:30:00,1\n2025-01-01 10:00:00,1\n");
        server.land("west/a.csv", "t,n\n2025-01-01 08:10:00,1\n2025-01-01 10:05:00,1\n");
        server.land("names.csv", "n,name\n1,one\n");
        server.sync();
        String count = "SELECT count(*) FROM (FROM east UNION ALL FROM west) JOIN names USING (n)";
        assertResult(count, "leading", "2025-01-01T10:05:00Z", "[[5]]");
        assertResult(count, "trailing", "2025-01-01T10:00:00Z", "[[4]]");
        assertResult("SELECT count(*) FROM east LEFT JOIN empty USING (t)", "trailing", "null", "[[0]]");

        punctuate("east", "2025-01-01T09:40:00Z");
        assertThat(getProblem(Map.of("sql", count, "edge", "safe"), 400, "no_safe_edge"))
                .contains("'west'")
                .doesNotContain("'east'", "'names'");
        punctuate("west", "2025-01-01T09:10:00Z");
        long version = server.getTableStatus("both_hourly").get("version").asLong();
        assertResult(count, "safe", "2025-01-01T09:10:00Z", "[[2]]");
        assertResult("SELECT sum(n) FROM both_hourly", "safe", "2025-01-01T09:00:00Z", "[[2]]");

        punctuate("east", "2025-01-01T10:30:00Z");
        punctuate("west", "2025-01-01T10:20:00Z");
        assertResult("SELECT sum(n) FROM both_hourly", "safe", "2025-01-01T10:00:00Z", "[[3]]");
        assertThat(get("/v1/tables/both_hourly/history?after=" + version).findValuesAsText("kind"))
                .containsOnly("edge");
    }

    @Test
    void readsAtomicSnapshotsDuringCorrectionsAndCompaction() throws Exception {
        IntFunction<String> balanced = n -> "t,n\n2025-01-01 01:00:00,%d\n2025-01-01 05:00:00,%d\n".formatted(n, -n);
        AtomicBoolean writing = new AtomicBoolean(true);
        CompletableFuture<Set<Object>> versionsSeen = CompletableFuture.supplyAsync(() -> {
            Set<Object> seen = new HashSet<>();
            while (writing.get()) {
                List<Object> row = server.queryRow("SELECT coalesce(sum(n), 0), count(*) % 2, sum(abs(n)) FROM ledger");
                assertThat(row.subList(0, 2)).containsExactly(0L, 0L);
                seen.add(row.get(2));
            }
            return seen;
        });
        AtomicInteger step = new AtomicInteger();
        try {
            Await.until("objects were compacted among the corrections", () -> {
                int n = step.incrementAndGet();
                server.land("ledger/" + (n % 4 == 0 ? n / 2 - 1 : n) + ".csv", balanced.apply(n));
                server.sync();
                return n > 8
                        && get("/v1/tables/ledger/history")
                                .findValuesAsText("kind")
                                .contains("rollup");
            });
        } finally {
            writing.set(false);
        }

        assertThat(versionsSeen.get()).hasSizeGreaterThan(2);
        assertThat(server.queryRows("SELECT n FROM ledger_hourly ORDER BY slot"))
                .isEqualTo(server.queryRows("SELECT sum(n) FROM ledger GROUP BY t ORDER BY t"));
    }

    @Test
    void readsPastRowsAndDefinitions() {
        server.land("past/a.csv", "t,n\n2025-01-01 10:00:00,24\n");
        server.sync();
        String before = server.getTableStatus("past").get("updatedAt").asText();
        server.define("past", Readings.feed("past").replace("n: bigint", "n: bigint, note: text"))
                .define("later", "sql: FROM past");
        server.land("past/a.csv", "t,n,note\n2025-01-01 10:00:00,5,corrected\n");
        server.sync();
        String sql = "SELECT * EXCLUDE (t, ended) FROM past";

        assertThat(server.queryRow(sql)).containsExactly(5L, "corrected");
        assertThat(sendQuery(Map.of("sql", sql, "asOf", before)).get("rows")).hasToString("[[24]]");
        assertThat(getProblem(Map.of("sql", "FROM later", "asOf", before), 400, "invalid_sql"))
                .contains("no table 'later'");
        assertThat(getProblem(Map.of("sql", sql, "asOf", "2020-01-01T00:00:00Z"), 400, "version_gone"))
                .contains("window of 1d");
    }

    @Test
    void prunesByTimeColumnAndParameters() {
        for (String condition :
                List.of("t::DATE = $day", "ended >= $day AND ended < '2025-01-03'", "n = 2 AND t > $day")) {
            JsonNode answer = sendQuery(
                    Map.of("sql", "SELECT n FROM days WHERE " + condition, "params", Map.of("day", "2025-01-02")));
            assertThat(answer.get("rows")).hasToString("[[2]]");
            assertThat(answer.at("/stats/objectsRead").asInt()).as(condition).isEqualTo(1);
            assertThat(answer.at("/stats/objectsTotal").asInt()).isEqualTo(3);
        }
        assertThat(sendQuery(Map.of(
                                "sql",
                                "SELECT n FROM days WHERE t = ?",
                                "params",
                                List.of("2025-01-02T23:00:00+13:00")))
                        .get("rows"))
                .hasToString("[[2]]");
    }

    @Test
    void explainsPruningWithoutPaths() {
        for (String explain : List.of("EXPLAIN", "EXPLAIN ANALYZE")) {
            assertThat(server.queryRows(explain + " SELECT sum(n) FROM days WHERE t >= '2025-01-02'")
                            .toString())
                    .contains("reads 2 of 3 objects", "skipped by the query's conditions: 1", "AGGREGATE")
                    .doesNotContain(".parquet", server.getLandingDirectory().toString());
        }
    }

    @Test
    void preservesNamesOrderAndNestedTimestamps() {
        JsonNode answer = server.query(
                "SELECT n, n, {'at': TIMESTAMP '2024-03-10 02:30:00'} AS s FROM days ORDER BY t DESC LIMIT 2;");

        assertThat(answer.get("columns").findValuesAsText("name")).containsExactly("n", "n", "s");
        assertThat(answer.get("rows"))
                .hasToString("[[3,3,{\"at\":\"2024-03-10T02:30:00Z\"}],[2,2,{\"at\":\"2024-03-10T02:30:00Z\"}]]");
    }

    @Test
    void reportsErrorPositions() {
        assertThat(getProblem(
                        Map.of("sql", "SELECT 'é' FROM system.files, days\n WHERE endde > t"), 400, "invalid_sql"))
                .contains("ended", "(line 2, column 8)");
        assertThat(getProblem(Map.of("sql", "FROM dayz"), 400, "invalid_sql")).contains("Did you mean 'days'?");
        assertThat(getProblem(Map.of("sql", "SELECT ('x' || n)::INT FROM days"), 400, "sql_failed"))
                .contains("'x1'");
        assertThat(getProblem(Map.of("sql", "SELECT 1", "edge", "sharp"), 400, "bad_request"))
                .contains("trailing");
        assertThat(getProblem(Map.of(), 400, "bad_request")).contains("'sql'");
        assertThat(server.api().get("/v1/tables/dayz").status()).isEqualTo(404);
        assertThat(server.api().get("/v1/tables/days/history?after=x").status()).isEqualTo(400);
    }

    @Test
    void negotiatesFormat() {
        String sql = "SELECT n, '=1' AS f FROM days WHERE n = 1";

        assertThat(queryAsFormat("text/html, text/csv;q=0.9, application/json;q=0.5", sql)
                        .text())
                .isEqualTo("n,f\n1,=1\n");
        assertThat(queryAsFormat("text/csv; escape=formulas", sql).text()).isEqualTo("n,f\n1,\"'=1\"\n");
        assertThat(queryAsFormat("application/x-ndjson", sql).text()).isEqualTo("{\"n\":1,\"f\":\"=1\"}\n");
        assertThat(queryAsFormat("application/x-ndjson", sql).header("Freshet-Edge"))
                .isEqualTo("2025-01-03T10:00:00Z");
        assertThat(queryAsFormat("application/vnd.apache.parquet", sql).text())
                .startsWith("PAR1")
                .endsWith("PAR1");
        assertThat(queryAsFormat("application/vnd.apache.arrow.stream", sql).bytes())
                .endsWith(-1, -1, -1, -1, 0, 0, 0, 0);
        assertThat(queryAsFormat("application/vnd.apache.parquet", "SELECT nope FROM days")
                        .text())
                .contains("(line 1, column 8)");
        assertThat(queryAsFormat("text/html", sql).status()).isEqualTo(406);
    }

    private static void punctuate(String table, String before) {
        server.api()
                .post("/v1/feeds/" + table + "/punctuation", Map.of("before", before))
                .requireSuccess();
        server.sync();
    }

    private static void assertResult(String sql, String edge, String at, String rows) {
        JsonNode answer = sendQuery(Map.of("sql", sql, "edge", edge));
        assertThat(List.of(answer.get("edge").asText(), answer.get("rows").toString()))
                .containsExactly(at, rows);
    }

    private static JsonNode sendQuery(Map<String, ?> body) {
        return server.api().post("/v1/query", body).requireSuccess().json();
    }

    private static JsonNode get(String path) {
        return server.api().get(path).requireSuccess().json();
    }

    private static ApiResponse queryAsFormat(String accept, String sql) {
        return server.api().withHeader("Accept", accept).post("/v1/query", Map.of("sql", sql));
    }

    /** The problem's detail. */
    private static String getProblem(Map<String, ?> body, int status, String code) {
        ApiResponse reply = server.api().post("/v1/query", body);
        assertThat(List.of(reply.status(), reply.json().path("code").asText()))
                .as(reply.text())
                .containsExactly(status, code);
        return reply.json().get("detail").asText();
    }
}
