package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Joiner;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.KafkaTopics;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Primary keys on files, the changes endpoint, and sinks. */
class ChangedRowsIT {
    private static final String ORDER_HEADER = "id,revision,t,status\n";

    @TempDir
    static Path exportRoot;

    private static Server server;
    private static KafkaTopics kafka;

    @BeforeAll
    static void start() {
        server = new Server()
                .withEnvironment(Map.of("FRESHET_EXPORT_ROOT", exportRoot.toString()))
                .start();
        kafka = new KafkaTopics(server.getKafkaAddress());
    }

    @AfterAll
    static void stop() {
        kafka.close();
        server.close();
    }

    @Test
    void keepsNewestRowOfEachKeyInArrivalOrder() {
        server.define(
                "stock",
                "{files: 'stock/*.csv', settle: 0s, primary_key: [id], where: n > 0, columns: {id: int, n: int}}");
        landAndSync("stock/z.csv", "id,n\n1,1\n1,2\n2,5\n,9\n3,7\n");
        landAndSync("stock/a.csv", "id,n\n2,6\n3,0\n");
        assertThat(server.queryRows("FROM stock ORDER BY id")).containsExactly(List.of(1L, 2L), List.of(2L, 6L));
        assertThat(server.queryRows("SELECT path, line FROM system.rejects WHERE table_name = 'stock'"))
                .containsExactly(List.of("stock/z.csv", 5L));

        server.api().post("/v1/tables/stock/rebuild", "").requireSuccess();
        server.sync();
        assertThat(server.queryRows("FROM stock ORDER BY id")).containsExactly(List.of(1L, 2L), List.of(2L, 6L));

        server.api().delete("/v1/tables/stock?force=true").requireSuccess();
        assertThat(server.queryRows("FROM system.tables WHERE name LIKE 'stock%'"))
                .isEmpty();
    }

    @Test
    void changesAndSinksReproduceTableThroughCorrectionsRebuildAndCrashes() throws IOException {
        server.define("orders", """
        files: orders/*.csv
        settle: 0s
        time: t
        primary_key: [id]
        sequence_by: revision
        delete_when: status = 'deleted'
        columns: {id: int, revision: int, t: timestamp, status: text}
        sinks:
          changes: {topic: order-changes}
          daily: {files: "orders/{year}/{month}/{day}.csv"}""");
        Random random = new Random(19);
        Map<Integer, List<List<Object>>> rowsByFile = new HashMap<>();
        Multiset<List<Object>> replica = HashMultiset.create();
        long version = 0;
        for (int round = 0; round < 9; round++) {
            int file = random.nextInt(5);
            long firstRevision = random.nextInt(1000) * 1000L + round * 20L;
            rowsByFile.put(
                    file,
                    LongStream.range(0, 10)
                            .mapToObj(index -> List.<Object>of(
                                    random.nextLong(12),
                                    firstRevision + index,
                                    "2025-01-0" + (1 + random.nextInt(9)) + "T10:00:00Z",
                                    List.of("new", "paid", "deleted").get(random.nextInt(3))))
                            .toList());
            landAndSync(
                    "orders/" + file + ".csv",
                    rowsByFile.get(file).stream()
                            .map(row -> Joiner.on(',').join(row) + "\n")
                            .collect(Collectors.joining("", ORDER_HEADER, "")));
            if (round == 3) {
                server.start();
            }
            if (round == 5) {
                server.api().post("/v1/tables/orders/rebuild", "").requireSuccess();
                server.sync();
            }
            if (round % 3 != 1) {
                JsonNode response = server.api()
                        .get("/v1/tables/orders/changes?after=" + version)
                        .requireSuccess()
                        .json();
                response.path("rows")
                        .forEach(row ->
                                applyChange(replica, row.get(0), row.get(1), row.get(2), row.get(3), row.get(4)));
                version = response.at("/versions/orders").asLong();
                assertThat(replica).containsExactlyInAnyOrderElementsOf(computeExpectedRows(rowsByFile));
            }
        }
        List<List<Object>> expectedRows = computeExpectedRows(rowsByFile);
        assertThat(server.queryRows("FROM orders")).containsExactlyInAnyOrderElementsOf(expectedRows);
        Await.untilAsserted(Duration.ofSeconds(30), () -> {
            Multiset<List<Object>> published = HashMultiset.create();
            for (String value : kafka.readValues("order-changes")) {
                JsonNode row = new ObjectMapper().readTree(value);
                applyChange(
                        published,
                        row.get("id"),
                        row.get("revision"),
                        row.get("t"),
                        row.get("status"),
                        row.get("_change"));
            }
            assertThat(published).containsExactlyInAnyOrderElementsOf(expectedRows);
            assertThat(readExportedLines("orders"))
                    .containsExactlyInAnyOrderElementsOf(expectedRows.stream()
                            .map(row -> row.get(2).toString().substring(0, 10).replace('-', '/') + ".csv "
                                    + Joiner.on(',').join(row).replace('T', ' ').replace("Z", ""))
                            .toList());
        });
    }

    @Test
    void alertsDuringSinkOutageWithoutBlockingUpdates() throws IOException {
        Files.writeString(exportRoot.resolve("blocked"), "A file is in place of the directory.");
        server.define(
                "notes",
                "{files: 'notes/*.csv', settle: 0s, columns: {note: text}, sinks: {all: {files: blocked/notes.parquet}}}");
        landAndSync("notes/a.csv", "note\nhello\n");
        String alertSql = "SELECT state FROM system.alerts WHERE kind = 'sink_failing' AND table_name = 'notes'";
        Await.until("the alert was raised", () -> server.queryRows(alertSql).equals(List.of(List.of("raised"))));

        Files.delete(exportRoot.resolve("blocked"));
        Await.until("the alert was cleared", () -> server.queryRows(alertSql).equals(List.of(List.of("cleared"))));
        assertThat(exportRoot.resolve("blocked/notes.parquet")).isNotEmptyFile();
    }

    @Test
    void reportsExpiredRowsAsDeletesAndRejectsUnknownVersion() {
        server.define("recent", "{files: 'recent/*.csv', settle: 0s, time: t, keep: 1d, columns: {t: timestamp}}");
        landAndSync("recent/a.csv", "t\n2025-01-01 10:00:00\n");
        String path = "/v1/tables/recent/changes?after="
                + server.getTableStatus("recent").path("version");
        landAndSync("recent/b.csv", "t\n2025-01-09 10:00:00\n");
        Await.until(
                "the old row expired",
                () -> server.queryRow("SELECT count(*) FROM recent").equals(List.of(1L)));

        assertThat(server.api()
                        .get(path)
                        .requireSuccess()
                        .json()
                        .path("rows")
                        .valueStream()
                        .map(row -> row.get(1).asText() + " " + row.get(0).asText()))
                .containsExactly("insert 2025-01-09T10:00:00Z", "delete 2025-01-01T10:00:00Z");
        assertThat(server.api().get("/v1/tables/recent/changes?after=999").text())
                .contains("has no version 999");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "primary_key: [nope] | not a declared column",
                "sequence_by: v | needs `primary_key`",
                "primary_key: [v], delete_when: nope > 1 | `delete_when`",
                "sinks: {s: {files: ../out.csv}} | relative path",
                "sinks: {s: {files: '{year}.csv'}} | needs `time`",
                "sinks: {s: {topic: freshet.jobs}} | is internal"
            })
    void rejectsInvalidDefinition(String keys, String expectedMessage) {
        assertThat(server.api()
                        .put(
                                "/v1/definitions",
                                Map.of("tables", Map.of("invalid", "{files: x.csv, columns: {v: int}, " + keys + "}")))
                        .text())
                .contains("invalid_definition", expectedMessage);
    }

    private static void landAndSync(String path, String content) {
        server.land(path, content);
        server.sync();
    }

    private static List<List<Object>> computeExpectedRows(Map<Integer, List<List<Object>>> rowsByFile) {
        return rowsByFile.values().stream()
                .flatMap(List::stream)
                .collect(Collectors.toMap(
                        row -> row.get(0),
                        row -> row,
                        (one, other) -> (Long) one.get(1) > (Long) other.get(1) ? one : other))
                .values()
                .stream()
                .filter(row -> !row.get(3).equals("deleted"))
                .toList();
    }

    private static void applyChange(
            Multiset<List<Object>> rows,
            JsonNode id,
            JsonNode revision,
            JsonNode time,
            JsonNode status,
            JsonNode change) {
        List<Object> row = List.of(id.asLong(), revision.asLong(), time.asText(), status.asText());
        assertThat(change.asText().equals("insert") ? rows.add(row) : rows.remove(row))
                .as("a delete of %s follows its insert", row)
                .isTrue();
    }

    /** Each data line, after the path of its file. */
    private static List<String> readExportedLines(String directory) throws IOException {
        List<String> lines = new ArrayList<>();
        try (Stream<Path> files = Files.walk(exportRoot.resolve(directory))) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".csv")).toList()) {
                Files.readAllLines(file).stream()
                        .skip(1)
                        .forEach(line -> lines.add(exportRoot.resolve(directory).relativize(file) + " " + line));
            }
        }
        return lines;
    }
}
