package dev.freshet.scheduler.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import dev.failsafe.Failsafe;
import dev.freshet.bus.message.AlertConditionReported;
import dev.freshet.model.alert.AlertCondition;
import dev.freshet.runtime.ExponentialBackoff;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.time.InstantSource;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Posts events to one webhook, with retries. Not thread-safe. */
final class WebhookSender {
    static final String WEBHOOK_FAILING = "webhook_failing";

    private static final System.Logger LOG = System.getLogger(WebhookSender.class.getName());
    private static final int FAILURES_BEFORE_ALERT = 5;

    /** These statuses reject the event itself, so a retry would block all later events. */
    private static final Set<Integer> REJECTION_STATUSES = Set.of(400, 409, 413, 422);

    private final Webhook webhook;
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final InstantSource clock;
    private final ExponentialBackoff backoff;
    private final MeterRegistry meters;
    private final Consumer<AlertConditionReported> alerts;
    private int failureCount;

    WebhookSender(
            Webhook webhook,
            InstantSource clock,
            ExponentialBackoff backoff,
            MeterRegistry meters,
            Consumer<AlertConditionReported> alerts) {
        this.webhook = webhook;
        this.clock = clock;
        this.backoff = backoff;
        this.meters = meters;
        this.alerts = alerts;
    }

    /** Retries until the receiver accepts or rejects {@code event}. Returns false if {@code isLeader} became false first. */
    boolean deliverEvent(JsonNode event, BooleanSupplier isLeader) {
        return Failsafe.with(backoff.<Boolean>newRetryPolicy()
                        .handleResultIf(isDone -> Boolean.FALSE.equals(isDone) && isLeader.getAsBoolean())
                        .abortOn(InterruptedException.class)
                        .build())
                .get(() -> postEvent(event));
    }

    private boolean postEvent(JsonNode event) throws InterruptedException {
        int status;
        try {
            HttpResponse<InputStream> response = client.send(
                    webhook.createRequest(event, clock.instant()), HttpResponse.BodyHandlers.ofInputStream());
            // The request's timeout does not cover the body, so it is not read.
            response.body().close();
            status = response.statusCode();
        } catch (IOException e) {
            return recordFailure(e.getClass().getSimpleName());
        }
        boolean isRejected = REJECTION_STATUSES.contains(status);
        if (status / 100 != 2 && !isRejected) {
            return recordFailure("HTTP status " + status);
        }
        if (isRejected) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "Webhook '" + webhook.getName() + "' rejected event '"
                            + event.path("id").asText() + "' with HTTP status " + status + "; the event is skipped.");
        }
        countRequest(isRejected ? "rejected" : "sent");
        if (failureCount >= FAILURES_BEFORE_ALERT) {
            reportCondition("", false);
        }
        failureCount = 0;
        return true;
    }

    private boolean recordFailure(String cause) {
        countRequest("failed");
        if (++failureCount >= FAILURES_BEFORE_ALERT) {
            reportCondition(
                    "Webhook '" + webhook.getName() + "' fails (" + cause + "). Its events are retried in order.",
                    true);
        }
        return false;
    }

    private void reportCondition(String message, boolean isActive) {
        alerts.accept(new AlertConditionReported(
                new AlertCondition(WEBHOOK_FAILING, "", webhook.getName(), message), isActive));
    }

    private void countRequest(String outcome) {
        meters.counter("freshet.webhook.requests", "webhook", webhook.getName(), "outcome", outcome)
                .increment();
    }
}
