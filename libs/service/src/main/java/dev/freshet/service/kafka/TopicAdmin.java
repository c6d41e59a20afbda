package dev.freshet.service.kafka;

import com.google.common.collect.Maps;
import dev.freshet.bus.BusTopic;
import dev.freshet.service.settings.KafkaSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Describes and creates Freshet's topics on one cluster. An existing topic is never altered. */
final class TopicAdmin {
    private static final Duration MESSAGE_RETENTION = Duration.ofMinutes(10);

    private final Admin admin;
    private final List<NewTopic> requiredTopics = new ArrayList<>();

    TopicAdmin(Admin admin, KafkaSettings settings) {
        this.admin = admin;
        for (BusTopic topic : BusTopic.values()) {
            String name = topic.getKafkaName(settings.prefix());
            requiredTopics.add(
                    switch (topic) {
                        case EVENTS ->
                            defineTopic(name, settings.eventPartitions(), settings.eventRetention(), settings);
                        case JOBS -> defineTopic(name, settings.shardCount(), MESSAGE_RETENTION, settings);
                        case COMMITS, FEEDS, REPORTS, CHECKS -> defineTopic(name, 1, MESSAGE_RETENTION, settings);
                    });
        }
        requiredTopics.add(defineTopic(getSharesTopic(settings), settings.shardCount(), MESSAGE_RETENTION, settings));
    }

    /** The topic that holds no records: the assignment of its partitions to a group's members divides their work. */
    static String getSharesTopic(KafkaSettings settings) {
        return settings.prefix() + ".shares";
    }

    /** Returns the layout if all topics exist. Otherwise it creates the missing ones and returns empty; call it again. */
    Optional<TopicLayout> describeOrCreate() throws ExecutionException, InterruptedException {
        var descriptions = admin.describeTopics(
                        requiredTopics.stream().map(NewTopic::name).toList())
                .topicNameValues();
        Map<String, TopicLayout.Entry> entries = new HashMap<>();
        for (NewTopic topic : requiredTopics) {
            try {
                TopicDescription description =
                        Objects.requireNonNull(descriptions.get(topic.name())).get();
                entries.put(
                        topic.name(),
                        new TopicLayout.Entry(
                                description.topicId(), description.partitions().size()));
            } catch (ExecutionException e) {
                if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
                    throw e;
                }
            }
        }
        List<NewTopic> missing = requiredTopics.stream()
                .filter(topic -> !entries.containsKey(topic.name()))
                .toList();
        if (missing.isEmpty()) {
            return Optional.of(new TopicLayout(entries));
        }
        try {
            createTopics(missing);
        } catch (ExecutionException e) {
            if (!(e.getCause() instanceof InvalidConfigurationException
                    || e.getCause() instanceof PolicyViolationException)) {
                throw e;
            }
            // Managed services, such as MSK Serverless, size segments themselves and reject the setting.
            createTopics(missing.stream().map(TopicAdmin::withoutSegmentTime).toList());
        }
        return Optional.empty();
    }

    Map<TopicPartition, Long> fetchEndOffsets(Collection<TopicPartition> partitions)
            throws ExecutionException, InterruptedException {
        return Maps.transformValues(
                admin.listOffsets(Maps.toMap(partitions, partition -> OffsetSpec.latest()))
                        .all()
                        .get(),
                end -> end.offset());
    }

    private void createTopics(List<NewTopic> topics) throws ExecutionException, InterruptedException {
        for (var result : admin.createTopics(topics).values().values()) {
            try {
                result.get();
            } catch (ExecutionException e) {
                if (!(e.getCause() instanceof TopicExistsException)) {
                    throw e;
                }
            }
        }
    }

    private static NewTopic withoutSegmentTime(NewTopic topic) {
        return new NewTopic(topic.name(), topic.numPartitions(), topic.replicationFactor())
                .configs(Maps.filterKeys(topic.configs(), key -> !key.equals(TopicConfig.SEGMENT_MS_CONFIG)));
    }

    private static NewTopic defineTopic(String name, int partitionCount, Duration retention, KafkaSettings settings) {
        return new NewTopic(name, Optional.of(partitionCount), settings.replicationFactor())
                .configs(Map.of(
                        TopicConfig.CLEANUP_POLICY_CONFIG,
                        TopicConfig.CLEANUP_POLICY_DELETE,
                        // With the sender's timestamps, the records of a slow clock would expire immediately.
                        TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG,
                        "LogAppendTime",
                        TopicConfig.RETENTION_MS_CONFIG,
                        Long.toString(retention.toMillis()),
                        // Only closed segments expire, so one is closed several times within the retention.
                        TopicConfig.SEGMENT_MS_CONFIG,
                        Long.toString(Math.max(retention.dividedBy(4).toMillis(), MESSAGE_RETENTION.toMillis()))));
    }
}
