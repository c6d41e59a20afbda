package dev.freshet.query.execution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class QueryQueueTest {
    private static final Duration LONG_TIMEOUT = Duration.ofMinutes(1);

    private final FreshetException disconnected = new FreshetException(ErrorCode.CANCELLED, "hung up");

    private final QueryQueue queue = new QueryQueue(1, 1);
    private final CompletableFuture<Void> started = new CompletableFuture<>();

    @AfterEach
    void close() {
        queue.close();
    }

    @Test
    void rejectsWhenFullAndRemovesCancelledQuery() {
        QueryQueue.QueryHandle running = queue.submit(LONG_TIMEOUT, blockUntilStopped(1));
        AtomicBoolean ran = new AtomicBoolean();
        QueryQueue.QueryHandle waiting = queue.submit(LONG_TIMEOUT, cancellation -> ran.set(true));
        assertThatThrownBy(() -> queue.submit(LONG_TIMEOUT, cancellation -> {}))
                .isInstanceOfSatisfying(
                        FreshetException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.TOO_MANY_REQUESTS));

        waiting.cancel(disconnected);
        assertThat(awaitErrorCode(waiting)).contains(ErrorCode.CANCELLED);
        QueryQueue.QueryHandle next = queue.submit(LONG_TIMEOUT, cancellation -> {});
        running.cancel(disconnected);

        assertThat(awaitErrorCode(next)).isEmpty();
        assertThat(ran).isFalse();
    }

    @Test
    void givesTheSlotOfAnEvictedQueryToTheNewestWaitingOne() {
        QueryQueue crowded = new QueryQueue(1, 201);
        SendWindow closedWindow = new SendWindow(0);
        List<QueryQueue.QueryHandle> stalled = IntStream.range(0, 200)
                .mapToObj(i -> crowded.submit(
                        LONG_TIMEOUT, cancellation -> closedWindow.acquire(cancellation, Optional.empty())))
                .toList();
        try (crowded) {
            assertThat(awaitErrorCode(crowded.submit(LONG_TIMEOUT, cancellation -> {})))
                    .isEmpty();
            assertThat(awaitErrorCode(stalled.get(0))).contains(ErrorCode.QUERY_TIMEOUT);
            assertThat(crowded.getWaitingCount()).isGreaterThan(150);
        }
    }

    @Test
    void runsAQueryThatLaterStalledQueriesFollow() {
        try (QueryQueue crowded = new QueryQueue(1, 201)) {
            SendWindow closedWindow = new SendWindow(0);
            Consumer<QueryCancellation> stall = cancellation -> closedWindow.acquire(cancellation, Optional.empty());
            CompletableFuture<Void> queued = new CompletableFuture<>();
            crowded.submit(LONG_TIMEOUT, cancellation -> {
                queued.join();
                stall.accept(cancellation);
            });
            QueryQueue.QueryHandle oldest = crowded.submit(LONG_TIMEOUT, cancellation -> {});
            IntStream.range(0, 200).forEach(i -> crowded.submit(LONG_TIMEOUT, stall));
            queued.complete(null);

            assertThat(awaitErrorCode(oldest)).isEmpty();
            assertThat(crowded.getWaitingCount()).isGreaterThan(150);
        }
    }

    @Test
    void cancelsRunningQueryAtTimeout() {
        assertThat(awaitErrorCode(queue.submit(Duration.ofMillis(20), blockUntilStopped(1))))
                .contains(ErrorCode.QUERY_TIMEOUT);
    }

    @Test
    void countsQueueTimeTowardsTimeout() {
        queue.submit(Duration.ofHours(1), blockUntilStopped(1));

        assertThat(awaitErrorCode(queue.submit(Duration.ofMillis(20), cancellation -> {})))
                .contains(ErrorCode.QUERY_TIMEOUT);
    }

    @Test
    void retriesCancellation() {
        QueryQueue.QueryHandle handle = queue.submit(LONG_TIMEOUT, blockUntilStopped(3));
        started.join();
        handle.cancel(disconnected);

        assertThat(awaitErrorCode(handle)).contains(ErrorCode.CANCELLED);
    }

    @Test
    void completesHandleOfUnstoppableQuery() {
        CompletableFuture<Void> stuck = new CompletableFuture<>();
        QueryQueue.QueryHandle handle = queue.submit(LONG_TIMEOUT, cancellation -> {
            started.complete(null);
            stuck.join();
        });
        started.join();
        handle.cancel(disconnected);

        assertThat(awaitErrorCode(handle)).contains(ErrorCode.CANCELLED);
        assertThat(queue.getRunningCount()).isEqualTo(1);
        stuck.complete(null);
    }

    @Test
    void failsOnlyTheQueryThatExhaustsTheHeap() {
        assertThat(awaitErrorCode(queue.submit(LONG_TIMEOUT, cancellation -> {
                    throw new OutOfMemoryError();
                })))
                .contains(ErrorCode.OUT_OF_MEMORY);
        assertThat(awaitErrorCode(queue.submit(LONG_TIMEOUT, cancellation -> {})))
                .isEmpty();
    }

    private Consumer<QueryCancellation> blockUntilStopped(int stopsNeeded) {
        Semaphore stops = new Semaphore(0);
        return cancellation -> cancellation.runStoppable(stops::release, () -> {
            started.complete(null);
            stops.acquireUninterruptibly(stopsNeeded);
            throw new IllegalStateException("stopped");
        });
    }

    private static Optional<ErrorCode> awaitErrorCode(QueryQueue.QueryHandle handle) {
        CompletableFuture<Optional<Throwable>> ended = new CompletableFuture<>();
        handle.onEnd(ended::complete);
        return ended.orTimeout(1, TimeUnit.MINUTES).join().map(failure -> ((FreshetException) failure).code());
    }
}
