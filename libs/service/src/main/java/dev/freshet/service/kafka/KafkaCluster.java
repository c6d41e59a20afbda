package dev.freshet.service.kafka;

import com.google.common.base.Throwables;
import dev.failsafe.Failsafe;
import dev.freshet.model.definition.TopicName;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.runtime.ExponentialBackoff;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** A Kafka cluster with users' topics, which feeds read and sinks write. Thread-safe. */
public final class KafkaCluster implements AutoCloseable {
    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);

    private final String name;
    private final Map<String, Object> clientConfig;
    private final boolean createsTopics;
    private final Optional<SchemaRegistryAddress> registry;
    private @Nullable Admin admin;

    /** A schema registry, and the {@code user:password} for it. */
    public record SchemaRegistryAddress(URI url, Optional<String> credentials) {}

    /** {@code createsTopics} is true for the broker inside {@code freshet serve}. */
    public KafkaCluster(
            String name,
            Map<String, Object> clientConfig,
            boolean createsTopics,
            Optional<SchemaRegistryAddress> registry) {
        this.name = name;
        this.clientConfig = new HashMap<>(clientConfig);
        this.clientConfig.putIfAbsent(
                CommonClientConfigs.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) REQUEST_TIMEOUT.toMillis());
        this.clientConfig.putIfAbsent(CommonClientConfigs.REQUEST_TIMEOUT_MS_CONFIG, (int) REQUEST_TIMEOUT.toMillis());
        this.clientConfig.putIfAbsent(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, false);
        this.createsTopics = createsTopics;
        this.registry = registry;
    }

    public String getName() {
        return name;
    }

    /** Throws {@code invalid_definition} if the cluster has no schema registry. */
    public SchemaRegistryAddress requireRegistry() {
        return registry.orElseThrow(() -> new FreshetException(
                ErrorCode.INVALID_DEFINITION,
                "`format: avro` needs a schema registry; the operator sets freshet.clusters." + name
                        + ".registry-url."));
    }

    /** Returns a modifiable copy of the connection settings, for a consumer or a producer. */
    public Map<String, Object> copyClientConfig() {
        return new HashMap<>(clientConfig);
    }

    /** Returns empty if the topic does not exist. */
    public Optional<TopicDescription> describeTopic(String topic) {
        try {
            return Optional.ofNullable(
                    awaitResult(getAdmin().describeTopics(List.of(topic)).allTopicNames())
                            .get(topic));
        } catch (UnknownTopicOrPartitionException e) {
            return Optional.empty();
        }
    }

    /** As {@link #describeTopic}, but on the broker of {@code freshet serve} it first creates a missing topic. */
    public Optional<TopicDescription> describeOrCreateTopic(String topic) {
        Optional<TopicDescription> description = describeTopic(topic);
        if (description.isPresent() || !createsTopics) {
            return description;
        }
        try {
            awaitResult(getAdmin()
                    .createTopics(List.of(new NewTopic(topic, Optional.empty(), Optional.empty())))
                    .all());
        } catch (TopicExistsException e) {
            // A concurrent request created it.
        }
        // The broker learns of the topic shortly after its controller.
        return Failsafe.with(new ExponentialBackoff(Duration.ofMillis(5), Duration.ofMillis(200))
                        .<Optional<TopicDescription>>newRetryPolicy()
                        .handleResult(Optional.empty())
                        .withMaxDuration(REQUEST_TIMEOUT)
                        .build())
                .get(() -> describeTopic(topic));
    }

    /** The offset of each partition of {@code topic} that {@code spec} selects, as a {@code read_committed} consumer sees it. It is -1 if there is none. */
    public Map<Integer, Long> listOffsets(TopicDescription topic, OffsetSpec spec) {
        Map<TopicPartition, OffsetSpec> request = new HashMap<>();
        topic.partitions()
                .forEach(partition -> request.put(new TopicPartition(topic.name(), partition.partition()), spec));
        Map<Integer, Long> offsets = new TreeMap<>();
        awaitResult(getAdmin()
                        .listOffsets(request, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
                        .all())
                .forEach((partition, result) -> offsets.put(partition.partition(), result.offset()));
        return offsets;
    }

    /** The committed offset of a consumer group, once no transaction on it is pending. */
    public Optional<OffsetAndMetadata> fetchCommittedOffset(String groupId, TopicPartition partition) {
        return Optional.ofNullable(awaitResult(getAdmin()
                        .listConsumerGroupOffsets(groupId, new ListConsumerGroupOffsetsOptions().requireStable(true))
                        .partitionsToOffsetAndMetadata())
                .get(partition));
    }

    /** Describes a failure of a client of {@code topic}, for an alert. It does not vary between retries. */
    public static String describeFailure(TopicName topic, KafkaException failure) {
        String name = topic.cluster().orElse(KafkaClusters.DEFAULT_NAME);
        Throwable cause = Throwables.getRootCause(failure);
        return cause instanceof TimeoutException
                ? "Kafka cluster '" + name + "' does not respond."
                : "Kafka cluster '" + name + "' failed with " + cause.getClass().getSimpleName() + ": "
                        + cause.getMessage();
    }

    @Override
    public synchronized void close() {
        if (admin != null) {
            admin.close(Duration.ZERO);
            admin = null;
        }
    }

    private synchronized Admin getAdmin() {
        if (admin == null) {
            admin = Admin.create(clientConfig);
        }
        return admin;
    }

    private static <T> T awaitResult(KafkaFuture<T> future) {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e.getCause());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }
}
