package dev.freshet.query.execution;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.Durations;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/** Bounds the chunks that a query has produced and its client has not read. Thread-safe. */
public final class SendWindow {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

    private final Semaphore permits;

    public SendWindow(int maxChunks) {
        permits = new Semaphore(maxChunks);
    }

    /** Waits, with the query suspended, until one more chunk may be sent. Throws if the query is cancelled or stalls. */
    public void acquire(QueryCancellation cancellation, Optional<Duration> stallTimeout) {
        cancellation.throwIfCancelled();
        if (tryAcquire()) {
            return;
        }
        long startNanos = System.nanoTime();
        cancellation.runSuspended(() -> {
            do {
                stallTimeout
                        .filter(timeout -> System.nanoTime() - startNanos > timeout.toNanos())
                        .ifPresent(timeout -> cancellation.cancel(new FreshetException(
                                ErrorCode.QUERY_TIMEOUT,
                                "The client read nothing for freshet.query.stall-timeout (" + Durations.format(timeout)
                                        + ").")));
                cancellation.throwIfCancelled();
            } while (!tryAcquire());
        });
    }

    /** Records that the client has read a chunk. */
    public void release() {
        permits.release();
    }

    private boolean tryAcquire() {
        return Uninterruptibles.tryAcquireUninterruptibly(permits, POLL_INTERVAL);
    }
}
