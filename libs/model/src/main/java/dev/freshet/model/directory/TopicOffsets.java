package dev.freshet.model.directory;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.freshet.model.topic.PartitionOffsets;
import dev.freshet.model.topic.TopicIdentity;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a raw table has consumed of its Kafka topic.
 *
 * @param partitions ordered by partition number
 * @param rejects the objects with the most recent rejected records, oldest first
 */
@JsonTypeName("TopicOffsets")
public record TopicOffsets(
        @JsonProperty("identity") TopicIdentity identity,
        @JsonProperty("partitions") List<PartitionOffsets> partitions,
        @JsonProperty("rejects") List<DataObject> rejects)
        implements IngestState {
    public Optional<PartitionOffsets> findPartition(int partition) {
        return partition < partitions.size() ? Optional.of(partitions.get(partition)) : Optional.empty();
    }

    public long getLag() {
        return partitions.stream().mapToLong(PartitionOffsets::getLag).sum();
    }

    /** Replaces or adds partitions. Kafka numbers them from 0 without gaps. */
    TopicOffsets withPartitions(List<PartitionOffsets> changed) {
        Map<Integer, PartitionOffsets> merged = new TreeMap<>();
        Stream.concat(partitions.stream(), changed.stream())
                .forEach(offsets -> merged.put(offsets.partition(), offsets));
        return new TopicOffsets(identity, List.copyOf(merged.values()), rejects);
    }

    /** The last Debezium truncate event of each partition that had one. */
    public List<PartitionOffsets.Truncation> getTruncations() {
        return partitions.stream()
                .flatMap(partition -> partition.lastRecord().flatMap(PartitionOffsets.LastRecord::truncation).stream())
                .toList();
    }
}
