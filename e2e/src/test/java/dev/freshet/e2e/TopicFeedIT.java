package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.sun.net.httpserver.HttpServer;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.KafkaTopics;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Kafka topics as feeds, on a real broker. Each test has its own tables and topics. */
class TopicFeedIT {
    private static final String AVRO_SCHEMA = """
        {"type": "record", "name": "Price", "fields": [{"name": "item", "type": "string"},
         {"name": "day", "type": {"type": "int", "logicalType": "date"}}]}""";

    private static final AtomicBoolean IS_REGISTRY_UP = new AtomicBoolean(true);
    private static HttpServer registry;
    private static Server server;
    private static KafkaTopics kafka;

    @BeforeAll
    static void start() throws IOException {
        registry = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        registry.createContext("/schemas/ids/", exchange -> {
            try (exchange) {
                boolean isKnown = exchange.getRequestURI().getPath().endsWith("/7");
                byte[] body = (isKnown
                                ? JsonNodeFactory.instance
                                        .objectNode()
                                        .put("schema", AVRO_SCHEMA)
                                        .toString()
                                : "{\"error_code\": 40403}")
                        .getBytes(StandardCharsets.UTF_8);
                exchange.sendResponseHeaders(!IS_REGISTRY_UP.get() ? 503 : isKnown ? 200 : 404, body.length);
                exchange.getResponseBody().write(body);
            }
        });
        registry.start();
        server = new Server()
                .withEnvironment(Map.of(
                        "FRESHET_CLUSTERS_DEFAULT_REGISTRY_URL",
                        "http://127.0.0.1:" + registry.getAddress().getPort()))
                .start();
        kafka = new KafkaTopics(server.getKafkaAddress());
    }

    @AfterAll
    static void stop() {
        kafka.close();
        server.close();
        registry.stop(0);
    }

    @Test
    void readsJsonCsvAndLinesWithMetadataAndRejects() {
        server.define(
                "clicks",
                "{topic: clicks, format: json, columns: {v: int, k: {type: text, metadata: key}, o: {type: bigint, metadata: offset}, h: {type: text, metadata: header.trace}}}");
        server.define("pairs", "{topic: pairs, format: csv, columns: {a: text, b: int}}");
        server.define(
                "lines",
                "{topic: lines, format: lines, pattern: '(?<level>\\w+): (?<n>\\d+)', columns: {level: text, n: int}}");
        server.sync();
        ProducerRecord<byte[], byte[]> first = KafkaTopics.createRecord("clicks", 0, "a", "{\n\"v\": 1}");
        first.headers().add("trace", "t1".getBytes(StandardCharsets.UTF_8));
        kafka.sendRecords(Stream.of(first, KafkaTopics.createRecord("clicks", 0, "tombstone", null)));
        kafka.sendValues("clicks", 0, "not json", "{\"v\": 3.7}", "{\"v\": 2}");
        kafka.sendValues("pairs", 0, "\"x,y\",1", "z,many");
        kafka.sendValues("lines", 0, "WARN: 5", "???");
        server.sync();

        assertThat(server.queryRows("FROM clicks ORDER BY o"))
                .containsExactly(List.of(1L, "a", 0L, "t1"), Arrays.asList(2L, null, 4L, null));
        assertThat(server.queryRows("FROM pairs")).containsExactly(List.of("x,y", 1L));
        assertThat(server.queryRows("FROM lines")).containsExactly(List.of("WARN", 5L));
        assertThat(
                        server.queryRows(
                                "SELECT path, line FROM system.rejects WHERE table_name IN ('clicks', 'pairs', 'lines') ORDER BY ALL"))
                .containsExactly(
                        List.of("clicks/0", 2L),
                        List.of("clicks/0", 3L),
                        List.of("lines/0", 1L),
                        List.of("pairs/0", 1L));
    }

    @Test
    void skipsAbortedTransactionsAndPassesTrailingMarker() {
        defineNumbers("orders", "");
        try (KafkaProducer<byte[], byte[]> producer = kafka.createProducer(Map.of("transactional.id", "orders"))) {
            producer.initTransactions();
            for (int value = 1; value <= 4; value++) {
                producer.beginTransaction();
                var unused = producer.send(KafkaTopics.createRecord("orders", 0, null, "{\"v\": " + value + "}"));
                producer.flush();
                syncTable("orders");
                assertThat(readValues("orders")).doesNotContain((long) value);
                if (value % 2 == 1) {
                    producer.commitTransaction();
                } else {
                    producer.abortTransaction();
                }
            }
        }
        Await.until(
                "the last marker was passed",
                () -> server.getTableStatus("orders")
                                .at("/topic/partitions/0/nextOffset")
                                .asLong()
                        == 8);
        assertThat(readValues("orders")).containsExactly(1L, 3L);
    }

    @Test
    void startsAtLatestButReadsAddedPartitionFromItsBeginning() {
        kafka.createTopic("growing", 1, Map.of());
        try (KafkaTopics earlier = new KafkaTopics(server.getKafkaAddress())) {
            earlier.sendValues("growing", 0, "{\"v\": 1}");
        }
        defineNumbers("growing", "start: latest");
        kafka.addPartitions("growing", 2);
        kafka.sendValues("growing", 1, "{\"v\": 2}");
        kafka.sendValues("growing", 0, "{\"v\": 3}");
        syncTable("growing");

        assertThat(readValues("growing")).containsExactly(2L, 3L);
    }

    @Test
    void loadsLargeBatchWithRejectsInSeveralSlices() {
        kafka.createTopic("bulk", 2, Map.of());
        kafka.sendRecords(IntStream.range(0, 50_000)
                .mapToObj(value -> KafkaTopics.createRecord(
                        "bulk",
                        value % 2,
                        null,
                        value % 10_000 == 0
                                ? "{"
                                : value % 10_000 == 1 ? "{\"v\": \"x\"}" : "{\"v\": " + value + "}")));
        defineNumbers("bulk", "");

        assertThat(server.queryRow("SELECT count(*), count(DISTINCT v) FROM bulk"))
                .containsExactly(49_990L, 49_990L);
        assertThat(
                        server.queryRow(
                                "SELECT count(DISTINCT (path, line)), sum(line % 5000)::BIGINT FROM system.rejects WHERE table_name = 'bulk'"))
                .containsExactly(10L, 0L);
    }

    @Test
    void startsAtTimestamp() {
        kafka.createTopic("timed", 2, Map.of("retention.ms", "-1"));
        kafka.sendRecords(Stream.of(2023, 2025)
                .map(year -> new ProducerRecord<>(
                        "timed",
                        0,
                        Instant.parse(year + "-01-01T00:00:00Z").toEpochMilli(),
                        null,
                        ("{\"v\": " + year + "}").getBytes(StandardCharsets.UTF_8))));
        defineNumbers("timed", "start: 2024-01-01T00:00:00Z");

        assertThat(readValues("timed")).containsExactly(2025L);
    }

    @Test
    void failsWhenRetentionPassesOffsetUntilSkipped() {
        defineNumbers("expired", "");
        server.api().post("/v1/tables/expired/pause", "").requireSuccess();
        syncTable("expired");
        kafka.sendValues("expired", 0, "{\"v\": 1}", "{\"v\": 2}", "{\"v\": 3}");
        assertThat(server.api().post("/v1/sync?tables=expired", "").text()).contains("paused");
        assertThat(server.getTableStatus("expired").at("/topic/lag").asLong()).isEqualTo(3);
        kafka.deleteRecordsBefore("expired", 0, 2);
        server.api().post("/v1/tables/expired/resume", "").requireSuccess();

        assertThat(server.api().post("/v1/sync?tables=expired", "").text())
                .contains("offsets 0 to 1 of partition 0", "freshet skip expired");
        assertThat(server.getTableStatus("expired").path("state").asText()).isEqualTo("failing");
        assertThat(readValues("expired")).isEmpty();

        server.api().post("/v1/feeds/expired/skip", "").requireSuccess();
        syncTable("expired");
        assertThat(readValues("expired")).containsExactly(3L);
        assertThat(server.getTableStatus("expired").path("state").asText()).isEqualTo("current");
    }

    @Test
    void failsWhenTopicIsRecreatedUntilSkipped() {
        defineNumbers("recreated", "");
        kafka.sendValues("recreated", 0, "{\"v\": 1}");
        syncTable("recreated");
        kafka.deleteTopic("recreated");
        kafka.createTopic("recreated", 1, Map.of());
        try (KafkaTopics later = new KafkaTopics(server.getKafkaAddress())) {
            later.sendValues("recreated", 0, "{\"v\": 2}", "{\"v\": 3}");
        }

        assertThat(server.api().post("/v1/sync?tables=recreated", "").text())
                .contains("recreated", "partition 0 from offset 1");
        assertThat(readValues("recreated")).containsExactly(1L);

        server.api().post("/v1/feeds/recreated/skip", "").requireSuccess();
        server.api().post("/v1/tables/recreated/rebuild", "").requireSuccess();
        syncTable("recreated");
        assertThat(readValues("recreated")).containsExactly(1L, 2L, 3L);
    }

    @Test
    void rereadsRetainedRecordsAfterEditAndKeepsRowsOfDeletedRecords() {
        defineNumbers("edited", "");
        kafka.sendValues("edited", 0, "{\"v\": 1, \"w\": 10}", "{\"v\": 2, \"w\": 20}", "{\"v\": 3, \"w\": 30}", "bad");
        syncTable("edited");
        kafka.deleteRecordsBefore("edited", 0, 1);
        server.define("edited", "{topic: edited, format: json, columns: {v: int, w: int}}");
        syncTable("edited");

        assertThat(server.queryRows("FROM edited ORDER BY v"))
                .containsExactly(Arrays.asList(1L, null), List.of(2L, 20L), List.of(3L, 30L));
        assertThat(server.queryRow("SELECT count(*) FROM system.rejects WHERE table_name = 'edited'"))
                .containsExactly(1L);
    }

    @Test
    void loadsCompactedTopicWithOffsetGaps() {
        kafka.createTopic(
                "compacted",
                1,
                Map.of("cleanup.policy", "compact", "segment.ms", "1", "min.cleanable.dirty.ratio", "0"));
        kafka.sendRecords(IntStream.range(0, 100)
                .mapToObj(
                        value -> KafkaTopics.createRecord("compacted", 0, "k" + value % 2, "{\"v\": " + value + "}")));
        Await.until("the topic was compacted", () -> {
            kafka.sendRecords(Stream.of(KafkaTopics.createRecord("compacted", 0, "k0", null)));
            return !kafka.readValues("compacted").contains("{\"v\": 1}");
        });
        server.define(
                "compacted",
                "{topic: compacted, format: json, primary_key: [k], columns: {k: {type: text, metadata: key}, v: int}}");
        syncTable("compacted");

        assertThat(server.queryRows("FROM compacted")).containsExactly(List.of("k1", 99L));
    }

    @Test
    void holdsSafeEdgeAtSlowestActivePartition() {
        kafka.createTopic("edged", 3, Map.of());
        kafka.sendValues("edged", 0, "{\"t\": \"2025-01-01T12:00:00Z\"}");
        kafka.sendValues("edged", 1, "{\"t\": \"2025-01-01T10:00:00Z\"}");
        server.define("edged", "{topic: edged, format: json, time: t, lateness: 10m, columns: {t: timestamp}}");
        syncTable("edged");
        assertThat(server.getTableStatus("edged").path("safeEdge").asText()).isEqualTo("2025-01-01T09:50:00Z");

        kafka.sendValues("edged", 1, "{\"t\": \"2025-01-01T13:00:00Z\"}");
        syncTable("edged");
        assertThat(server.getTableStatus("edged").path("safeEdge").asText()).isEqualTo("2025-01-01T11:50:00Z");
    }

    @Test
    void retriesAvroDuringRegistryOutageAndRejectsUnknownSchema() {
        server.define("prices", "{topic: prices, format: avro, columns: {item: text, day: date}}");
        syncTable("prices");
        IS_REGISTRY_UP.set(false);
        kafka.sendRecords(Stream.of(new byte[] {0, 0, 0, 0, 7, 2, 'a', 4}, new byte[] {0, 0, 0, 0, 8, 2}, new byte[] {
                    0, 0, 0, 0, 7, 100
                })
                .map(value -> new ProducerRecord<>("prices", value)));
        Await.until(
                "the alert was raised",
                () -> !server.queryRows(
                                "FROM system.alerts WHERE table_name = 'prices' AND kind = 'feed_failing' AND message LIKE '%schema registry%'")
                        .isEmpty());

        IS_REGISTRY_UP.set(true);
        Await.until(
                "the table recovered",
                () -> server.getTableStatus("prices").path("state").asText().equals("current"));
        assertThat(server.queryRows("FROM prices")).containsExactly(List.of("a", "1970-01-03"));
        assertThat(server.queryRows("SELECT line FROM system.rejects WHERE table_name = 'prices' ORDER BY 1"))
                .containsExactly(List.of(1L), List.of(2L));
    }

    @Test
    void appliesDebeziumTruncateAcrossPartitions() {
        kafka.createTopic("db.items", 2, Map.of());
        server.define(
                "items", "{topic: db.items, format: json, envelope: debezium, primary_key: [id], columns: {id: int}}");
        kafka.sendValues("db.items", 0, "{\"op\": \"r\", \"ts_ms\": 1000, \"after\": {\"id\": 1}}");
        syncTable("items");
        kafka.sendValues(
                "db.items",
                0,
                "{\"op\": \"c\", \"ts_ms\": 3000, \"after\": {\"id\": 2}}",
                "{\"op\": \"t\", \"ts_ms\": 3000}",
                "{\"op\": \"c\", \"ts_ms\": 3000, \"after\": {\"id\": 3}}");
        syncTable("items");
        kafka.sendValues(
                "db.items",
                1,
                "{\"op\": \"c\", \"ts_ms\": 2000, \"after\": {\"id\": 4}}",
                "{\"op\": \"c\", \"ts_ms\": 4000, \"after\": {\"id\": 5}}");
        syncTable("items");

        assertThat(server.queryRows("FROM items ORDER BY 1")).containsExactly(List.of(3L), List.of(5L));
    }

    @Test
    void carriesUnchangedColumnAcrossKeyChange() {
        server.define(
                "notes",
                "{topic: db.notes, format: json, envelope: debezium, primary_key: [id], columns: {id: int, body: {type: text, required: true}}}");
        syncTable("notes");
        kafka.sendValues("db.notes", 0, "{\"op\": \"c\", \"after\": {\"id\": 1, \"body\": \"long\"}}");
        syncTable("notes");
        kafka.sendRecords(IntStream.of(1, 2).boxed().flatMap(oldId -> {
            String oldKey = "{\"id\": " + oldId + "}";
            ProducerRecord<byte[], byte[]> create = KafkaTopics.createRecord(
                    "db.notes",
                    0,
                    null,
                    "{\"op\": \"c\", \"after\": {\"id\": " + (oldId + 1)
                            + ", \"body\": \"__debezium_unavailable_value\"}}");
            create.headers().add("__debezium.oldkey", oldKey.getBytes(StandardCharsets.UTF_8));
            return Stream.of(
                    KafkaTopics.createRecord("db.notes", 0, oldKey, "{\"op\": \"d\"}"),
                    KafkaTopics.createRecord("db.notes", 0, oldKey, null),
                    create);
        }));
        syncTable("notes");

        assertThat(server.queryRows("FROM notes")).containsExactly(List.of(3L, "long"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "topic: freshet.jobs | is internal",
                "topic: __consumer_offsets | is internal",
                "topic: t, cluster: nowhere | is not registered",
                "topic: t, format: parquet | json, csv, lines or avro",
                "topic: t, on_change: append | is for files",
                "topic: t, format: json, envelope: debezium | needs `primary_key`",
                "topic: t, start: soon | earliest, latest or a timestamp"
            })
    void rejectsInvalidDefinition(String keys, String expectedMessage) {
        assertThat(server.api()
                        .put(
                                "/v1/definitions",
                                Map.of("tables", Map.of("invalid", "{columns: {v: int}, " + keys + "}")))
                        .text())
                .contains("invalid_definition", expectedMessage);
    }

    private static void defineNumbers(String name, String extraYaml) {
        server.define(name, "topic: " + name + "\nformat: json\ncolumns: {v: int}\n" + extraYaml);
        syncTable(name);
    }

    private static void syncTable(String name) {
        server.api().post("/v1/sync?tables=" + name, "").requireSuccess();
    }

    private static List<Object> readValues(String table) {
        return server.queryRows("SELECT v FROM " + table + " ORDER BY 1").stream()
                .map(row -> row.get(0))
                .toList();
    }
}
