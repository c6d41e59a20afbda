package dev.freshet.service.kafka;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** Freshet's topics as a cluster has them, by name. A topic that is created again, as on a wiped broker, has a new id. */
record TopicLayout(Map<String, Entry> topics) {
    record Entry(Uuid id, int partitionCount) {}

    static int getPartition(String address, int partitionCount) {
        return Math.floorMod(address.hashCode(), partitionCount);
    }

    int getPartitionCount(String topic) {
        return Objects.requireNonNull(topics.get(topic), topic).partitionCount();
    }

    /** The partition of {@code address}, or without one all partitions of {@code topic}. */
    List<TopicPartition> listPartitions(String topic, Optional<String> address) {
        int partitionCount = getPartitionCount(topic);
        return address.map(value -> IntStream.of(getPartition(value, partitionCount)))
                .orElseGet(() -> IntStream.range(0, partitionCount))
                .mapToObj(partition -> new TopicPartition(topic, partition))
                .toList();
    }
}
