package dev.freshet.service.kafka;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.freshet.bus.ShardAssigner;
import dev.freshet.runtime.Threads;
import dev.freshet.service.health.ReadinessGate;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.StickyAssignor;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** One replica's membership of one consumer group. Only its own thread uses the consumer. */
final class GroupMember implements ShardAssigner.ShardAssignment {
    private static final System.Logger LOG = System.getLogger(GroupMember.class.getName());
    private static final Duration CONNECT_POLL = Duration.ofMillis(25);
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(250);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(1);

    /** How long the work of a crashed replica waits. The default is the minimum that a broker allows by default. */
    private static final int DEFAULT_SESSION_TIMEOUT_MILLIS = 6000;

    private record Assignment(Set<Integer> ownedPartitions, int partitionCount) {}

    private final Map<String, Object> config;
    private final Runnable onChange;
    private final String topic;
    private final Supplier<String> clientId;
    private final BooleanSupplier mayJoin;
    private final ReadinessGate readiness;
    private Optional<ReadinessGate.Hold> rejection = Optional.empty();
    private final Thread thread;
    private volatile Assignment assignment = new Assignment(Set.of(), 1);
    private volatile boolean isLeaving;

    /** The member stays out of {@code group} until {@code mayJoin}, and holds {@code readiness} while the broker rejects it. */
    GroupMember(
            Map<String, Object> connection,
            String topic,
            String group,
            Supplier<String> clientId,
            BooleanSupplier mayJoin,
            ReadinessGate readiness,
            Runnable onChange) {
        this.topic = topic;
        this.clientId = clientId;
        this.mayJoin = mayJoin;
        this.readiness = readiness;
        this.config = new HashMap<>(connection);
        config.put(ConsumerConfig.GROUP_ID_CONFIG, group);
        config.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        int sessionTimeoutMillis = Integer.parseInt(
                config.computeIfAbsent(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, key -> DEFAULT_SESSION_TIMEOUT_MILLIS)
                        .toString());
        config.putIfAbsent(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, sessionTimeoutMillis);
        config.putIfAbsent(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, sessionTimeoutMillis / 8);
        config.put(ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG, StickyAssignor.class.getName());
        this.onChange = onChange;
        this.thread = Threads.newSupervisedThread("shares", this::runMembershipLoop);
    }

    void start() {
        thread.start();
    }

    void leaveGroup() {
        isLeaving = true;
        Uninterruptibles.joinUninterruptibly(thread, POLL_TIMEOUT.plus(CLOSE_TIMEOUT));
    }

    @Override
    public boolean ownsKey(String key) {
        Assignment current = assignment;
        return current.ownedPartitions().contains(Math.floorMod(key.hashCode(), current.partitionCount()));
    }

    private void runMembershipLoop() {
        while (!isLeaving) {
            if (!mayJoin.getAsBoolean()) {
                Uninterruptibles.sleepUninterruptibly(CONNECT_POLL);
                continue;
            }
            try {
                config.put(ConsumerConfig.CLIENT_ID_CONFIG, clientId.get());
                pollUntilLeaving(new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
            } catch (RuntimeException e) {
                if (rejection.isEmpty() && !isLeaving) {
                    String reason = "Cannot join the Kafka group '" + config.get(ConsumerConfig.GROUP_ID_CONFIG) + "'";
                    LOG.log(System.Logger.Level.WARNING, reason + ": " + e.getMessage());
                    rejection = Optional.of(readiness.acquireHold(reason + "."));
                }
                setAssignment(new Assignment(Set.of(), 1));
                Uninterruptibles.sleepUninterruptibly(CLOSE_TIMEOUT);
            }
        }
    }

    private void pollUntilLeaving(KafkaConsumer<byte[], byte[]> consumer) {
        try {
            consumer.subscribe(List.of(topic), new ConsumerRebalanceListener() {
                @Override
                public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
                    consumer.pause(partitions);
                    rejection.ifPresent(ReadinessGate.Hold::release);
                    rejection = Optional.empty();
                    setAssignment(new Assignment(
                            partitions.stream().map(TopicPartition::partition).collect(Collectors.toSet()),
                            Math.max(1, consumer.partitionsFor(topic).size())));
                }

                /** The assignment is kept through a rebalance, which usually assigns the same partitions again. */
                @Override
                public void onPartitionsRevoked(Collection<TopicPartition> partitions) {}

                @Override
                public void onPartitionsLost(Collection<TopicPartition> partitions) {
                    setAssignment(new Assignment(Set.of(), 1));
                }
            });
            while (!isLeaving) {
                consumer.poll(POLL_TIMEOUT);
            }
        } finally {
            consumer.close(CloseOptions.timeout(CLOSE_TIMEOUT));
        }
    }

    private void setAssignment(Assignment next) {
        if (!next.equals(assignment)) {
            assignment = next;
            onChange.run();
        }
    }
}
