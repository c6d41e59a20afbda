package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.testkit.Project;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The system tables, the table endpoints, the event stream and the OpenAPI document. */
@Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StatusIT {
    private static Server server;

    @BeforeAll
    static void start() {
        server = new Server();
        Stream.of("days", "noisy", "news").forEach(name -> server.define(name, Readings.feed(name)));
        server.define("days_ranked", "time: t\nsql: SELECT t, rank() OVER (ORDER BY n) AS place FROM days")
                .start();
        Readings.landThreeDays(server);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void listsFilesRejectsAndUpdatesInSystemTables() {
        server.land(
                "noisy/it's.csv",
                "t,n,\"od'd, one\"\n2025-01-01 10:00:00,1,x\n2025-01-01 10:00:00,1.5,x\n2025-01-01 11:00:00,2,x\n");
        server.land("noisy/timeless.csv", "n\n1\n");
        server.sync();

        assertThat(
                        server.queryRows(
                                "SELECT path, state, rows, rejected, error IS NULL FROM system.files WHERE table_name = 'noisy' ORDER BY 1"))
                .containsExactly(
                        List.of("noisy/it's.csv", "loaded", 2L, 1L, true),
                        List.of("noisy/timeless.csv", "failed", 0L, 0L, false));
        assertThat(server.queryRow("SELECT drift FROM system.files WHERE table_name = 'noisy' AND state = 'loaded'")
                        .toString())
                .contains("od'd, one");
        assertThat(
                        server.queryRow(
                                "SELECT r.line, f.rows FROM system.rejects r JOIN system.files f USING (table_name, path) WHERE path = 'noisy/it''s.csv'"))
                .containsExactly(3L, 2L);
        assertThat(
                        server.queryRow(
                                "SELECT count(*), sum(rows_written) FROM system.updates WHERE table_name = 'days' AND kind = 'load' AND committed_at > now() - INTERVAL 1 HOUR"))
                .containsExactly(3L, 3L);
        assertThat(server.queryRow("SELECT kind, rows, dependents FROM system.tables WHERE name = 'days'"))
                .containsExactly("raw", 3L, List.of("days_ranked"));
        assertThat(server.queryRow("SELECT count(*) FROM system.checks WHERE state = 'failed' AND table_name = 'days'"))
                .containsExactly(0L);
        assertThat(server.query("FROM system.alerts").get("columns").findValuesAsText("name"))
                .contains("raised_at");
    }

    @Test
    void reportsBoundsPartitionsAndHistory() {
        server.sync();
        JsonNode table = server.getTableStatus("days_ranked");
        assertThat(table.get("state").asText()).isEqualTo("current");
        assertThat(table.get("reads")).hasToString("{\"days\":{\"before\":\"all\",\"after\":\"all\"}}");
        assertThat(table.at("/unboundedBy/days").asText()).contains("window");
        assertThat(table.get("columns").findValuesAsText("name")).containsExactly("t", "place");
        assertThat(getJson("/v1/tables").get("tables").findValuesAsText("name"))
                .containsSubsequence("days", "days_ranked");

        JsonNode day = getJson("/v1/tables/days/partitions?from=2025-01-02T00:00:00Z&to=2025-01-03T00:00:00Z");
        assertThat(day.get("partitions").findValuesAsText("start")).containsExactly("2025-01-02T10:00:00Z");
        assertThat(day.get("objects").findValuesAsText("rows")).containsExactly("1");
        assertThat(getJson("/v1/tables/days_ranked/partitions")
                        .at("/partitions/0/vector/days")
                        .asLong())
                .isPositive();
        JsonNode page = getJson("/v1/tables/days/history?after=0&limit=2");
        assertThat(page.get("commits").findValuesAsText("version")).containsExactly("1", "2");
        assertThat(page.get("next").asInt()).isEqualTo(2);
    }

    @Test
    void streamsEventsAndResumesAfterLastEventId() {
        String path = "/v1/events?table=news&type=dev.freshet.file.loaded";
        String lastId;
        try (Stream<String> lines = server.api()
                .send("GET", path, "", HttpResponse.BodyHandlers.ofLines())
                .body()) {
            server.land("news/first.csv", "t,n\n2025-01-01 10:00:00,1\n");
            List<String> event =
                    lines.dropWhile(line -> !line.startsWith("id: ")).limit(2).toList();
            assertThat(event.get(1)).startsWith("data: {").contains("news/first.csv", "\"subject\":\"news\"");
            lastId = event.get(0).substring("id: ".length());
        }
        server.land("news/second.csv", "t,n\n2025-01-01 11:00:00,1\n");
        server.sync();

        try (Stream<String> lines = server.api()
                .withHeader("Last-Event-ID", lastId)
                .send("GET", path, "", HttpResponse.BodyHandlers.ofLines())
                .body()) {
            assertThat(lines.filter(line -> line.startsWith("data: "))
                            .findFirst()
                            .orElseThrow())
                    .contains("news/second.csv");
        }
    }

    @Test
    void documentsEveryEndpointWithItsRoles() throws IOException {
        Set<String> served = new TreeSet<>();
        getJson("/q/openapi?format=json").get("paths").properties().stream()
                .filter(path -> path.getKey().matches("(/iceberg)?/v1/.*"))
                .forEach(path -> path.getValue()
                        .properties()
                        .forEach(call -> served.add("%s %s: %s"
                                .formatted(
                                        call.getKey().toUpperCase(Locale.ROOT),
                                        path.getKey(),
                                        call.getValue()
                                                .path("security")
                                                .valueStream()
                                                .flatMap(JsonNode::valueStream)
                                                .flatMap(JsonNode::valueStream)
                                                .map(JsonNode::asText)
                                                .distinct()
                                                .sorted()
                                                .toList()))));

        assertThat(Pattern.compile("(?m)^\\| `([A-Z]+ (?:/iceberg)?/v1/\\S+)` \\| ([a-z, -]+) \\|")
                        .matcher(Files.readString(Project.getRoot().resolve("docs/http.md")))
                        .results()
                        .map(row -> row.group(1) + ": "
                                + new TreeSet<>(List.of(row.group(2).split(", ")))))
                .containsExactlyInAnyOrderElementsOf(served);
    }

    private static JsonNode getJson(String path) {
        return server.api().get(path).requireSuccess().json();
    }
}
