package dev.freshet.service.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.bus.Event;
import dev.freshet.service.settings.KafkaSettings;
import io.smallrye.reactive.messaging.ce.OutgoingCloudEventMetadata;
import io.smallrye.reactive.messaging.kafka.api.OutgoingKafkaRecordMetadata;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Headers;
import org.eclipse.microprofile.reactive.messaging.Metadata;

/** Events as Kafka records in the binary mode of CloudEvents: attributes in headers, and the data as the value. */
@Singleton
final class CloudEventCodec {
    private final URI source;

    private final ObjectMapper json;

    CloudEventCodec(ObjectMapper json, KafkaSettings settings) {
        this.source = URI.create("/" + settings.prefix());
        this.json = json;
    }

    byte[] encodeData(Event event) {
        try {
            return json.writeValueAsBytes(event.data());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Metadata createMetadata(Event event) {
        return Metadata.of(
                OutgoingKafkaRecordMetadata.builder().withKey(event.table()).build(),
                OutgoingCloudEventMetadata.builder()
                        .withId(event.id())
                        .withSource(source)
                        .withType(event.type().getCloudEventType())
                        .withSubject(event.table())
                        .withTimestamp(event.time().atZone(ZoneOffset.UTC))
                        .withDataContentType("application/json")
                        .build());
    }

    Event decodeEvent(String key, Headers headers, byte[] value) {
        String typeName = getHeader(headers, "ce_type");
        Event.Type type = Stream.of(Event.Type.values())
                .filter(each -> each.getCloudEventType().equals(typeName))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("Unknown event type " + typeName));
        try {
            return new Event(
                    getHeader(headers, "ce_id"),
                    type,
                    key,
                    Instant.parse(getHeader(headers, "ce_time")),
                    json.readTree(value));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String getHeader(Headers headers, String name) {
        return new String(headers.lastHeader(name).value(), UTF_8);
    }
}
