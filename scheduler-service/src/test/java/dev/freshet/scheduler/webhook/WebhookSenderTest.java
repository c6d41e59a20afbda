package dev.freshet.scheduler.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import dev.freshet.bus.message.AlertConditionReported;
import dev.freshet.runtime.ExponentialBackoff;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WebhookSenderTest {
    private static final Instant NOW = Instant.parse("2025-01-01T00:00:00Z");

    private record Request(Headers headers, String body) {}

    private final List<Request> requests = new CopyOnWriteArrayList<>();
    private final Queue<Integer> statuses = new ConcurrentLinkedQueue<>();
    private final List<AlertConditionReported> reports = new ArrayList<>();
    private HttpServer receiver;

    @BeforeEach
    void startReceiver() throws IOException {
        receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        receiver.createContext("/", exchange -> {
            try (exchange) {
                requests.add(new Request(
                        exchange.getRequestHeaders(),
                        new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8)));
                exchange.getResponseHeaders().add("Location", "/elsewhere");
                exchange.sendResponseHeaders(Objects.requireNonNullElse(statuses.poll(), 204), -1);
            }
        });
        receiver.start();
    }

    @AfterEach
    void stopReceiver() {
        receiver.stop(0);
    }

    @Test
    void retriesWithSameIdAndAlertsUntilDelivered() {
        statuses.addAll(List.of(503, 429, 404, 302, 500));

        assertThat(createSender(WebhookFormat.CLOUDEVENTS, Optional.empty())
                        .deliverEvent(createEvent("bad cast"), () -> true))
                .isTrue();

        assertThat(requests).hasSize(6);
        assertThat(requests.stream()
                        .map(request -> request.headers().getFirst("webhook-id") + request.body())
                        .distinct())
                .hasSize(1);
        assertThat(reports).extracting(AlertConditionReported::active).containsExactly(true, false);
    }

    @Test
    void skipsRejectedEventAndStopsRetryingOnStandby() {
        WebhookSender sender = createSender(WebhookFormat.CLOUDEVENTS, Optional.empty());
        statuses.addAll(List.of(422, 503));

        assertThat(sender.deliverEvent(createEvent("first"), () -> true)).isTrue();
        assertThat(sender.deliverEvent(createEvent("second"), () -> false)).isFalse();
        assertThat(requests).hasSize(2);
    }

    @Test
    void signsIdTimestampAndBody() throws GeneralSecurityException {
        createSender(WebhookFormat.CLOUDEVENTS, Optional.of("whsec_c2VjcmV0"))
                .deliverEvent(createEvent("bad cast"), () -> true);

        Headers headers = requests.get(0).headers();
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec("secret".getBytes(StandardCharsets.UTF_8), "HmacSHA256"));
        String signedText = headers.getFirst("webhook-id") + "." + NOW.getEpochSecond() + "."
                + requests.get(0).body();
        assertThat(headers.getFirst("webhook-signature"))
                .isEqualTo("v1,"
                        + Base64.getEncoder().encodeToString(mac.doFinal(signedText.getBytes(StandardCharsets.UTF_8))));
    }

    @Test
    void escapesDataInSlackMessage() {
        createSender(WebhookFormat.SLACK, Optional.empty())
                .deliverEvent(createEvent("bad value <!channel>"), () -> true);

        assertThat(requests.get(0).body())
                .isEqualTo(
                        "{\"text\":\":rotating_light: *Raised: table_failing* on `daily`\\nbad value &lt;!channel&gt;\"}");
    }

    @Test
    void rejectsInvalidSettings() {
        assertThatThrownBy(() ->
                        new Webhook("ops", URI.create("file:/hook"), List.of(), WebhookFormat.SLACK, Optional.empty()))
                .hasMessageContaining("freshet.webhooks.ops.url");
        assertThatThrownBy(() ->
                        new Webhook("ops", getUrl(), List.of("alert.rased"), WebhookFormat.SLACK, Optional.empty()))
                .hasMessageContaining("unknown type 'dev.freshet.alert.rased'");
    }

    private URI getUrl() {
        return URI.create("http://127.0.0.1:" + receiver.getAddress().getPort());
    }

    private WebhookSender createSender(WebhookFormat format, Optional<String> secret) {
        return new WebhookSender(
                new Webhook("ops", getUrl(), List.of("alert.raised"), format, secret),
                () -> NOW,
                new ExponentialBackoff(Duration.ofMillis(1), Duration.ofMillis(2)),
                new SimpleMeterRegistry(),
                reports::add);
    }

    private static JsonNode createEvent(String message) {
        ObjectNode event = JsonNodeFactory.instance
                .objectNode()
                .put("id", "a/1")
                .put("type", "dev.freshet.alert.raised")
                .put("subject", "daily");
        event.putObject("data").put("kind", "table_failing").put("message", message);
        return event;
    }
}
