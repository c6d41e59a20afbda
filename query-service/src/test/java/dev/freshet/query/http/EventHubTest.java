package dev.freshet.query.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.bus.Event;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EventHubTest {
    private final EventHub hub = new EventHub(1);
    private final List<String> received = new ArrayList<>();
    private final Consumer<Event> subscriber = this::recordEvent;

    @Test
    void resumesAfterLastEventWithoutDuplicates() {
        publish("a", "b", "c");
        hub.subscribe(Optional.of("a"), missed -> received.add("missed " + missed), subscriber);
        publish("c", "d");

        assertThat(received).containsExactly("missed false", "b", "c", "d");
    }

    @Test
    void reportsGapWhenLastEventIsEvicted() {
        publish(IntStream.range(0, 1001).mapToObj(Integer::toString).toArray(String[]::new));
        hub.subscribe(Optional.of("0"), missed -> received.add("missed " + missed), subscriber);

        assertThat(received).containsExactly("missed true");
    }

    @Test
    void limitsSubscriberCount() {
        hub.subscribe(Optional.empty(), missed -> {}, subscriber);
        assertThatThrownBy(() -> hub.subscribe(Optional.empty(), missed -> {}, event -> {}))
                .hasMessageContaining("limit of 1");

        hub.unsubscribe(subscriber);
        hub.subscribe(Optional.empty(), missed -> {}, event -> received.add("second"));
        publish("a");

        assertThat(received).containsExactly("second");
    }

    private void recordEvent(Event event) {
        received.add(event.id());
    }

    private void publish(String... ids) {
        Stream.of(ids)
                .forEach(id -> hub.publish(new Event(id, Event.Type.TABLE_UPDATED, "t", Instant.EPOCH, Map.of())));
    }
}
