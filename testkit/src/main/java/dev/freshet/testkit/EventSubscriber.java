package dev.freshet.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** A plain Kafka consumer of {@code freshet.events}, from their beginning. */
public final class EventSubscriber implements AutoCloseable {
    /** One record of the topic. */
    public record ReceivedEvent(String key, Map<String, String> headers, JsonNode data) {
        /** Whether it is an event of a table, with a type such as {@code table.updated}. */
        public boolean matches(String type, String table) {
            return ("dev.freshet." + type).equals(headers.get("ce_type")) && table.equals(key);
        }
    }

    private static final String TOPIC = "freshet.events";

    private final KafkaConsumer<String, String> consumer;
    private final List<ReceivedEvent> received = new ArrayList<>();

    public EventSubscriber(String broker) {
        consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", broker, "auto.offset.reset", "earliest", "allow.auto.create.topics", false),
                new StringDeserializer(),
                new StringDeserializer());
    }

    /** Every event so far. */
    public List<ReceivedEvent> pollEvents() {
        if (consumer.assignment().isEmpty()) {
            consumer.assign(consumer.partitionsFor(TOPIC).stream()
                    .map(each -> new TopicPartition(TOPIC, each.partition()))
                    .toList());
        }
        if (!consumer.assignment().isEmpty()) {
            consumer.poll(Duration.ofMillis(100)).forEach(record -> received.add(decodeRecord(record)));
        }
        return List.copyOf(received);
    }

    /** Waits for the first event that matches. */
    public ReceivedEvent awaitEvent(Predicate<ReceivedEvent> predicate) {
        Await.until("the event came", () -> pollEvents().stream().anyMatch(predicate));
        return received.stream().filter(predicate).findFirst().orElseThrow();
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }

    private static ReceivedEvent decodeRecord(ConsumerRecord<String, String> record) {
        Map<String, String> headers = new TreeMap<>();
        record.headers()
                .forEach(header -> headers.put(header.key(), new String(header.value(), StandardCharsets.UTF_8)));
        return new ReceivedEvent(record.key(), headers, Unchecked.call(() -> ApiClient.JSON.readTree(record.value())));
    }
}
