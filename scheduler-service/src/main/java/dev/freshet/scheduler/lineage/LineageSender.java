package dev.freshet.scheduler.lineage;

import com.google.common.base.Throwables;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.freshet.runtime.ExponentialBackoff;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.openlineage.client.OpenLineage.RunEvent;
import io.openlineage.client.OpenLineageClientException;
import io.openlineage.client.transports.HttpConfig;
import io.openlineage.client.transports.HttpTransport;
import io.openlineage.client.transports.HttpTransportResponseException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Function;

/**
 * Sends runs to an OpenLineage receiver, in order, on the thread that calls {@link #run}. Enqueueing never blocks: if
 * the queue is full, the oldest run is dropped.
 */
final class LineageSender implements Runnable {
    private static final System.Logger LOG = System.getLogger(LineageSender.class.getName());
    private static final RetryPolicy<Boolean> RETRY_POLICY = new ExponentialBackoff(
                    Duration.ofMillis(100), Duration.ofSeconds(30))
            .<Boolean>newRetryPolicy()
            .handle(OpenLineageClientException.class)
            .build();

    /** These statuses reject the event itself, so a retry would block all later events. */
    private static final Set<Integer> REJECTION_STATUSES = Set.of(400, 409, 413, 422);

    private final HttpConfig receiver = new HttpConfig();
    private final LineageEventFactory events;
    private final BlockingQueue<LineageRun> queue;
    private final Counter sent;
    private final Counter rejected;
    private final Counter dropped;
    private boolean failing;

    LineageSender(
            URI url, Optional<String> token, LineageEventFactory events, int queueCapacity, MeterRegistry meters) {
        receiver.setUrl(url);
        token.ifPresent(secret -> receiver.setAuth(() -> "Bearer " + secret.strip()));
        this.events = events;
        this.queue = new ArrayBlockingQueue<>(queueCapacity);
        Function<String, Counter> counter = outcome -> meters.counter("freshet.lineage.runs", "outcome", outcome);
        this.sent = counter.apply("sent");
        this.rejected = counter.apply("refused");
        this.dropped = counter.apply("dropped");
        meters.gaugeCollectionSize("freshet.lineage.waiting", List.of(), queue);
    }

    void enqueueRun(LineageRun run) {
        while (!queue.offer(run)) {
            if (queue.poll() != null) {
                dropped.increment();
            }
        }
    }

    /** Sends until the thread is interrupted. */
    @Override
    public void run() {
        HttpTransport transport = new HttpTransport(receiver);
        try {
            while (true) {
                boolean accepted = true;
                for (RunEvent event : events.createEvents(queue.take())) {
                    accepted &= Failsafe.with(RETRY_POLICY).get(() -> sendEvent(transport, event));
                }
                (accepted ? sent : rejected).increment();
            }
        } catch (InterruptedException | FailsafeException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns whether the receiver accepted the event, and throws if it must be retried. */
    private boolean sendEvent(HttpTransport transport, RunEvent event) {
        try {
            transport.emit(event);
            failing = false;
            return true;
        } catch (OpenLineageClientException e) {
            if (!failing) {
                LOG.log(
                        System.Logger.Level.WARNING,
                        "Cannot send an event to the lineage receiver at {0}: {1}",
                        receiver.getUrl().getAuthority(),
                        Throwables.getRootCause(e).getMessage());
            }
            failing = true;
            if (e instanceof HttpTransportResponseException response
                    && REJECTION_STATUSES.contains(response.getStatusCode())) {
                return false;
            }
            throw e;
        }
    }
}
