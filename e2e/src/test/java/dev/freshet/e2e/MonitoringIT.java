package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.LineageReceiver;
import dev.freshet.testkit.Project;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.time.Clock;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The lineage events, and the metrics that the Grafana dashboard uses. */
class MonitoringIT {
    private static final String HOURLY =
            "SELECT date_trunc('hour', polled_at) AS slot, sum(octets) AS octets FROM polls GROUP BY ALL";

    /** Every metric in the dashboard has a selector, to which the dashboard's variables apply. */
    private static final Pattern METRIC = Pattern.compile("\\w+(?=\\{)");

    private static LineageReceiver receiver;
    private static Server server;

    @BeforeAll
    static void start() {
        receiver = new LineageReceiver();
        server = new Server()
                .withEnvironment(Map.of(
                        "FRESHET_LINEAGE_URL",
                        receiver.url().toString(),
                        "FRESHET_LINEAGE_TOKEN",
                        LineageReceiver.TOKEN,
                        "FRESHET_LINEAGE_NAMESPACE",
                        "lab"))
                .define(
                        "polls",
                        "{files: polls/*.csv, columns: {polled_at: timestamp, octets: bigint}, time: polled_at}")
                .define("hourly", "{sql: \"" + HOURLY + "\", time: slot, description: Octets an hour}")
                .define("narrow", "{sql: 'SELECT polled_at, octets::TINYINT AS octets FROM polls', time: polled_at}");
        // A table's first build covers all time, so it must be over before the file lands.
        server.start().sync();
        server.land("polls/a.csv", "polled_at,octets\n2025-01-01 10:05:00,500\n2025-01-01 10:10:00,7\n");
        awaitRun("hourly", "COMPLETE");
        awaitRun("narrow", "FAIL");
        server.land("polls/b.csv", "when,octets\nnever,1\n");
        awaitRun("polls", "FAIL");
    }

    @AfterAll
    static void stop() {
        server.close();
        receiver.close();
    }

    @Test
    void loadLineageLinksFeedToTable() {
        JsonNode load = awaitRun("polls", "COMPLETE");

        assertThat(load.at("/inputs/0/namespace").asText()).isEqualTo("file");
        assertThat(load.at("/inputs/0/name").asText()).isEqualTo(server.getLandingDirectory() + "/polls/*.csv");
        assertThat(load.at("/outputs/0/name").asText()).isEqualTo("polls");
        assertThat(load.at("/outputs/0/facets/schema/fields").findValuesAsText("name"))
                .containsExactly("polled_at", "octets");
        assertThat(load.at("/outputs/0/outputFacets/outputStatistics/rowCount").asInt())
                .isEqualTo(2);
    }

    @Test
    void updateLineageHasSqlRangeAndSourceVersion() {
        long loaded = awaitRun("polls", "COMPLETE")
                .at("/outputs/0/facets/version/datasetVersion")
                .asLong();
        Await.untilAsserted(() -> assertThat(getRuns("hourly", "COMPLETE")).anySatisfy(update -> {
            assertThat(update.at("/job/facets/sql/query").asText()).isEqualTo(HOURLY);
            assertThat(update.at("/inputs/0/namespace").asText()).isEqualTo("lab");
            assertThat(update.at("/inputs/0/name").asText()).isEqualTo("polls");
            assertThat(update.at("/inputs/0/facets/version/datasetVersion").asLong())
                    .isPositive()
                    .isGreaterThanOrEqualTo(loaded);
            assertThat(update.at("/run/facets/nominalTime/nominalStartTime").asText())
                    .startsWith("2025-01-01T10:00");
            assertThat(update.at("/outputs/0/facets/documentation/description").asText())
                    .isEqualTo("Octets an hour");
        }));
    }

    @Test
    void failedRunHasErrorMessage() {
        String message = "/run/facets/errorMessage/message";

        assertThat(awaitRun("narrow", "FAIL").at(message).asText()).contains("500");
        assertThat(awaitRun("polls", "FAIL").at(message).asText()).contains("polls/b.csv", "polled_at");
    }

    @Test
    void lineageEventsConformToSpecification() {
        assertThat(receiver.getEvents()).isNotEmpty().allSatisfy(event -> {
            assertThat(OffsetDateTime.parse(event.path("eventTime").asText()))
                    .isBefore(OffsetDateTime.now(Clock.systemUTC()));
            assertThat(URI.create(event.path("producer").asText()).isAbsolute()).isTrue();
            assertThat(event.path("schemaURL").asText()).endsWith("/RunEvent");
            assertThat(UUID.fromString(event.at("/run/runId").asText()).version())
                    .isEqualTo(7);
            assertThat(Stream.of(
                                    Stream.of(event.path("job")),
                                    event.path("inputs").valueStream(),
                                    event.path("outputs").valueStream())
                            .flatMap(named -> named))
                    .allMatch(named -> named.path("namespace").isTextual()
                            && named.path("name").isTextual());
            assertThat(event.findValues("facets").stream().flatMap(JsonNode::valueStream))
                    .allMatch(facet -> facet.hasNonNull("_producer") && facet.hasNonNull("_schemaURL"));
        });
        Await.untilAsserted(() -> assertThat(receiver.getEvents().stream()
                        .collect(Collectors.groupingBy(
                                event -> event.at("/run/runId").asText(),
                                Collectors.mapping(
                                        event -> event.path("eventType").asText(), Collectors.joining(" "))))
                        .values())
                .containsOnly("START COMPLETE", "START FAIL"));
    }

    @Test
    void dashboardUsesOnlyExportedMetricsAndLabels() throws IOException {
        List<JsonNode> targets = new ObjectMapper()
                .readTree(Project.getRoot()
                        .resolve("helm/dashboards/freshet.json")
                        .toFile())
                .findParents("expr");
        server.queryRow("SELECT count(*) FROM hourly");

        Await.untilAsserted(() -> {
            List<String> exported =
                    server.api().get("/q/metrics").text().lines().toList();
            assertThat(targets).isNotEmpty().allSatisfy(target -> {
                List<String> labels = findMatches(
                        Pattern.compile("(?<=\\{\\{)\\w+"),
                        target.path("legendFormat").asText());
                labels.remove("instance");
                assertThat(findMatches(METRIC, target.path("expr").asText()))
                        .isNotEmpty()
                        .allSatisfy(metric -> assertThat(
                                        exported.stream().filter(line -> line.matches(metric + "[{ ].*")))
                                .as("%s by %s", metric, labels)
                                .anyMatch(line -> labels.stream().allMatch(label -> line.contains(label + "=\""))));
            });
        });
    }

    @Test
    void operationsPageListsEveryMetric() throws IOException {
        server.queryRow("SELECT 1");
        List<String> exported = findMatches(
                Pattern.compile("(?m)^freshet_\\w+"),
                server.api().get("/q/metrics").text());

        assertThat(findMatches(
                        Pattern.compile("freshet_\\w+"),
                        Files.readString(Project.getRoot().resolve("docs/operations.md"))))
                .containsAll(exported.stream()
                        .map(name -> name.replaceFirst("_(count|sum|max)$", ""))
                        .toList());
    }

    private static List<String> findMatches(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(MatchResult::group).collect(Collectors.toCollection(ArrayList::new));
    }

    private static List<JsonNode> getRuns(String table, String type) {
        return receiver.getEvents().stream()
                .filter(event -> event.at("/job/name").asText().equals(table)
                        && event.path("eventType").asText().equals(type))
                .toList();
    }

    private static JsonNode awaitRun(String table, String type) {
        Await.until(
                table + " had a run that ended in " + type,
                () -> !getRuns(table, type).isEmpty());
        return getRuns(table, type).get(0);
    }
}
