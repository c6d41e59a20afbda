package dev.freshet.query.http;

import dev.freshet.bus.Event;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.runtime.FifoMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Consumer;

/**
 * Publishes events to a bounded number of subscribers, and retains the latest events for subscribers that reconnect.
 */
public final class EventHub {
    private static final int MAX_RETAINED_EVENTS = 1000;

    private final int maxSubscribers;
    private final Map<String, Event> recentEvents = new FifoMap<>(MAX_RETAINED_EVENTS);
    private final Set<Consumer<Event>> subscribers = new CopyOnWriteArraySet<>();

    public EventHub(int maxSubscribers) {
        this.maxSubscribers = maxSubscribers;
    }

    /** Ignores a duplicate of a retained event. */
    public synchronized void publish(Event event) {
        if (recentEvents.putIfAbsent(event.id(), event) == null) {

            subscribers.forEach(subscriber -> subscriber.accept(event));
        }
    }

    /**
     * Subscribes a consumer, which must not block.
     *
     * @param lastEventId the id of the last event that it received; the retained events after it are replayed
     * @param onStart called before any event, with true if events after {@code lastEventId} are no longer retained
     */
    public synchronized void subscribe(
            Optional<String> lastEventId, Consumer<Boolean> onStart, Consumer<Event> subscriber) {
        if (subscribers.size() >= maxSubscribers) {
            throw new FreshetException(
                    ErrorCode.TOO_MANY_REQUESTS, "The limit of " + maxSubscribers + " event streams is reached.");
        }
        onStart.accept(lastEventId.filter(id -> !recentEvents.containsKey(id)).isPresent());
        lastEventId.ifPresent(id -> recentEvents.values().stream()
                .dropWhile(event -> !event.id().equals(id))
                .skip(1)
                .forEach(subscriber));
        subscribers.add(subscriber);
    }

    public void unsubscribe(Consumer<Event> subscriber) {
        subscribers.remove(subscriber);
    }

    public int getSubscriberCount() {
        return subscribers.size();
    }
}
