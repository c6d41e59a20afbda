package dev.freshet.ingest.topic;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.TopicSource;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.Times;
import dev.freshet.model.topic.RecordPosition;
import dev.freshet.model.topic.TopicIdentity;
import dev.freshet.model.topic.TopicMetadata;
import dev.freshet.model.topic.TopicReconciler;
import dev.freshet.service.kafka.KafkaCluster;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;

/** Reads the metadata of one table's topic. Thread-safe. */
final class TopicClient {
    private final KafkaCluster cluster;
    private final TopicSource source;

    TopicClient(KafkaCluster cluster, TopicSource source) {
        this.cluster = cluster;
        this.source = source;
    }

    /** Returns empty if the topic does not exist. A topic that {@code directory} has read from is never created again. */
    Optional<TopicMetadata> fetchMetadata(Directory directory) {
        String topic = source.topic().name();
        boolean hasExisted = directory
                .findTopicOffsets()
                .filter(offsets -> offsets.identity().topic().equals(source.topic())
                        && offsets.identity().id().isPresent())
                .isPresent();
        return (hasExisted ? cluster.describeTopic(topic) : cluster.describeOrCreateTopic(topic)).map(description -> {
            if (description.partitions().size() > RecordPosition.MAX_PARTITION_COUNT) {
                throw new FreshetException(
                        ErrorCode.LIMIT_EXCEEDED,
                        "Topic '" + topic + "' has " + description.partitions().size() + " partitions; the maximum is "
                                + RecordPosition.MAX_PARTITION_COUNT + ".");
            }
            return new TopicMetadata(
                    description.topicId().toString(),
                    cluster.listOffsets(description, OffsetSpec.earliest()),
                    cluster.listOffsets(description, OffsetSpec.latest()));
        });
    }

    /**
     * Confirms that the topic is still the one in {@code identity}. A consumer fetches by name, so it would otherwise
     * continue in a recreated topic at the old offsets.
     */
    Optional<TopicDescription> describeIfSame(TopicIdentity identity) {
        return cluster.describeTopic(source.topic().name())
                .filter(description ->
                        identity.id().equals(Optional.of(description.topicId().toString())));
    }

    Map<Integer, Long> fetchEndOffsets(TopicDescription description) {
        return cluster.listOffsets(description, OffsetSpec.latest());
    }

    TopicReconciler.Reconciliation reconcile(Table table, Directory directory, Optional<TopicMetadata> metadata) {
        return TopicReconciler.reconcile(table, directory, metadata, () -> fetchStartOffsets(metadata.orElseThrow()));
    }

    private Map<Integer, Long> fetchStartOffsets(TopicMetadata metadata) {
        if (Times.isLimit(source.start())) {
            return source.start().equals(Times.END) ? metadata.endOffsets() : metadata.earliestOffsets();
        }
        Map<Integer, Long> offsets = new HashMap<>(metadata.endOffsets());
        cluster.describeTopic(source.topic().name())
                .map(description -> cluster.listOffsets(
                        description,
                        OffsetSpec.forTimestamp(Math.max(0, source.start().toEpochMilli()))))
                .orElse(Map.of())
                .forEach((partition, offset) -> {
                    if (offset >= 0) {
                        offsets.merge(partition, offset, Math::min);
                    }
                });
        return offsets;
    }
}
