package dev.freshet.service.kafka;

import com.google.common.base.Throwables;
import dev.freshet.bus.BusTopic;
import dev.freshet.bus.ShardAssigner;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.runtime.Threads;
import dev.freshet.service.settings.KafkaSettings;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.smallrye.common.annotation.Identifier;
import io.smallrye.reactive.messaging.kafka.KafkaClientService;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.TopicPartition;
import org.eclipse.microprofile.config.ConfigProvider;

/**
 * Monitors the connection to Kafka. It creates the topics and positions every incoming channel at its topic's end, and does
 * both again when a broker returns empty. The channels join no consumer group, so nothing waits for a rebalance.
 */
@Singleton
public final class KafkaConnection {
    private static final System.Logger LOG = System.getLogger(KafkaConnection.class.getName());
    private static final Duration CHECK_PERIOD = Duration.ofSeconds(2);

    /** An embedded broker is rarely unavailable. */
    private static final Duration SINGLE_PROCESS_CHECK_PERIOD = Duration.ofSeconds(30);

    private static final Duration RETRY_DELAY = Duration.ofMillis(25);
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final int MAX_BUFFERED_SENDS = 10_000;

    /** Two warehouses that start together both pass the first check for a conflict, so it is repeated. */
    private static final int CHECKS_PER_CONFLICT_CHECK = 15;

    private final KafkaClientService clients;
    private final KafkaSettings settings;
    private final Duration checkPeriod;
    private final Optional<WarehouseIdentity> identity;
    private boolean hasConnected;
    private int checkCount;
    private final Map<String, Object> connection;
    private final Thread monitorThread = Threads.newSupervisedThread("kafka-link", this::monitorConnection);
    private final List<Runnable> onConnect = new CopyOnWriteArrayList<>();
    private final Map<String, String> addressesByChannel = new ConcurrentHashMap<>();
    private final Deque<Runnable> bufferedSends = new ArrayDeque<>();
    private volatile Optional<String> error = Optional.of("not connected yet");
    private volatile Optional<TopicLayout> assignedLayout = Optional.empty();
    private volatile boolean isDelivering;

    KafkaConnection(
            KafkaClientService clients,
            KafkaSettings settings,
            ShardAssigner shares,
            WarehouseIdentity identity,
            @Identifier("default-kafka-broker") Map<String, Object> connection) {
        this.clients = clients;
        this.identity = shares.isSingleProcess() ? Optional.empty() : Optional.of(identity);
        this.settings = settings;
        this.checkPeriod = shares.isSingleProcess() ? SINGLE_PROCESS_CHECK_PERIOD : CHECK_PERIOD;
        this.connection = connection;
    }

    /** Runs last, so that every service has started before the first message is sent or delivered. */
    void start(@Observes @Priority(Interceptor.Priority.PLATFORM_AFTER) StartupEvent event) {
        monitorThread.start();
    }

    void stop(@Observes @Priority(Interceptor.Priority.PLATFORM_AFTER) ShutdownEvent event) {
        isDelivering = false;
        monitorThread.interrupt();
    }

    /** Why Kafka cannot be used, if it cannot. */
    public Optional<String> getError() {
        return error;
    }

    /** Restricts {@code channel} to the partition that carries the messages for {@code address}. Call it during startup. */
    public void setAddress(String channel, String address) {
        addressesByChannel.put(channel, address);
    }

    /** Whether the services are running and the topics are this warehouse's. Records are skipped otherwise. */
    boolean isDelivering() {
        return isDelivering;
    }

    /** Valid within {@link #sendWhenConnected}. */
    int getPartitionCount(BusTopic topic) {
        return assignedLayout.orElseThrow().getPartitionCount(topic.getKafkaName(settings.prefix()));
    }

    /** Calls {@code listener}, which must not block, whenever messages may have been missed. */
    void onConnect(Runnable listener) {
        onConnect.add(listener);
    }

    /** Runs {@code send} now, or in order once Kafka is reachable. A long outage drops the oldest sends. */
    synchronized void sendWhenConnected(Runnable send) {
        if (error.isEmpty()) {
            send.run();
            return;
        }
        if (bufferedSends.size() == MAX_BUFFERED_SENDS) {
            bufferedSends.removeFirst();
        }
        bufferedSends.addLast(send);
    }

    private void monitorConnection() {
        Map<String, Object> config = new HashMap<>(connection);
        config.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, (int) TIMEOUT.toMillis());
        config.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) TIMEOUT.toMillis());
        boolean reported = false;
        try {
            while (true) {
                Admin admin = null;
                try {
                    admin = Admin.create(config);
                    TopicAdmin topics = new TopicAdmin(admin, settings);
                    while (true) {
                        rejectConflict(admin);
                        boolean joined = connectChannels(topics);
                        if (joined && reported) {
                            LOG.log(System.Logger.Level.INFO, "Kafka is reachable again.");
                            reported = false;
                        }
                        Thread.sleep((joined ? checkPeriod : RETRY_DELAY).toMillis());
                    }
                } catch (ExecutionException | RuntimeException e) {
                    String cause = String.valueOf(Throwables.getRootCause(e).getMessage());
                    error = Optional.of(cause);
                    if (!reported) {
                        LOG.log(System.Logger.Level.WARNING, "Kafka is unavailable, so updates wait: " + cause);
                        reported = true;
                    }
                    Thread.sleep(CHECK_PERIOD.dividedBy(4).toMillis());
                } finally {
                    if (admin != null) {
                        admin.close(Duration.ZERO);
                    }
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Ends a process that has not connected yet; one that has stays unready until the other warehouse is gone. */
    private void rejectConflict(Admin admin) throws ExecutionException, InterruptedException {
        if (identity.isEmpty() || (error.isEmpty() && ++checkCount % CHECKS_PER_CONFLICT_CHECK != 0)) {
            return;
        }
        Optional<String> conflict = identity.get().findConflict(admin);
        if (conflict.isPresent() && !hasConnected) {
            LOG.log(System.Logger.Level.ERROR, conflict.get());
            Quarkus.asyncExit(1);
            throw new InterruptedException();
        } else if (conflict.isPresent()) {
            throw new FreshetException(ErrorCode.BAD_CONFIGURATION, conflict.get());
        }
    }

    /** Returns whether all topics exist. */
    private boolean connectChannels(TopicAdmin topics) throws ExecutionException, InterruptedException {
        Optional<TopicLayout> layout = topics.describeOrCreate();
        if (layout.isEmpty()) {
            return false;
        }
        boolean hasChanged = !layout.equals(assignedLayout);
        if (hasChanged) {
            isDelivering = true;
            for (String channel : clients.getConsumerChannels()) {
                seekToEnd(channel, topics, layout.get());
            }
            assignedLayout = layout;
        }
        if (hasChanged || error.isPresent()) {
            markConnected();
            onConnect.forEach(Runnable::run);
        }
        return true;
    }

    /** The offsets are fetched first: a consumer's own seek is lazy, and would skip the responses to this process's first sends. */
    private void seekToEnd(String channel, TopicAdmin topics, TopicLayout layout)
            throws ExecutionException, InterruptedException {
        String topic = ConfigProvider.getConfig().getValue("mp.messaging.incoming." + channel + ".topic", String.class);
        Map<TopicPartition, Long> offsets = topics.fetchEndOffsets(
                layout.listPartitions(topic, Optional.ofNullable(addressesByChannel.get(channel))));
        var client = clients.getConsumer(channel);
        var assignment = client.runOnPollingThread(consumer -> {
                    consumer.assign(offsets.keySet());
                    offsets.forEach(consumer::seek);
                })
                .subscribeAsCompletionStage();
        // The polling thread would otherwise first finish a poll of up to a second. The consumer is created lazily.
        Optional.ofNullable(client.unwrap()).ifPresent(consumer -> consumer.wakeup());
        assignment.get();
    }

    private synchronized void markConnected() {
        hasConnected = true;
        error = Optional.empty();
        while (!bufferedSends.isEmpty()) {
            bufferedSends.removeFirst().run();
        }
    }
}
