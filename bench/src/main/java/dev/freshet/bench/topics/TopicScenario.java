package dev.freshet.bench.topics;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.bench.soak.HeapHistogram;
import dev.freshet.testkit.KafkaTopics;
import dev.freshet.testkit.Server;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A topic beside the same JSON in files, updates by primary key beside appends, and the footprint of small commits. */
public final class TopicScenario implements Scenario {
    private static final Instant START = Instant.parse("2025-01-01T00:00:00Z");
    private static final int ROWS_PER_FILE = 50_000;
    private static final int PARTITION_COUNT = 4;
    private static final int CHANGED_ROW_COUNT = 1_000;
    private static final int SAMPLE_COUNT = 15;
    private static final String COLUMNS =
            "format: json, settle: 0s, time: t, columns: {t: timestamp, id: bigint, router: text, octets: bigint}";

    @Override
    public String getName() {
        return "topics";
    }

    @Override
    public String getDescription() {
        return "A topic beside files, keyed updates beside appends, and small commits (rows=2000000 keys=10000000 seconds=3600; 0 skips a part)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        try (Server server = new Server().start();
                KafkaTopics kafka = new KafkaTopics(server.getKafkaAddress())) {
            measureLoading(server, kafka, (int) options.getLong("rows", 2_000_000), report);
            measureUpdates(server, (int) options.getLong("keys", 10_000_000), report);
            measureSmallCommits(server, kafka, Duration.ofSeconds(options.getLong("seconds", 3_600)), report);
        }
    }

    private static void measureLoading(Server server, KafkaTopics kafka, int rowCount, BenchReport report)
            throws Exception {
        if (rowCount == 0) {
            return;
        }
        kafka.createTopic("polls", PARTITION_COUNT, Map.of());
        for (int first = 0; first < rowCount; first += ROWS_PER_FILE) {
            List<String> rows = IntStream.range(first, Math.min(rowCount, first + ROWS_PER_FILE))
                    .mapToObj(id -> formatRow(id, 1))
                    .toList();
            server.land("polls/" + first + ".json", String.join("\n", rows));
            kafka.sendValues("polls", first / ROWS_PER_FILE % PARTITION_COUNT, rows.toArray(String[]::new));
        }
        Samples fileTimes = new Samples();
        Samples topicTimes = new Samples();
        for (int round = 0; round < 4; round++) {
            double fileTime = measureBackfill(server, "from_files", "files: 'polls/*.json'", rowCount);
            double topicTime = measureBackfill(server, "from_topic", "topic: polls", rowCount);
            if (round > 0) {
                fileTimes.add(fileTime);
                topicTimes.add(topicTime);
            }
        }
        report.printFigure("backfill from files", fileTimes, "ms");
        report.printFigure("backfill from a topic", topicTimes, "ms");
        report.printWithMinimum(
                "the topic's pace against the files'", fileTimes.getMedian() / topicTimes.getMedian(), 0.8, "x");

        defineChain(server, "live_files", "files: 'live/*.json'");
        defineChain(server, "live_topic", "topic: live");
        server.sync();
        Samples fileLatency = new Samples();
        Samples topicLatency = new Samples();
        for (int index = 0; index < 4 * SAMPLE_COUNT; index++) {
            String row = formatRow(index, 1);
            String path = "live/" + index + ".json";
            fileLatency.add(measureLatency(server, "live_files_3", () -> server.land(path, row + "\n")));
            topicLatency.add(measureLatency(server, "live_topic_3", () -> kafka.sendValues("live", 0, row)));
        }
        report.printFigure("a file to the third level", fileLatency, "ms");
        report.printFigure("a record to the third level", topicLatency, "ms");
        report.printWithMaximum(
                "the record against the file", topicLatency.getMedian() / fileLatency.getMedian(), 1, "x");
    }

    private static double measureBackfill(Server server, String table, String origin, int rowCount) throws Exception {
        double time = Samples.measureMillis(() -> {
            server.api()
                    .put("/v1/definitions", Map.of("tables", Map.of(table, "{" + origin + ", " + COLUMNS + "}")))
                    .requireSuccess();
            server.sync();
        });
        requireValue(server, "SELECT count(DISTINCT id) * (count(*) = " + rowCount + ")::INT FROM " + table, rowCount);
        server.api().delete("/v1/tables/" + table + "?force=true").requireSuccess();
        return time;
    }

    private static void defineChain(Server server, String table, String origin) {
        server.define(table, "{" + origin + ", " + COLUMNS + "}");
        server.define(
                table + "_2",
                "time: t\nsql: SELECT date_trunc('minute', t) AS t, router, sum(octets) AS octets FROM " + table
                        + " GROUP BY ALL");
        server.define(
                table + "_3",
                "time: t\nsql: SELECT date_trunc('hour', t) AS t, sum(octets) AS octets FROM " + table
                        + "_2 GROUP BY ALL");
    }

    private static double measureLatency(Server server, String table, Runnable delivery) throws Exception {
        server.sync();
        String path = "/v1/tables/" + table + "/history?wait=1m&after="
                + server.getTableStatus(table).path("version");
        return Samples.measureMillis(() -> {
            delivery.run();
            server.api().get(path).requireSuccess();
        });
    }

    private static void measureUpdates(Server server, int keyCount, BenchReport report) throws Exception {
        if (keyCount == 0) {
            return;
        }
        for (int first = 0; first < keyCount; first += 10 * ROWS_PER_FILE) {
            server.land(
                    "keyed/" + first + ".json",
                    formatRows(IntStream.range(first, Math.min(keyCount, first + 10 * ROWS_PER_FILE)), 1));
        }
        server.define("keyed", "{files: 'keyed/*.json', primary_key: [id], " + COLUMNS + "}");
        server.api().post("/v1/sync?timeout=30m", "").requireSuccess();
        Random random = new Random(1);
        Samples appends = new Samples();
        Samples updates = new Samples();
        for (int index = 0; index < SAMPLE_COUNT; index++) {
            int firstNewKey = keyCount + index * CHANGED_ROW_COUNT;
            appends.add(measureFile(
                    server,
                    "keyed/append" + index + ".json",
                    formatRows(IntStream.range(firstNewKey, firstNewKey + CHANGED_ROW_COUNT), 1)));
            updates.add(measureFile(
                    server,
                    "keyed/update" + index + ".json",
                    formatRows(random.ints(CHANGED_ROW_COUNT, 0, keyCount), index + 2)));
        }
        requireValue(server, "SELECT count(*) FROM keyed", keyCount + (long) SAMPLE_COUNT * CHANGED_ROW_COUNT);
        report.printFigure("1,000 new keys", appends, "ms");
        report.printFigure("1,000 scattered updates", updates, "ms");
        report.printWithMaximum("updates against new keys", updates.getMedian() / appends.getMedian(), 4, "x");
    }

    private static double measureFile(Server server, String path, String content) throws Exception {
        return Samples.measureMillis(() -> {
            server.land(path, content);
            server.sync();
        });
    }

    private static void measureSmallCommits(Server server, KafkaTopics kafka, Duration duration, BenchReport report)
            throws Exception {
        if (duration.isZero()) {
            return;
        }
        server.define("trickle", "{topic: trickle, " + COLUMNS + "}").sync();
        int rowCount = 0;
        for (int quarter = 1; quarter <= 4; quarter++) {
            long maxObjectCount = 0;
            for (long deadline = System.nanoTime() + duration.toNanos() / 4;
                    System.nanoTime() < deadline;
                    Thread.sleep(100)) {
                kafka.sendValues("trickle", 0, formatRow(rowCount++, 1));
                maxObjectCount = Math.max(
                        maxObjectCount,
                        server.getTableStatus("trickle").path("objects").asLong());
            }
            report.printLine(
                    "small commits, quarter " + quarter,
                    "version " + server.getTableStatus("trickle").path("version") + ", at most " + maxObjectCount
                            + " objects, "
                            + (HeapHistogram.of(server.process().pid()).getTotalBytes() >> 20) + " MB of live heap");
        }
        server.sync();
        requireValue(server, "SELECT count(*) FROM trickle", rowCount);
    }

    private static String formatRows(IntStream ids, int octets) {
        return ids.mapToObj(id -> formatRow(id, octets)).collect(Collectors.joining("\n", "", "\n"));
    }

    private static String formatRow(int id, int octets) {
        return "{\"t\":\"" + START.plusMillis(id * 100L) + "\",\"id\":" + id + ",\"router\":\"router-" + id % 500
                + "\",\"octets\":" + (id * 7919L % 1_000_003 + octets) + "}";
    }

    private static void requireValue(Server server, String sql, long expected) {
        Object actual = server.queryRow(sql).get(0);
        if (!actual.equals(expected)) {
            throw new IllegalStateException(sql + " returned " + actual + "; expected " + expected + ".");
        }
    }
}
