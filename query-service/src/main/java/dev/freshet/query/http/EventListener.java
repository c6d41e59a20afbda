package dev.freshet.query.http;

import dev.freshet.bus.Event;
import io.smallrye.common.annotation.NonBlocking;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/** Passes the records of the events topic to the {@link EventHub}. */
@Singleton
final class EventListener {
    private final EventHub hub;

    EventListener(EventHub hub) {
        this.hub = hub;
    }

    @Incoming("query-events")
    @NonBlocking
    void onEvent(Event event) {
        hub.publish(event);
    }
}
