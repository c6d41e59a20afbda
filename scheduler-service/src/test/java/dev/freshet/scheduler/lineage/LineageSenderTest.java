package dev.freshet.scheduler.lineage;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.LineageReceiver;
import dev.freshet.testkit.rowless.TableBuilder;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LineageSenderTest {
    private static final Instant NOON = Instant.parse("2025-01-01T12:00:00Z");

    private final LineageReceiver receiver = new LineageReceiver();
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final LineageSender sender = new LineageSender(
            receiver.url(),
            Optional.of(LineageReceiver.TOKEN),
            new LineageEventFactory("lab", "s3://landing/in"),
            3,
            meters);
    private final Thread thread = new Thread(sender);

    @BeforeEach
    void start() {
        thread.start();
    }

    @AfterEach
    void stop() {
        thread.interrupt();
        receiver.close();
    }

    @Test
    void dropsOldestRunsWhileReceiverHangs() {
        CompletableFuture<Boolean> requested = new CompletableFuture<>();
        CompletableFuture<Integer> status = new CompletableFuture<>();
        receiver.setResponseStatus(event -> {
            requested.complete(true);
            return status.join();
        });
        sender.enqueueRun(createRun(1));
        Await.until("the first event came", requested::isDone);

        IntStream.rangeClosed(2, 1000).forEach(version -> sender.enqueueRun(createRun(version)));
        status.complete(201);

        Await.until("the rest were sent", () -> countRuns("sent") == 4);
        assertThat(getCompletedVersions()).containsExactly(1, 998, 999, 1000);
        assertThat(countRuns("dropped")).isEqualTo(996);
    }

    @Test
    void keepsOrderAcrossOutage() {
        AtomicInteger calls = new AtomicInteger();
        receiver.setResponseStatus(event -> calls.incrementAndGet() <= 3 ? 500 : 201);

        sender.enqueueRun(createRun(1));
        sender.enqueueRun(createRun(2));

        Await.until("both were sent", () -> countRuns("sent") == 2);
        assertThat(getCompletedVersions()).containsExactly(1, 2);
    }

    @Test
    void skipsRejectedEvent() {
        receiver.setResponseStatus(event -> getVersion(event) == 1 ? 422 : 201);

        sender.enqueueRun(createRun(1));
        sender.enqueueRun(createRun(2));

        Await.until("the second was sent", () -> countRuns("sent") == 1);
        assertThat(getCompletedVersions()).containsExactly(2);
        assertThat(countRuns("refused")).isEqualTo(1);
    }

    @Test
    void reusesIdForRedeliveredRun() {
        List.of(1, 1, 2).forEach(version -> sender.enqueueRun(createRun(version)));

        Await.until("all were sent", () -> countRuns("sent") == 3);
        List<String> ids = receiver.getEvents().stream()
                .map(event -> event.at("/run/runId").asText())
                .toList();
        assertThat(ids.subList(0, 4)).containsOnly(ids.get(0));
        assertThat(ids.subList(4, 6)).doesNotContain(ids.get(0));
    }

    private static LineageRun createRun(int version) {
        return new LineageRun(
                TableBuilder.of("raw").build(),
                version,
                NOON,
                NOON,
                Optional.empty(),
                Map.of(),
                1,
                Optional.empty(),
                false);
    }

    private List<Integer> getCompletedVersions() {
        return receiver.getEvents().stream()
                .map(LineageSenderTest::getVersion)
                .filter(version -> version > 0)
                .toList();
    }

    private static int getVersion(JsonNode event) {
        return event.at("/outputs/0/facets/version/datasetVersion").asInt();
    }

    private long countRuns(String outcome) {
        return (long) meters.counter("freshet.lineage.runs", "outcome", outcome).count();
    }
}
