package dev.freshet.query.execution;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.Durations;
import dev.freshet.runtime.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Runs a fixed number of queries at once, lets a bounded number wait, and cancels each at its timeout. Thread-safe.
 *
 * <p>A query whose client is not reading is suspended. It keeps its thread and its worker, so only {@code concurrency}
 * suspended queries give up their slots. If more are suspended while others wait, the oldest is evicted. The slots that stalled
 * clients free go alternately to the newest waiting query, which then does not wait for a whole burst of them, and to the
 * oldest, which then does not starve while more of them arrive.
 */
public final class QueryQueue implements AutoCloseable {
    /** The engine can miss a cancellation, so it is repeated. */
    private static final Duration CANCEL_RETRY_INTERVAL = Duration.ofMillis(100);

    /** After these the client gets its error, even if the query's thread has not returned. */
    private static final int MAX_CANCEL_ATTEMPTS = 8;

    private static final Duration MIN_SUSPENSION_BEFORE_EVICTION = Duration.ofSeconds(1);

    private final int concurrency;
    private final int capacity;
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("query"));
    private final ScheduledThreadPoolExecutor timer = Threads.newScheduler("query-timer");

    /** This and the following fields are guarded by this. */
    private final Deque<QueryHandle> waiting = new ArrayDeque<>();

    private final Set<QueryHandle> started = new HashSet<>();

    /** The {@link System#nanoTime} at which each query was suspended, oldest first. */
    private final Map<QueryHandle, Long> suspended = new LinkedHashMap<>();

    private boolean isNewestNext = true;

    public QueryQueue(int concurrency, int capacity) {
        this.concurrency = concurrency;
        this.capacity = capacity;
        timer.setRemoveOnCancelPolicy(true);
        var unused = timer.scheduleWithFixedDelay(
                this::evictStalledQueries, 0, MIN_SUSPENSION_BEFORE_EVICTION.toMillis() / 4, TimeUnit.MILLISECONDS);
    }

    /**
     * Queues work, or throws {@code too_many_requests}.
     *
     * @param timeout includes the time in the queue
     */
    public QueryHandle submit(Duration timeout, Consumer<QueryCancellation> work) {
        QueryHandle handle = new QueryHandle(work);
        admit(handle);
        ScheduledFuture<?> deadline = timer.schedule(
                () -> handle.cancel(new FreshetException(
                        ErrorCode.QUERY_TIMEOUT,
                        "The query exceeded its timeout of " + Durations.format(timeout) + ".")),
                timeout.toNanos(),
                TimeUnit.NANOSECONDS);
        handle.onEnd(failure -> deadline.cancel(false));
        return handle;
    }

    /** Includes the suspended queries. */
    public synchronized int getRunningCount() {
        return started.size();
    }

    public synchronized int getWaitingCount() {
        return waiting.size();
    }

    /** Cancels every query. */
    @Override
    public synchronized void close() {
        Stream.concat(waiting.stream(), started.stream()).forEach(handle -> handle.cancel(createStoppingError()));
        threads.shutdown();
        timer.shutdown();
    }

    private synchronized void admit(QueryHandle handle) {
        if (threads.isShutdown()) {
            throw createStoppingError();
        }
        if (waiting.size() >= capacity) {
            throw new FreshetException(
                    ErrorCode.TOO_MANY_REQUESTS,
                    "The queue already has freshet.query.queue (" + capacity + ") waiting queries; try again shortly.");
        }
        waiting.addLast(handle);
        startWaitingQueries();
    }

    private synchronized void startWaitingQueries() {
        while (canStartQuery()) {
            start(waiting.removeFirst());
        }
    }

    private synchronized void startQueryInFreedSlot() {
        if (canStartQuery()) {
            isNewestNext = !isNewestNext;
            start(isNewestNext ? waiting.removeFirst() : waiting.removeLast());
        }
    }

    private synchronized boolean canStartQuery() {
        return !waiting.isEmpty()
                && !threads.isShutdown()
                && started.size() < concurrency + Math.min(concurrency, suspended.size()) + countEvicted();
    }

    private synchronized void start(QueryHandle handle) {
        started.add(handle);
        threads.execute(handle::run);
    }

    private synchronized long countEvicted() {
        return started.stream().filter(handle -> handle.isEvicted).count();
    }

    private synchronized void setSuspended(QueryHandle handle, boolean isSuspended) {
        if (isSuspended && !handle.isEvicted) {
            suspended.put(handle, System.nanoTime());
            startQueryInFreedSlot();
        } else {
            suspended.remove(handle);
        }
    }

    private synchronized void evictStalledQueries() {
        for (Map.Entry<QueryHandle, Long> oldest : List.copyOf(suspended.entrySet())) {
            if (waiting.isEmpty()
                    || suspended.size() <= concurrency
                    || System.nanoTime() - oldest.getValue() < MIN_SUSPENSION_BEFORE_EVICTION.toNanos()) {
                return;
            }
            QueryHandle evicted = oldest.getKey();
            suspended.remove(evicted);
            evicted.isEvicted = true;
            evicted.cancel(new FreshetException(
                    ErrorCode.QUERY_TIMEOUT, "The client stopped reading while other queries were waiting."));
            startQueryInFreedSlot();
        }
    }

    private synchronized boolean removeIfWaiting(QueryHandle handle) {
        return waiting.remove(handle);
    }

    private synchronized void onReturned(QueryHandle handle) {
        started.remove(handle);
        startWaitingQueries();
    }

    private static FreshetException createStoppingError() {
        return new FreshetException(ErrorCode.SERVICE_UNAVAILABLE, "The server is stopping.");
    }

    /** A query that waits or runs. */
    public final class QueryHandle {
        private final QueryCancellation cancellation =
                new QueryCancellation(isSuspended -> setSuspended(this, isSuspended));
        private final CompletableFuture<Optional<Throwable>> ended = new CompletableFuture<>();
        private final Consumer<QueryCancellation> work;

        /** An evicted query holds no slot while it stops. Guarded by the queue. */
        private boolean isEvicted;

        private QueryHandle(Consumer<QueryCancellation> work) {
            this.work = work;
        }

        /** Calls {@code listener} with the failure, if any, once the query has ended. */
        public void onEnd(Consumer<Optional<Throwable>> listener) {
            var unused = ended.thenAccept(listener);
        }

        /** Ends the query with this error, unless it has ended. It does not block. */
        public void cancel(FreshetException reason) {
            if (!ended.isDone()) {
                timer.execute(() -> stop(reason, 1));
            }
        }

        private void stop(FreshetException reason, int attemptCount) {
            if (removeIfWaiting(this) || attemptCount > MAX_CANCEL_ATTEMPTS) {
                ended.complete(Optional.of(reason));
            } else if (!ended.isDone()) {
                var unused = timer.schedule(
                        () -> stop(reason, attemptCount + 1), CANCEL_RETRY_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
                cancellation.cancel(reason);
            }
        }

        private void run() {
            Optional<Throwable> failure = Optional.empty();
            try {
                work.accept(cancellation);
            } catch (OutOfMemoryError e) {
                failure = Optional.of(new FreshetException(
                        ErrorCode.OUT_OF_MEMORY, "The query is too large for the server's heap.", e));
            } catch (RuntimeException | LinkageError | StackOverflowError e) {
                failure = Optional.of(
                        cancellation.getReason().map(Throwable.class::cast).orElse(e));
            } finally {
                onReturned(this);
            }
            ended.complete(failure);
        }
    }
}
