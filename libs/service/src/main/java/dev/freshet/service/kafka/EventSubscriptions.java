package dev.freshet.service.kafka;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.bus.BusTopic;
import dev.freshet.service.settings.KafkaSettings;
import io.smallrye.common.annotation.Identifier;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Durable subscriptions to the events topic, whose positions are Kafka's committed offsets. */
@Singleton
public final class EventSubscriptions {
    private static final Duration POLL_TIMEOUT = Duration.ofSeconds(1);
    private static final int MAX_POLL_RECORDS = 100;
    private static final String HEADER_PREFIX = "ce_";

    private final Map<String, Object> connection;
    private final KafkaSettings settings;
    private final ObjectMapper json;

    EventSubscriptions(
            @Identifier("default-kafka-broker") Map<String, Object> connection,
            KafkaSettings settings,
            ObjectMapper json) {
        this.connection = connection;
        this.settings = settings;
        this.json = json;
    }

    /**
     * Passes each event after the subscription's position to {@code handler}, as a structured CloudEvent. Returns when
     * {@code isActive} or {@code handler} returns false, or if the topic does not exist yet. Events since the last
     * committed batch are redelivered by the next call.
     */
    public void consumeEvents(String subscriptionName, BooleanSupplier isActive, Predicate<JsonNode> handler) {
        Map<String, Object> config = new HashMap<>(connection);
        config.put(ConsumerConfig.GROUP_ID_CONFIG, settings.prefix() + "." + subscriptionName);
        config.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        config.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, MAX_POLL_RECORDS);
        String topic = BusTopic.EVENTS.getKafkaName(settings.prefix());
        try (KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(consumer.partitionsFor(topic).stream()
                    .map(partition -> new TopicPartition(topic, partition.partition()))
                    .toList());
            while (isActive.getAsBoolean() && !consumer.assignment().isEmpty()) {
                ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL_TIMEOUT);
                for (ConsumerRecord<byte[], byte[]> record : records) {
                    if (parseEvent(record).filter(handler.negate()).isPresent()) {
                        return;
                    }
                }
                if (!records.isEmpty()) {
                    consumer.commitSync();
                }
            }
        }
    }

    /** Empty for a record that another producer wrote to the topic. */
    private Optional<JsonNode> parseEvent(ConsumerRecord<byte[], byte[]> record) {
        ObjectNode event = json.createObjectNode();
        for (Header header : record.headers()) {
            if (header.key().startsWith(HEADER_PREFIX) && header.value() != null) {
                event.put(
                        header.key().substring(HEADER_PREFIX.length()),
                        new String(header.value(), StandardCharsets.UTF_8));
            }
        }
        try {
            event.put("time", Instant.parse(event.path("time").asText()).toString());
            event.put("datacontenttype", "application/json");
            return record.value() == null
                    ? Optional.empty()
                    : Optional.of(event.set("data", json.readTree(record.value())));
        } catch (IOException | DateTimeParseException e) {
            return Optional.empty();
        }
    }
}
