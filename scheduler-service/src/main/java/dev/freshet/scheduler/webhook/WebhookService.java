package dev.freshet.scheduler.webhook;

import dev.freshet.bus.message.AlertConditionReported;
import dev.freshet.runtime.ExponentialBackoff;
import dev.freshet.runtime.Threads;
import dev.freshet.scheduler.loop.FailureLoggingTask;
import dev.freshet.service.kafka.EventSubscriptions;
import dev.freshet.store.object.ObjectStore;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Singleton;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Delivers the events topic to each webhook, at least once, while this replica leads. Each webhook has its own thread
 * and its own committed offsets, so an outage of one receiver delays nothing else and survives a restart.
 */
@Singleton
public final class WebhookService {
    private static final System.Logger LOG = System.getLogger(WebhookService.class.getName());
    private static final ExponentialBackoff BACKOFF =
            new ExponentialBackoff(Duration.ofMillis(250), Duration.ofMinutes(1));
    private static final Duration POLL_TIMEOUT = Duration.ofSeconds(1);

    private final List<Webhook> webhooks;
    private final EventSubscriptions subscriptions;
    private final ObjectStore store;
    private final InstantSource clock;
    private final MeterRegistry meters;
    private final List<Thread> threads = new ArrayList<>();

    WebhookService(
            WebhookSettings settings,
            EventSubscriptions subscriptions,
            ObjectStore store,
            InstantSource clock,
            MeterRegistry meters) {
        this.webhooks = settings.endpoints().entrySet().stream()
                .map(entry -> new Webhook(
                        entry.getKey(),
                        entry.getValue().url(),
                        entry.getValue().types(),
                        entry.getValue().format(),
                        entry.getValue().secret()))
                .toList();
        this.subscriptions = subscriptions;
        this.store = store;
        this.clock = clock;
        this.meters = meters;
    }

    /** Starts the threads. {@code alerts} receives the conditions of failing webhooks. */
    public void start(BooleanSupplier isLeader, Consumer<AlertConditionReported> alerts) {
        Instant startedAt = clock.instant();
        for (Webhook webhook : webhooks) {
            WebhookSender sender = new WebhookSender(webhook, clock, BACKOFF, meters, alerts);
            threads.add(Threads.newSupervisedThread(
                    "webhook-" + webhook.getName(), () -> runLoop(webhook, sender, isLeader, startedAt)));
        }
        threads.forEach(Thread::start);
    }

    public void stop() {
        threads.forEach(Thread::interrupt);
    }

    private void runLoop(Webhook webhook, WebhookSender sender, BooleanSupplier isLeader, Instant startedAt) {
        Runnable delivery = new FailureLoggingTask(
                "Delivery to webhook '" + webhook.getName() + "'",
                () -> deliverEvents(webhook, sender, isLeader, startedAt));
        try {
            while (true) {
                if (isLeader.getAsBoolean()) {
                    delivery.run();
                }
                Thread.sleep(POLL_TIMEOUT.toMillis());
            }
        } catch (InterruptedException e) {
            LOG.log(System.Logger.Level.DEBUG, "Stopped webhook {0}.", webhook.getName());
        }
    }

    private void deliverEvents(Webhook webhook, WebhookSender sender, BooleanSupplier isLeader, Instant startedAt) {
        Instant registeredAt = registerWebhook(webhook, startedAt);
        subscriptions.consumeEvents(
                "webhook." + webhook.getName(),
                isLeader,
                event -> !webhook.acceptsType(event.path("type").asText())
                        || Instant.parse(event.path("time").asText()).isBefore(registeredAt)
                        || sender.deliverEvent(event, isLeader));
    }

    /** Returns when the webhook was first configured. It does not receive the earlier events that the topic retains. */
    private Instant registerWebhook(Webhook webhook, Instant startedAt) {
        String key = "scheduler/webhooks/" + URLEncoder.encode(webhook.getName(), StandardCharsets.UTF_8) + ".txt";
        if (store.read(key).isEmpty()) {
            store.create(key, startedAt.toString().getBytes(StandardCharsets.UTF_8));
        }
        return Instant.parse(new String(store.read(key).orElseThrow(), StandardCharsets.UTF_8));
    }
}
