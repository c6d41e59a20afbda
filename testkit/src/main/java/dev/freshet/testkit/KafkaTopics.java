package dev.freshet.testkit;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;

/** A user's Kafka clients, for a broker that the test started. */
public final class KafkaTopics implements AutoCloseable {
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(100);

    private final Map<String, Object> config;
    private final Admin admin;
    private final KafkaProducer<byte[], byte[]> producer;

    public KafkaTopics(String bootstrapServers) {
        this(Map.of("bootstrap.servers", bootstrapServers));
    }

    public KafkaTopics(Map<String, Object> config) {
        this.config = config;
        this.admin = Admin.create(config);
        this.producer = createProducer(Map.of("linger.ms", 0, "batch.size", 1 << 18));
    }

    public KafkaProducer<byte[], byte[]> createProducer(Map<String, Object> extraConfig) {
        Map<String, Object> merged = new HashMap<>(config);
        merged.putAll(extraConfig);
        return new KafkaProducer<>(merged, new ByteArraySerializer(), new ByteArraySerializer());
    }

    public void createTopic(String topic, int partitionCount, Map<String, String> topicConfig) {
        Unchecked.call(() -> admin.createTopics(
                        List.of(new NewTopic(topic, partitionCount, (short) 1).configs(topicConfig)))
                .all()
                .get());
        waitForPartitions(topic, partitionCount);
    }

    public void deleteTopic(String topic) {
        Unchecked.call(() -> admin.deleteTopics(List.of(topic)).all().get());
        Await.until(
                "the topic was deleted", () -> !admin.listTopics().names().get().contains(topic));
    }

    public void addPartitions(String topic, int totalCount) {
        Unchecked.call(() -> admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(totalCount)))
                .all()
                .get());
        waitForPartitions(topic, totalCount);
    }

    /** Does what retention does. */
    public void deleteRecordsBefore(String topic, int partition, long offset) {
        Unchecked.call(() -> admin.deleteRecords(
                        Map.of(new TopicPartition(topic, partition), RecordsToDelete.beforeOffset(offset)))
                .all()
                .get());
    }

    public static ProducerRecord<byte[], byte[]> createRecord(
            String topic, int partition, @Nullable String key, @Nullable String value) {
        return new ProducerRecord<>(
                topic,
                partition,
                key == null ? null : key.getBytes(StandardCharsets.UTF_8),
                value == null ? null : value.getBytes(StandardCharsets.UTF_8));
    }

    /** Sends records without keys, and waits for their acknowledgement. */
    public void sendValues(String topic, int partition, String... values) {
        sendRecords(Stream.of(values).map(value -> createRecord(topic, partition, null, value)));
    }

    public void sendRecords(Stream<ProducerRecord<byte[], byte[]>> records) {
        records.map(producer::send).toList().forEach(result -> Unchecked.call(() -> result.get()));
    }

    /** Reads every committed value of the topic, partition by partition. */
    public List<String> readValues(String topic) {
        Map<String, Object> merged = new HashMap<>(config);
        merged.putAll(
                Map.of("isolation.level", "read_committed", "auto.offset.reset", "earliest", "fetch.max.wait.ms", 20));
        List<String> values = new ArrayList<>();
        try (KafkaConsumer<String, String> consumer =
                new KafkaConsumer<>(merged, new StringDeserializer(), new StringDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(partition -> new TopicPartition(topic, partition.partition()))
                    .toList();
            consumer.endOffsets(partitions).forEach((partition, endOffset) -> {
                consumer.assign(List.of(partition));
                while (consumer.position(partition) < endOffset) {
                    consumer.poll(POLL_TIMEOUT).forEach(record -> values.add(record.value()));
                }
            });
        }
        return values;
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
        admin.close(Duration.ZERO);
    }

    private void waitForPartitions(String topic, int partitionCount) {
        Await.until(
                "the topic has its partitions",
                () -> admin.listTopics().names().get().contains(topic)
                        && Objects.requireNonNull(admin.describeTopics(List.of(topic))
                                                .allTopicNames()
                                                .get()
                                                .get(topic))
                                        .partitions()
                                        .size()
                                == partitionCount);
    }
}
