package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.testkit.ApiResponse;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.ChildProcess;
import dev.freshet.testkit.EventSubscriber;
import dev.freshet.testkit.Project;
import dev.freshet.testkit.Server;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks as users meet them: in definitions, over HTTP, in SQL, on Kafka and on the command line. */
class QualityIT {
    private static final String HEADER = "polled_at,router,cpu\n";
    private static final String FEED =
            "files: '%s/*.csv'\ncolumns: {polled_at: timestamp, router: text, cpu: int}\ntime: polled_at\nsettle: 0s\n";

    @TempDir
    private static Path logs;

    private static Server server;

    @BeforeAll
    static void start() {
        server = new Server()
                .define("alerted", FEED.formatted("alerted") + "checks: {sane: {assert: cpu <= 100}}")
                .define("gated", FEED.formatted("gated") + "checks: {sane: {assert: cpu <= 100, on_fail: hold}}")
                .define(
                        "gated_hourly",
                        "time: slot\nsql: SELECT date_trunc('hour', polled_at) AS slot, count(*) AS n FROM gated GROUP BY ALL")
                .define("repeated", FEED.formatted("repeated") + "checks: {sane: {assert: cpu <= 100}}")
                .define("mined", FEED.formatted("mined"))
                .define("watched", FEED.formatted("watched"))
                .start();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void publishesFailureToKafkaSqlAlertsAndCli() {
        try (EventSubscriber subscriber = new EventSubscriber(server.getKafkaAddress())) {
            server.land("alerted/a.csv", HEADER + "2025-01-01 10:00:00,r1,5\n2025-01-01 10:00:00,r2,500\n");
            JsonNode event = subscriber
                    .awaitEvent(each -> each.matches("check.failed", "alerted"))
                    .data();
            assertThat(event.at("/tableau/patterns/0/values").toString()).isEqualTo("{\"router\":\"r2\"}");
            assertThat(event.at("/examples/0/cpu").asInt()).isEqualTo(500);
            subscriber.awaitEvent(each -> each.matches("alert.raised", "alerted"));
            assertThat(runCli(1, "quality", "checks", "alerted")).contains("failing", "router = r2", "500");

            server.land("alerted/a.csv", HEADER + "2025-01-01 10:00:00,r1,5\n2025-01-01 10:00:00,r2,50\n");
            server.sync();
            assertThat(
                            server.queryRows(
                                    "SELECT state, confidence FROM system.checks WHERE table_name = 'alerted' AND units > 0 ORDER BY version"))
                    .containsExactly(List.of("failed", 0.5), List.of("passed", 1.0));
            subscriber.awaitEvent(each -> each.matches("alert.cleared", "alerted"));
        }
    }

    @Test
    void raisesAlertForEachNewFailureUntilAcknowledged() {
        String alerts =
                "SELECT state, contains(message, 'r2') FROM system.alerts WHERE table_name = 'repeated' AND kind = 'check_failed' ORDER BY raised_at";
        server.land("repeated/a.csv", HEADER + "2025-01-01 10:00:00,r1,500\n2025-01-01 10:00:00,r9,5\n");
        awaitRows(alerts, List.of(List.of("raised", false)));

        server.land("repeated/b.csv", HEADER + "2025-01-01 12:00:00,r2,500\n2025-01-01 12:00:00,r9,5\n");
        awaitRows(alerts, List.of(List.of("cleared", false), List.of("raised", true)));

        runCli(0, "quality", "acknowledge", "repeated", "sane");
        awaitRows(alerts, List.of(List.of("cleared", false), List.of("cleared", true)));
    }

    @Test
    void keepsHoldThroughCrashUntilReleased() {
        server.land("gated/a.csv", HEADER + "2025-01-01 10:00:00,r1,5\n");
        server.sync();
        server.land("gated/b.csv", HEADER + "2025-01-01 10:01:00,r1,500\n");
        assertThat(server.api().post("/v1/sync", Map.of()).status()).isEqualTo(409);
        server.kill();
        server.start();
        ApiResponse rejection = server.api().post("/v1/sync", Map.of());
        assertThat(rejection.status()).isEqualTo(409);
        assertThat(rejection.text()).contains("'sane'");
        String counts = "SELECT count(*), (SELECT sum(n)::BIGINT FROM gated_hourly) FROM gated";
        assertThat(server.queryRow(counts)).containsExactly(1L, 1L);
        assertThat(postAnalysis("confidence", Map.of("table", "gated", "check", "sane", "held", true))
                        .path("confidence")
                        .asDouble())
                .isEqualTo(0.5);

        runCli(0, "quality", "release", "gated");
        server.sync();
        assertThat(server.queryRow(counts)).containsExactly(2L, 2L);
    }

    @Test
    void minesHoldTableauThatPassesAsCheck() {
        // Each router keeps its cpu, but for 'r2' from noon on; a router with no name is steady too.
        server.land(
                "mined/a.csv",
                IntStream.range(0, 24 * 6)
                        .mapToObj(i -> "2025-01-01 %02d:%02d:00,%s,%d\n"
                                .formatted(
                                        i / 6,
                                        i % 6,
                                        List.of("r1", "r2", "").get(i % 3),
                                        i >= 72 && i % 3 == 1 ? i : 7))
                        .collect(Collectors.joining("", HEADER, "")));
        server.sync();
        JsonNode tableau = postAnalysis(
                "tableau",
                Map.of(
                        "table",
                        "mined",
                        "check",
                        Map.of("fd", Map.of("from", List.of("router"), "to", List.of("cpu"))),
                        "by",
                        List.of("router", "date_trunc('hour', polled_at)"),
                        "kind",
                        "hold",
                        "support",
                        1));
        assertThat(tableau.at("/cfd/tableau").toString())
                .contains("\"router\":null", "\"to\":\"2025-01-01T11:00:00Z\"");

        server.define("mined", FEED.formatted("mined") + "checks: {pasted: " + tableau.path("cfd") + "}");
        server.sync();
        assertThat(server.queryRow("SELECT state, units FROM system.checks WHERE check_name = 'pasted'"))
                .containsExactly("passed", 120L);
        assertThat(runCli(0, "quality", "profile", "mined")).contains("unique_polled_at: {key: [\"polled_at\"]}");
        assertThat(runCli(0, "quality", "confidence", "mined", "{key: [router]}", "--method", "summary"))
                .startsWith("0.020833 of 144");
        assertThat(runCli(0, "quality", "tableau", "mined", "{assert: cpu = 7}", "--confidence", "0"))
                .contains("r2", "2025-01-01T12:00:00Z to 2025-01-01T23:00:00Z");
    }

    @Test
    void reportsMissingSlotWithoutCheck() {
        try (EventSubscriber subscriber = new EventSubscriber(server.getKafkaAddress())) {
            server.land(
                    "watched/a.csv",
                    IntStream.range(0, 24)
                            .filter(hour -> hour != 15)
                            .mapToObj(hour -> "2025-01-01 %02d:00:00,r1,5\n".formatted(hour))
                            .collect(Collectors.joining("", HEADER, "")));
            JsonNode event = subscriber
                    .awaitEvent(each -> each.matches("check.failed", "watched"))
                    .data();
            assertThat(event.path("check").asText()).isEqualTo("missing_slots");
            assertThat(event.at("/examples/0/start").asText()).isEqualTo("2025-01-01T15:00:00Z");
        }
    }

    @Test
    void rejectsBadRequestsWithTheirCause() {
        assertRejected("confidence", Map.of("table", "gated", "check", "sain"), "Did you mean 'sane'?");
        assertRejected("confidence", Map.of("table", "gated", "check", Map.of("key", List.of("routr"))), "routr");
        assertRejected(
                "confidence", Map.of("table", "gated", "check", "sane", "method", "sample", "epsilon", 0), "`epsilon`");
        assertRejected("confidence", Map.of("table", "gated"), "`check`");
        assertRejected("tableau", Map.of("table", "gated", "check", "sane", "support", 1, "violations", 1), "not both");
        assertRejected(
                "tableau",
                Map.of("table", "gated", "check", "sane", "by", Collections.nCopies(11, "cpu")),
                "the limit is 10");
        ApiResponse plan = server.api()
                .put(
                        "/v1/definitions?dryRun=true",
                        Map.of("tables", Map.of("bad", FEED.formatted("bad") + "checks: {c: {assert: cpus > 1}}")));
        assertThat(plan.status()).isEqualTo(400);
        assertThat(plan.text()).contains("cpus");
    }

    private static JsonNode postAnalysis(String path, Map<String, Object> body) {
        return server.api().post("/v1/quality/" + path, body).requireSuccess().json();
    }

    private static void assertRejected(String path, Map<String, Object> body, String cause) {
        ApiResponse reply = server.api().post("/v1/quality/" + path, body);
        assertThat(reply.status()).isEqualTo(400);
        assertThat(reply.json().path("detail").asText()).contains(cause);
    }

    private static String runCli(int exit, String... arguments) {
        Map<String, String> environment =
                Map.of("FRESHET_URL", server.api().url().toString());
        try (ChildProcess child = new ChildProcess(
                Project.createLauncherCommand(List.of(arguments)),
                environment,
                logs.resolve(UUID.randomUUID() + ".log"))) {
            assertThat(child.awaitExit()).as(child::readLog).isEqualTo(exit);
            return child.readLog();
        }
    }

    private static void awaitRows(String sql, List<List<Object>> expected) {
        Await.until(
                "the query returned " + expected, () -> server.queryRows(sql).equals(expected));
    }
}
