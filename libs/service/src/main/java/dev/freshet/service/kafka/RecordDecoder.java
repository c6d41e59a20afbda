package dev.freshet.service.kafka;

import dev.freshet.bus.BusTopic;
import dev.freshet.bus.MessageType;
import dev.freshet.service.settings.KafkaSettings;
import dev.freshet.store.format.Json;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.PublisherDecorator;
import io.smallrye.reactive.messaging.kafka.api.IncomingKafkaRecordMetadata;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.eclipse.microprofile.reactive.messaging.Message;

/**
 * Gives every incoming Kafka channel its typed payloads. A record that cannot be decoded, or whose listener throws, is logged
 * and skipped. A Kafka deserializer cannot do this, since the type of a value is in its record's key.
 */
@ApplicationScoped
class RecordDecoder implements PublisherDecorator {
    private static final System.Logger LOG = System.getLogger(RecordDecoder.class.getName());

    private final String prefix;
    private final CloudEventCodec cloudEvents;
    private final MeterRegistry meters;
    private final KafkaConnection connection;

    RecordDecoder(
            KafkaSettings settings, CloudEventCodec cloudEvents, MeterRegistry meters, KafkaConnection connection) {
        this.prefix = settings.prefix();
        this.cloudEvents = cloudEvents;
        this.meters = meters;
        this.connection = connection;
    }

    @Override
    public Multi<? extends Message<?>> decorate(
            Multi<? extends Message<?>> publisher, List<String> channelNames, boolean isConnector) {
        return isConnector
                ? publisher
                        .filter(message -> connection.isDelivering())
                        .onItem()
                        .transformToIterable(this::decodeMessage)
                : publisher;
    }

    /** Returns the decoded message, or none. */
    private List<Message<?>> decodeMessage(Message<?> message) {
        ConsumerRecord<?, ?> record = message.getMetadata(IncomingKafkaRecordMetadata.class)
                .orElseThrow()
                .getRecord();
        meters.counter("freshet.messages.received", "topic", record.topic()).increment();
        try {
            return List.of(message.withPayload(decodeValue(record)).withNack(failure -> {
                // During shutdown the worker pool rejects the records that are in flight.
                if (connection.isDelivering()) {
                    logSkipped(record, failure);
                }
                return message.ack();
            }));
        } catch (RuntimeException e) {
            logSkipped(record, e);
            return List.of();
        }
    }

    private Object decodeValue(ConsumerRecord<?, ?> record) {
        String key = (String) record.key();
        byte[] value = (byte[]) record.value();
        if (record.topic().equals(BusTopic.EVENTS.getKafkaName(prefix))) {
            return cloudEvents.decodeEvent(key, record.headers(), value);
        }
        MessageType type = MessageType.findByKey(key)
                .filter(found -> found.getTopic().getKafkaName(prefix).equals(record.topic()))
                .orElseThrow(() ->
                        new IllegalArgumentException("The key '" + key + "' is not a message type of this topic."));
        return Json.decode(value, type.getMessageClass());
    }

    private static void logSkipped(ConsumerRecord<?, ?> record, Throwable cause) {
        LOG.log(
                System.Logger.Level.WARNING,
                "Skipped the record at offset " + record.offset() + " of " + record.topic() + "-" + record.partition()
                        + ".",
                cause);
    }
}
