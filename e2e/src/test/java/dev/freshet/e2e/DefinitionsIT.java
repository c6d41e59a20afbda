package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.testkit.ApiResponse;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Changes of definitions on a running server. Each test has tables of its own, and leaves them all valid. */
class DefinitionsIT {
    private static Server server;

    @BeforeAll
    static void start() {
        server = new Server().start();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    private static String buildRawDefinition(String name) {
        return """
                files: %s/*.csv
                columns: {day: timestamp, account: text, amount: bigint}
                time: day
                partition: 1d
                settle: 0s
                """.formatted(name);
    }

    private static String buildDerivedDefinition(String sql) {
        return "sql: " + sql + "\ntime: day\npartition: 1d\n";
    }

    /** Each of {@code rows} is like {@code 03,a,5}, where the first field is a day of January 2025. */
    private static void writeRows(String path, String... rows) {
        server.land(
                path,
                Stream.of(rows)
                        .map(row -> "2025-01-" + row + "\n")
                        .collect(Collectors.joining("", "day,account,amount\n", "")));
    }

    private static ApiResponse putDefinition(String options, String table, String yaml) {
        return server.api().put("/v1/definitions" + options, Map.of("tables", Map.of(table, yaml)));
    }

    @Test
    void appliesEditAndKeepsLastValidDefinition() {
        String validDefinition = buildDerivedDefinition("SELECT day, sum(amount) * 2 AS total FROM edits GROUP BY ALL");
        server.define("edits", buildRawDefinition("edits")).define("edited", validDefinition.replace(" * 2", ""));
        writeRows("edits/a.csv", "01,a,5");
        server.sync();

        server.define("edited", validDefinition);
        Await.untilAsserted(
                () -> assertThat(server.queryRow("SELECT total FROM edited")).containsExactly(10L));

        server.define("edited", validDefinition.replace("amount", "amont"))
                .define("beside", buildDerivedDefinition("FROM edits"));
        writeRows("edits/b.csv", "01,a,1");
        ApiResponse response = server.api().post("/v1/sync?timeout=120s", "{}");

        assertThat(response.status()).isEqualTo(409);
        assertThat(response.text()).contains("tables/edited.yaml:1", "amont");
        assertThat(server.api().get("/v1/tables").json().at("/problems/0/table").asText())
                .isEqualTo("edited");
        assertThat(server.queryRow("SELECT total, (SELECT count(*) FROM beside) FROM edited"))
                .containsExactly(12L, 2L);

        server.define("edited", validDefinition).sync();
        assertThat(server.api().get("/v1/tables").json().path("problems")).isEmpty();
    }

    @Test
    void renamesRawColumnOnlyIfFilesCanBeReloaded() throws IOException {
        String renamed = buildRawDefinition("cleaned").replace("amount: bigint", "paid: {type: bigint, from: amount}");
        server.define("cleaned", buildRawDefinition("cleaned"));
        writeRows("cleaned/a.csv", "01,a,5");
        server.sync();
        putDefinition("", "cleaned", renamed).requireSuccess();
        server.sync();
        Files.delete(server.getLandingDirectory().resolve("cleaned/a.csv"));
        assertThat(putDefinition("", "cleaned", buildRawDefinition("cleaned")).text())
                .contains("would_lose_data", "'paid'", "cleaned/a.csv");
        assertThat(putDefinition("", "cleaned", renamed + "where: paid > 5").text())
                .contains("would_lose_data", "would not apply to up to 1 stored rows");
        assertThat(server.queryRow("SELECT paid FROM cleaned")).containsExactly(5L);
    }

    @Test
    void keepsFrozenRowsUnlessForced() {
        String sums = buildDerivedDefinition("SELECT day, sum(amount) AS total FROM brief GROUP BY ALL");
        server.define("brief", buildRawDefinition("brief") + "keep: 2d\n").define("lasting", sums);
        writeRows("brief/old.csv", "01,a,1", "02,a,2");
        server.sync();
        writeRows("brief/new.csv", "20,a,20");
        Await.untilAsserted(() ->
                assertThat(server.queryRow("SELECT sum(amount) FROM brief")).containsExactly(20L));

        String wider = sums.replace("AS total", "AS total, count(*) AS n");
        JsonNode plan =
                putDefinition("?dryRun=true", "lasting", wider).requireSuccess().json();
        assertThat(plan.at("/tables/0/action").asText()).isEqualTo("rebuild");
        assertThat(plan.at("/tables/0/frozen/0/start").asText()).isEqualTo("2025-01-01T00:00:00Z");
        server.define("lasting", wider).sync();
        assertThat(server.queryRows("SELECT total, n FROM lasting ORDER BY day"))
                .hasToString("[[1, null], [2, null], [20, 1]]");

        String timeless = "sql: SELECT sum(amount) AS total FROM brief";
        assertThat(putDefinition("", "lasting", timeless).json().path("code").asText())
                .isEqualTo("would_lose_data");
        assertThat(putDefinition("?dryrun=true", "lasting", timeless).status()).isEqualTo(400);
        putDefinition("?force=true", "lasting", timeless).requireSuccess();
        server.sync();
        assertThat(server.queryRow("FROM lasting")).containsExactly(20L);
    }

    @Test
    void updatesMergeTableFromEveryMember() {
        server.define("east", buildRawDefinition("east"))
                .define("west", buildRawDefinition("west").replace("account: text, ", ""))
                .define("both_sides", "merge: [east, west]\ntime: day\n");
        writeRows("east/a.csv", "05,e,1", "09,e,2");
        server.sync();
        writeRows("west/a.csv", "05,w,10");
        server.sync();

        assertThat(server.queryRows("SELECT account, amount FROM both_sides ORDER BY amount"))
                .hasToString("[[e, 1], [e, 2], [null, 10]]");
    }

    @Test
    void recomputesRunningBalanceAfterLateRow() {
        server.define("postings", buildRawDefinition("postings")).define("balance", buildDerivedDefinition("""
                >-
                  SELECT d.day, d.account, d.amount + coalesce(p.balance, 0) AS balance
                  FROM (SELECT day, account, sum(amount) AS amount FROM postings GROUP BY ALL) d
                  ASOF LEFT JOIN balance p ON p.account = d.account AND d.day - INTERVAL 1 DAY >= p.day
                """));
        writeRows("postings/a.csv", "02,a,10", "02,b,100", "03,a,-3", "03,a,1", "07,a,5", "07,b,1");
        server.sync();
        writeRows("postings/late.csv", "01,a,1000", "05,b,20");
        server.sync();

        assertThat(server.queryRows("FROM balance ORDER BY ALL"))
                .hasSize(7)
                .isEqualTo(server.queryRows(
                        "SELECT day, account, sum(sum(amount)) OVER (PARTITION BY account ORDER BY day)"
                                + " FROM postings GROUP BY day, account ORDER BY ALL"));
    }

    @Test
    void infersBoundsOfEmfTable() {
        server.define("sales", buildRawDefinition("sales"))
                .define(
                        "against_yesterday",
                        buildDerivedDefinition(
                                "SELECT day, count(X.*) AS above FROM sales"
                                        + " GROUP BY day ; X SUCH THAT X.day = day - INTERVAL 1 DAY AND X.amount > avg(amount)"));
        writeRows("sales/a.csv", "01,a,9", "02,a,5");
        server.sync();
        writeRows("sales/late.csv", "01,a,7", "01,a,2");
        server.sync();

        assertThat(server.queryRows("SELECT above FROM against_yesterday ORDER BY day"))
                .hasToString("[[0], [2]]");
        assertThat(server.getTableStatus("against_yesterday")
                        .at("/reads/sales/before")
                        .asText())
                .isEqualTo("1d");
    }

    @Test
    void pausesResumesAndRecreatesTable() throws IOException {
        server.define("tap", buildRawDefinition("tap")).define("cup", buildDerivedDefinition("FROM tap"));
        writeRows("tap/a.csv", "01,a,1");
        server.sync();

        server.api().post("/v1/tables/cup/pause", "{}").requireSuccess();
        writeRows("tap/b.csv", "02,a,2");
        Await.untilAsserted(
                () -> assertThat(server.queryRow("SELECT count(*) FROM tap")).containsExactly(2L));
        server.api().post("/v1/sync?timeout=120s", "{}");
        assertThat(server.getTableStatus("cup").path("state").asText()).isEqualTo("paused");
        assertThat(server.queryRow("SELECT count(*) FROM cup")).containsExactly(1L);

        server.api().post("/v1/tables/cup/resume", "{}").requireSuccess();
        Files.delete(server.getLandingDirectory().resolve("tables/cup.yaml"));
        server.sync();
        assertThat(server.queryRow("SELECT count(*) FROM cup")).containsExactly(2L);

        assertThat(server.api().delete("/v1/tables/tap").json().path("code").asText())
                .isEqualTo("has_dependents");
        server.api().delete("/v1/tables/cup").requireSuccess();
        assertThat(server.api().delete("/v1/tables/tap").requireSuccess().text())
                .contains("tables/tap.yaml is still there");
        Files.delete(server.getLandingDirectory().resolve("tap/a.csv"));
        server.sync();
        assertThat(server.api().get("/v1/tables/tap").status()).isEqualTo(404);

        putDefinition("", "tap", buildRawDefinition("tap")).requireSuccess();
        server.sync();
        assertThat(server.queryRows("SELECT amount FROM tap")).hasToString("[[2]]");
    }

    @Test
    void renamesRollsBackAndDropsTableWithIrreplaceableRows() throws IOException {
        putDefinition("", "old_name", buildRawDefinition("renames")).requireSuccess();
        writeRows("renames/a.csv", "01,a,1");
        server.sync();
        Files.delete(server.getLandingDirectory().resolve("renames/a.csv"));

        putDefinition("", "new_name", buildRawDefinition("renames") + "renamed_from: old_name")
                .requireSuccess();
        writeRows("renames/b.csv", "02,a,2");
        server.sync();
        assertThat(server.queryRow("SELECT sum(amount) FROM new_name")).containsExactly(3L);
        assertThat(server.api().get("/v1/tables/old_name").status()).isEqualTo(404);
        assertThat(server.api()
                        .get("/v1/definitions/versions")
                        .json()
                        .at("/versions/0/changedTables/0")
                        .asText())
                .isEqualTo("new_name");

        server.api().post("/v1/definitions/rollback", "{}").requireSuccess();
        server.sync();
        assertThat(server.queryRow("SELECT sum(amount) FROM old_name")).containsExactly(3L);

        assertThat(server.api().delete("/v1/tables/old_name").text()).contains("would_lose_data", "up to 1 rows");
        server.api().delete("/v1/tables/old_name?force=true").requireSuccess();
    }

    @Test
    void erasedRowsStayAbsentAfterRebuildAndRedelivery() {
        server.define("people", buildRawDefinition("people") + "checks: {small: {assert: amount < 5}}\n");
        writeRows("people/a.csv", "01,private-name,7", "01,other,2", "02,private-name,broken");
        server.sync();

        JsonNode report = server.api()
                .post("/v1/tables/people/erase", Map.of("where", "account = 'private-name'"))
                .requireSuccess()
                .json();
        assertThat(report.path("tables")).hasToString("[{\"table\":\"people\",\"rows\":1,\"rejects\":1}]");
        assertThat(server.queryRows("FROM system.rejects WHERE table_name = 'people'"))
                .isEmpty();
        assertThat(server.api().get("/v1/quality/results?table=people").text()).doesNotContain("private-name");
        assertThat(server.api()
                        .post("/v1/tables/people/verify", "{}")
                        .json()
                        .path("ok")
                        .asBoolean())
                .isTrue();

        server.api().post("/v1/tables/people/rebuild", "{}").requireSuccess();
        writeRows("people/b.csv", "03,private-name,1", "03,other,1");
        server.sync();
        assertThat(server.queryRows("SELECT account, count(*) FROM people GROUP BY 1"))
                .hasToString("[[other, 2]]");
        assertThat(putDefinition("", "people", buildRawDefinition("people").replace("account: text, ", ""))
                        .text())
                .contains("would_lose_data", "erased");
    }
}
