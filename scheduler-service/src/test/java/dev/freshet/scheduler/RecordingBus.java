package dev.freshet.scheduler;

import dev.freshet.bus.BusMessage;
import dev.freshet.bus.Event;
import dev.freshet.bus.MessageBus;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A bus that records published events, and can simulate a broker outage. */
public final class RecordingBus implements MessageBus {
    public final List<Event> events = new ArrayList<>();
    public boolean down;

    @Override
    public void send(BusMessage message) {
        throw new UnsupportedOperationException();
    }

    @Override
    public CompletableFuture<Void> publish(Event event) {
        if (down) {
            return CompletableFuture.failedFuture(new IOException("The broker is down."));
        }
        events.add(event);
        return CompletableFuture.completedFuture(null);
    }
}
