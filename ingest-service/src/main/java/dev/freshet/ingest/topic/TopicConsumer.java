package dev.freshet.ingest.topic;

import dev.freshet.model.topic.PartitionOffsets;
import dev.freshet.service.kafka.KafkaCluster;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A Kafka consumer that belongs to no group, and is positioned by a table's stored offsets. Only {@link #wakeUp} is thread-safe. */
final class TopicConsumer implements AutoCloseable {
    private static final int MAX_POLL_RECORDS = 10_000;
    private static final int MAX_PARTITION_FETCH_BYTES = 4 << 20;
    private static final int MAX_FETCH_BYTES = 16 << 20;

    private final String topic;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Map<TopicPartition, Long> positions = new HashMap<>();

    TopicConsumer(KafkaCluster cluster, String topic) {
        this.topic = topic;
        Map<String, Object> config = cluster.copyClientConfig();
        config.putIfAbsent(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, MAX_PARTITION_FETCH_BYTES);
        config.putIfAbsent(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, MAX_FETCH_BYTES);
        config.putIfAbsent(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, MAX_POLL_RECORDS);
        config.putIfAbsent(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
        config.remove(ConsumerConfig.GROUP_ID_CONFIG);
        config.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        config.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        this.consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** Reads exactly {@code partitions}, from their next offsets. It keeps prefetched records where it is at that offset already. */
    void seekTo(List<PartitionOffsets> partitions) {
        Map<TopicPartition, Long> targets = partitions.stream()
                .collect(Collectors.toMap(
                        partition -> new TopicPartition(topic, partition.partition()), PartitionOffsets::nextOffset));
        if (!targets.keySet().equals(positions.keySet())) {
            consumer.assign(targets.keySet());
            positions.clear();
        }
        targets.forEach((partition, offset) -> {
            if (!offset.equals(positions.put(partition, offset))) {
                consumer.seek(partition, offset);
            }
        });
    }

    /** Adds the next records to {@code batch}. It returns early after {@link #wakeUp}. */
    void pollInto(TopicBatch batch, Duration timeout) {
        ConsumerRecords<byte[], byte[]> records;
        try {
            records = consumer.poll(timeout);
        } catch (WakeupException e) {
            return;
        }
        records.nextOffsets().forEach((partition, next) -> positions.put(partition, next.offset()));
        records.nextOffsets()
                .forEach((partition, next) ->
                        batch.addRecords(partition.partition(), records.records(partition), next.offset()));
    }

    /** The last stable offsets that the broker reported with its latest responses, by partition. */
    Map<Integer, Long> getEndOffsets() {
        Map<Integer, Long> endOffsets = new HashMap<>();
        positions.forEach((partition, position) -> endOffsets.put(
                partition.partition(), position + consumer.currentLag(partition).orElse(0)));
        return endOffsets;
    }

    boolean hasLag() {
        return positions.keySet().stream()
                .anyMatch(partition -> consumer.currentLag(partition).orElse(0) > 0);
    }

    void wakeUp() {
        consumer.wakeup();
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
