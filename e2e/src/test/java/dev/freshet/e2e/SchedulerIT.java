package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.testkit.ApiResponse;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.EventSubscriber;
import dev.freshet.testkit.Server;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Sync, events, alerts and explanations through the public API. Each test has its own tables, and leaves them healthy.
 */
class SchedulerIT {
    private static Server server;
    private static EventSubscriber subscriber;

    @BeforeAll
    static void start() {
        server = new Server().start();
        subscriber = new EventSubscriber(server.getKafkaAddress());
    }

    @AfterAll
    static void stop() {
        subscriber.close();
        server.close();
    }

    @Test
    void syncTerminatesUnderContinuousFeed() throws Exception {
        defineFeed("steady", "");
        defineCopy("steady_copy", "steady", "");
        server.define("steady_total", "sql: SELECT count(*) AS n FROM steady JOIN steady_copy USING (seen, v)");
        server.sync();
        AtomicInteger landed = new AtomicInteger();
        AtomicBoolean feeding = new AtomicBoolean(true);
        CompletableFuture<Void> feed = CompletableFuture.runAsync(() -> {
            while (feeding.get()) {
                landFile("steady", landed.get() + "", "10:00", landed.get() + "");
                landed.incrementAndGet();
                server.getTableStatus("steady");
            }
        });
        try {
            for (int round = 0; round < 3; round++) {
                long before = landed.get();
                server.sync();
                assertThat((Long) server.queryRow("SELECT n FROM steady_total").get(0))
                        .isGreaterThanOrEqualTo(before);
            }
        } finally {
            feeding.set(false);
            feed.get();
        }
    }

    @Test
    void explainsRefreshPeriodAndOverridesItOnSync() {
        defineFeed("calm", "");
        defineCopy("calm_hourly", "calm", "refresh: 1h");
        landFile("calm", "a", "10:00", "1");
        server.sync();
        landFile("calm", "b", "11:00", "2");

        Await.until(
                "the period to hold it",
                () -> fetchExplanation("calm_hourly").path("waitsOn").asText().equals("refresh"));
        assertThat(fetchExplanation("calm_hourly").path("expectedWait").asText())
                .isIn("1h", "59m", "58m");
        assertThat(server.queryRow("SELECT count(*) FROM calm_hourly")).containsExactly(1L);
        server.sync();
        assertThat(server.queryRow("SELECT count(*) FROM calm_hourly")).containsExactly(2L);
    }

    @Test
    void reportsFailingTableUntilDataIsCorrected() {
        defineFeed("words", "");
        server.define("numbers", "time: seen\nsql: SELECT seen, v::INT AS v FROM words");
        landFile("words", "good", "10:00", "1");
        landFile("words", "bad", "12:00", "many");

        ApiResponse rejection = server.api().post("/v1/sync", "");
        assertThat(rejection.status()).isEqualTo(409);
        assertThat(rejection.json().path("blocked").path("numbers").asText()).contains("many");
        assertThat(server.api()
                        .post("/v1/sync?tables=Words", "")
                        .requireSuccess()
                        .json()
                        .path("versions")
                        .fieldNames())
                .toIterable()
                .containsExactly("words");
        assertThat(server.api().post("/v1/sync?tables=words,numbers", "").status())
                .isEqualTo(409);
        assertThat(server.api().post("/v1/sync?tables=wrods", "").text()).contains("table_not_found");
        assertThat(server.queryRows("SELECT v FROM numbers")).containsExactly(List.of(1L));
        JsonNode raised = subscriber
                .awaitEvent(event -> event.matches("alert.raised", "numbers"))
                .data();
        assertThat(server.queryRows("SELECT kind, state FROM system.alerts WHERE table_name = 'numbers'"))
                .containsExactly(List.of("table_failing", "raised"));
        Await.until(
                "the gauge",
                () -> server.api()
                        .get("/q/metrics")
                        .text()
                        .contains("freshet_alerts{kind=\"table_failing\",table=\"numbers\"} 1"));

        landFile("words", "bad", "12:00", "2");
        server.sync();
        assertThat(subscriber
                        .awaitEvent(event -> event.matches("alert.cleared", "numbers"))
                        .data()
                        .path("id"))
                .isEqualTo(raised.path("id"));
    }

    @Test
    void reportsPausedTableAndMissedTargetOfDependent() {
        defineFeed("gated", "");
        defineCopy("gate", "gated", "");
        defineCopy("behind_gate", "gate", "target: 500ms");
        server.sync();
        server.api().post("/v1/tables/gate/pause", "").requireSuccess();
        landFile("gated", "a", "10:00", "1");

        assertThat(server.api().post("/v1/sync", "").json().path("detail").asText())
                .contains("gate: It is paused.");
        assertThat(fetchExplanation("behind_gate").path("cause").asText()).isEqualTo("gate");
        subscriber.awaitEvent(event -> event.matches("alert.raised", "behind_gate")
                && event.data().path("kind").asText().equals("target_missed"));

        server.api().post("/v1/tables/gate/resume", "").requireSuccess();
        server.sync();
        assertThat(server.queryRow("SELECT count(*) FROM behind_gate")).containsExactly(1L);
    }

    @Test
    void syncWaitsForChecksAndReportsHeldUpdate() {
        defineFeed("guarded", "checks: {short: {assert: \"length(v) = 1\", on_fail: hold}}");
        defineCopy("guarded_copy", "guarded", "");
        landFile("guarded", "a", "10:00", "1");
        server.sync();
        assertThat(server.queryRow("SELECT count(*) FROM guarded_copy")).containsExactly(1L);

        landFile("guarded", "b", "11:00", "long");
        assertThat(server.api().post("/v1/sync", "").json().path("blocked").has("guarded"))
                .isTrue();
        assertThat(fetchExplanation("guarded_copy").path("reason").asText()).contains("checks");

        landFile("guarded", "b", "11:00", "2");
        server.sync();
        assertThat(server.queryRow("SELECT count(*) FROM guarded_copy")).containsExactly(2L);
    }

    @Test
    void syncTimeoutNamesLaggingTables() {
        server.define("settling", "files: settling/*.csv\ncolumns: {v: text}\nsettle: 1h");
        server.define("settling_copy", "sql: FROM settling");
        server.land("settling/a.csv", "v\n1\n");

        ApiResponse late = server.api().post("/v1/sync?timeout=500ms", "");
        assertThat(late.status()).isEqualTo(504);
        assertThat(late.json().path("behind").fieldNames()).toIterable().contains("settling", "settling_copy");
        assertThat(server.api().post("/v1/sync?timeout=soon", "").status()).isEqualTo(400);

        server.define("settling", "files: settling/*.csv\ncolumns: {v: text}\nsettle: 0s");
        server.sync();
    }

    @Test
    void publishesFileUpdateAndRevisionEvents() {
        defineFeed("told", "lateness: 1h");
        defineCopy("told_copy", "told", "");
        landFile("told", "punctual", "15:00", "1");
        server.land("told/broken.csv", "other\n1\n");
        server.sync();
        landFile("told", "late", "09:30", "2");
        server.sync();

        JsonNode late = subscriber
                .awaitEvent(event -> event.matches("file.loaded", "told")
                        && event.data().path("path").asText().equals("told/late.csv"))
                .data();
        assertThat(late.path("late").asLong()).isEqualTo(1);
        assertThat(subscriber
                        .awaitEvent(event -> event.matches("file.failed", "told"))
                        .data()
                        .path("error")
                        .asText())
                .contains("seen");
        JsonNode revised = subscriber
                .awaitEvent(event -> event.matches("table.revised", "told_copy"))
                .data();
        assertThat(revised.path("ranges").toString())
                .isEqualTo("[{\"start\":\"2025-01-01T09:00:00Z\",\"end\":\"2025-01-01T10:00:00Z\"}]");
        JsonNode updated = subscriber
                .awaitEvent(event -> event.matches("table.updated", "told_copy")
                        && event.data().path("version").equals(revised.path("version")))
                .data();
        assertThat(updated.path("freshness").asText()).isEqualTo("2025-01-01T15:00:00Z");
        assertThat(updated.path("safeEdge").asText()).isEqualTo("2025-01-01T14:00:00Z");
        assertThat(server.api()
                        .get("/v1/schedule")
                        .requireSuccess()
                        .json()
                        .path("tables")
                        .findValuesAsText("table"))
                .contains("told_copy");
    }

    private static void defineFeed(String name, String extraYaml) {
        server.define(
                name,
                "files: " + name + "/*.csv\ncolumns: {seen: timestamp, v: text}\ntime: seen\nsettle: 0s\n" + extraYaml);
    }

    private static void defineCopy(String name, String source, String extraYaml) {
        server.define(name, "time: seen\nsql: SELECT seen, v FROM " + source + "\n" + extraYaml);
    }

    private static void landFile(String feed, String file, String time, String value) {
        server.land(feed + "/" + file + ".csv", "seen,v\n2025-01-01 " + time + ":00," + value + "\n");
    }

    private static JsonNode fetchExplanation(String table) {
        return server.api().get("/v1/schedule/tables/" + table).requireSuccess().json();
    }
}
