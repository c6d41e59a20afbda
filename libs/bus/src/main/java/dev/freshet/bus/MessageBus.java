package dev.freshet.bus;

import java.util.concurrent.CompletableFuture;

/**
 * Sends jobs and notifications over Kafka. It never carries state: a message may be lost, repeated or late, and every
 * service also reconciles from the store.
 */
public interface MessageBus {
    /** The worker pool of {@code @Incoming} methods. While a method blocks, its channel buffers a bounded number of records. */
    String WORKER_POOL = "bus";

    /** Sends a message to every process that listens on its topic. It neither blocks nor throws. */
    void send(BusMessage message);

    /** Publishes an event for subscribers. The future completes when the broker acknowledges it, or fails. */
    CompletableFuture<Void> publish(Event event);
}
