package dev.freshet.service.kafka;

import dev.freshet.bus.BusMessage;
import dev.freshet.bus.BusTopic;
import dev.freshet.bus.Event;
import dev.freshet.bus.MessageBus;
import dev.freshet.bus.MessageType;
import dev.freshet.bus.message.Job;
import dev.freshet.service.settings.KafkaSettings;
import dev.freshet.store.format.Json;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.reactive.messaging.kafka.api.OutgoingKafkaRecordMetadata;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Metadata;
import org.eclipse.microprofile.reactive.messaging.OnOverflow;

/**
 * Sends messages and events through Reactive Messaging emitters, whose buffers are bounded. Services receive them in their
 * own {@code @Incoming} methods, through {@link RecordDecoder}.
 */
@Singleton
final class KafkaBus implements MessageBus {
    private static final Duration PUBLISH_TIMEOUT = Duration.ofSeconds(30);

    /** Above the number of sends that are released together after an outage. */
    private static final int BUFFER_SIZE = 16_384;

    private final Emitter<byte[]> messages;
    private final Emitter<byte[]> events;
    private final KafkaConnection connection;
    private final String prefix;
    private final CloudEventCodec cloudEvents;
    private final MeterRegistry meters;

    KafkaBus(
            @Channel("messages-out") @OnOverflow(value = OnOverflow.Strategy.BUFFER, bufferSize = BUFFER_SIZE)
                    Emitter<byte[]> messages,
            @Channel("events-out") @OnOverflow(value = OnOverflow.Strategy.BUFFER, bufferSize = BUFFER_SIZE)
                    Emitter<byte[]> events,
            KafkaConnection connection,
            KafkaSettings settings,
            CloudEventCodec cloudEvents,
            MeterRegistry meters) {
        this.messages = messages;
        this.events = events;
        this.connection = connection;
        this.prefix = settings.prefix();
        this.cloudEvents = cloudEvents;
        this.meters = meters;
    }

    @Override
    public void send(BusMessage message) {
        MessageType type = MessageType.of(message);
        byte[] payload = Json.encode(message);
        meters.counter("freshet.messages.sent", "type", type.getKey()).increment();
        connection.sendWhenConnected(() -> selectPartitions(message, type.getTopic())
                .forEach(partition -> {
                    var address = OutgoingKafkaRecordMetadata.builder()
                            .withTopic(type.getTopic().getKafkaName(prefix))
                            .withPartition(partition)
                            .withKey(type.getKey())
                            .build();
                    emit(messages, payload, Metadata.of(address), new CompletableFuture<>());
                }));
    }

    @Override
    public CompletableFuture<Void> publish(Event event) {
        CompletableFuture<Void> written = new CompletableFuture<>();
        byte[] payload = cloudEvents.encodeData(event);
        meters.counter("freshet.messages.sent", "type", "Event").increment();
        connection.sendWhenConnected(() -> emit(events, payload, cloudEvents.createMetadata(event), written));
        return written.orTimeout(PUBLISH_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    }

    /** A propagator reads one partition of the jobs topic. The other topics use one partition, which keeps them in order. */
    private IntStream selectPartitions(BusMessage message, BusTopic topic) {
        if (topic != BusTopic.JOBS) {
            return IntStream.of(0);
        }
        int partitionCount = connection.getPartitionCount(topic);
        return message instanceof Job job
                ? IntStream.of(TopicLayout.getPartition(job.worker(), partitionCount))
                : IntStream.range(0, partitionCount);
    }

    private static void emit(
            Emitter<byte[]> channel, byte[] payload, Metadata metadata, CompletableFuture<Void> written) {
        try {
            channel.send(org.eclipse.microprofile.reactive.messaging.Message.of(payload, metadata)
                    .withAck(() -> {
                        written.complete(null);
                        return CompletableFuture.completedFuture(null);
                    })
                    .withNack(failure -> {
                        written.completeExceptionally(failure);
                        return CompletableFuture.completedFuture(null);
                    }));
        } catch (RuntimeException closedOrFull) {
            written.completeExceptionally(closedOrFull);
        }
    }
}
