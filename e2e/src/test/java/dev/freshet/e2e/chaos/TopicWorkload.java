package dev.freshet.e2e.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testkit.Await;
import dev.freshet.testkit.Cluster;
import dev.freshet.testkit.KafkaTopics;
import java.util.Map;
import java.util.stream.LongStream;

/** A topic feed of four partitions with a sink, on the broker that the faults hit, and the expected totals. Not thread-safe. */
final class TopicWorkload {
    static final String TABLE = "clicks";
    static final String DEFINITION =
            "{topic: clicks, format: json, columns: {v: bigint}, sinks: {copy: {topic: clicks-copy}}}";

    private static final int PARTITION_COUNT = 4;
    private static final int RECORDS_PER_BATCH = 200;

    private final Cluster cluster;
    private long recordCount;

    TopicWorkload(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Creates the topics, at the start or after the broker was wiped. No record is lost, because all had been loaded. */
    void createTopics() {
        try (KafkaTopics kafka = new KafkaTopics(cluster.getKafkaAddress())) {
            kafka.createTopic("clicks", PARTITION_COUNT, Map.of());
            kafka.createTopic("clicks-copy", 1, Map.of());
        }
    }

    void skipRecreatedTopic() {
        Await.untilAsserted(
                ChaosIT.TIMEOUT,
                () -> cluster.api().post("/v1/feeds/" + TABLE + "/skip", "{}").requireSuccess());
    }

    /** Sends the next integers. The broker must be running. */
    void sendRecords() {
        try (KafkaTopics kafka = new KafkaTopics(cluster.getKafkaAddress())) {
            kafka.sendRecords(LongStream.range(recordCount, recordCount + RECORDS_PER_BATCH)
                    .mapToObj(value -> KafkaTopics.createRecord(
                            "clicks", (int) (value % PARTITION_COUNT), null, "{\"v\": " + value + "}")));
        }
        recordCount += RECORDS_PER_BATCH;
    }

    /** Asserts that the table, which must be synced, and then its sink have each integer exactly once. */
    void assertExactlyOnce() {
        assertThat(cluster.queryRow("SELECT count(*), count(DISTINCT v) FROM clicks"))
                .containsExactly(recordCount, recordCount);
        try (KafkaTopics kafka = new KafkaTopics(cluster.getKafkaAddress())) {
            Await.untilAsserted(
                    ChaosIT.TIMEOUT,
                    () -> assertThat(kafka.readValues("clicks-copy").stream()
                                    .map(row -> row.replaceAll(",\"_version.*", ""))
                                    .toList())
                            .hasSize((int) recordCount)
                            .doesNotHaveDuplicates()
                            .allMatch(row -> row.endsWith("\"insert\"")));
        }
    }
}
