package dev.freshet.query.worker;

import dev.freshet.engine.SqlEngine;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.query.execution.QueryCancellation;
import dev.freshet.runtime.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Starts workers on demand, and kills those that ignore a cancellation or exceed the memory limit. The query queue
 * bounds how many are in use. Thread-safe.
 */
public final class WorkerPool implements AutoCloseable {
    private static final Duration MONITOR_INTERVAL = Duration.ofMillis(100);

    /** A worker that has been idle for this long is stopped, unless it is the only idle one. */
    private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(30);

    /** The memory of a worker's JVM and engine, which does not count towards the limit. An idle worker above it is stopped. */
    private static final long BASE_MEMORY_BYTES = 256L << 20;

    private static final long MIN_ENGINE_MEMORY_BYTES = 64L << 20;

    /** The kill of a query that was within the limit by itself. */
    private static final class MemoryContentionException extends FreshetException {
        private static final long serialVersionUID = 1L;

        MemoryContentionException() {
            super(
                    ErrorCode.OUT_OF_MEMORY,
                    "The running queries together exceeded freshet.engine.memory, and this one was the largest; try again.");
        }
    }

    private final SqlEngine.ResourceLimits limits;
    private final int concurrency;
    private final SqlEngine parentEngine;
    private final ScheduledExecutorService monitor = Threads.newScheduler("query-worker-monitor");
    private final Set<WorkerProcess> leased = ConcurrentHashMap.newKeySet();

    /** The most recently used first. This and the following fields are guarded by this. */
    private final Deque<WorkerProcess> idle = new ArrayDeque<>();

    /** The submission time of each query that waits for a worker. */
    private final List<Long> waiters = new ArrayList<>();

    private int startingCount;

    private int startFailureCount;
    private boolean isClosed;

    /** The memory and spill limits apply to all running queries together. {@code parentEngine} reads the footers of streamed objects. */
    public WorkerPool(SqlEngine.ResourceLimits limits, int concurrency, SqlEngine parentEngine) {
        this.parentEngine = parentEngine;
        this.limits = limits;
        this.concurrency = concurrency;
        var unused = monitor.scheduleWithFixedDelay(
                this::monitorWorkers, 0, MONITOR_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    /**
     * Runs a request, and passes each chunk of its result to {@code chunks}. The engine spills beyond three quarters of the
     * limit. A query that is killed because of other queries, before its first chunk, runs again within its equal share.
     */
    public void execute(WorkerRequest request, Consumer<byte[]> chunks, QueryCancellation cancellation) {
        AtomicBoolean hasOutput = new AtomicBoolean();
        long memoryBytes = limits.memoryBytes() / 4 * 3;
        try {
            executeOnce(request, memoryBytes, chunks.andThen(chunk -> hasOutput.set(true)), cancellation);
        } catch (MemoryContentionException e) {
            if (hasOutput.get()) {
                throw e;
            }
            executeOnce(request, Math.max(MIN_ENGINE_MEMORY_BYTES, memoryBytes / concurrency), chunks, cancellation);
        }
    }

    public synchronized int getWorkerCount() {
        return leased.size() + idle.size() + startingCount;
    }

    @Override
    public synchronized void close() {
        isClosed = true;
        monitor.shutdownNow();
        Stream.concat(leased.stream(), idle.stream()).forEach(WorkerPool::stop);
    }

    private void executeOnce(
            WorkerRequest request, long memoryBytes, Consumer<byte[]> chunks, QueryCancellation cancellation) {
        WorkerProcess worker = cancellation.runInterruptible(() -> acquire(cancellation.getSubmittedAtNanos()));
        try {
            cancellation.runStoppable(worker::cancel, () -> {
                worker.execute(request, memoryBytes, parentEngine, chunks);
                return true;
            });
        } finally {
            release(worker);
        }
    }

    /** Waits for an idle worker. The newest query is served first, as in {@code QueryQueue}; the pool grows until all are served. A worker starts on its own thread, so a short timeout does not abort its start. */
    private synchronized WorkerProcess acquire(Long submittedAtNanos) {
        int failuresBefore = startFailureCount;
        waiters.add(submittedAtNanos);
        try {
            while (true) {
                idle.removeIf(worker -> !worker.isReusable());
                if (!idle.isEmpty() && submittedAtNanos.equals(Collections.max(waiters))) {
                    leased.add(idle.getFirst());
                    return idle.removeFirst();
                }
                if (startFailureCount > failuresBefore) {
                    throw new FreshetException(
                            ErrorCode.SERVICE_UNAVAILABLE,
                            "A query worker cannot start; the server's log has the cause.");
                }
                if (startingCount < Math.min(waiters.size() - idle.size(), limits.threadCount())) {
                    startingCount++;
                    Threads.named("query-worker-start")
                            .newThread(this::startWorker)
                            .start();
                }
                wait();
            }
        } catch (InterruptedException e) {
            throw new FreshetException(ErrorCode.CANCELLED, "The query was cancelled.", e);
        } finally {
            waiters.remove(submittedAtNanos);
            notifyAll();
        }
    }

    private synchronized void release(WorkerProcess worker) {
        leased.remove(worker);
        if (worker.isReusable() && !isClosed) {
            idle.addFirst(worker);
            notifyAll();
        } else {
            stop(worker);
        }
    }

    private void startWorker() {
        Optional<WorkerProcess> worker = Optional.empty();
        try {
            worker = Optional.of(WorkerProcess.start(limits));
        } catch (IOException e) {
            System.getLogger(WorkerPool.class.getName())
                    .log(System.Logger.Level.ERROR, "A query worker cannot start.", e);
        } finally {
            onStarted(worker);
        }
    }

    private synchronized void onStarted(Optional<WorkerProcess> worker) {
        startingCount--;
        worker.ifPresentOrElse(this::release, () -> startFailureCount++);
        notifyAll();
    }

    private void monitorWorkers() {
        Map<WorkerProcess, Long> usage = new HashMap<>();
        for (WorkerProcess worker : leased) {
            worker.killIfUnresponsive();
            usage.put(worker, Math.max(0, worker.readResidentBytes() - BASE_MEMORY_BYTES));
        }
        if (usage.values().stream().mapToLong(Long::longValue).sum() > limits.memoryBytes()) {
            Map.Entry<WorkerProcess, Long> largest = Collections.max(usage.entrySet(), Map.Entry.comparingByValue());
            largest.getKey()
                    .kill(
                            largest.getValue() > limits.memoryBytes()
                                    ? new FreshetException(
                                            ErrorCode.OUT_OF_MEMORY,
                                            "The query exceeded freshet.engine.memory (" + limits.memoryBytes()
                                                    + " bytes) with values that cannot spill to disk.")
                                    : new MemoryContentionException());
        }
        if (leased.stream().mapToLong(WorkerProcess::readDiskBytes).sum() > limits.maxSpillBytes()) {
            leased.stream()
                    .max(Comparator.comparingLong(WorkerProcess::readDiskBytes))
                    .ifPresent(largest -> largest.kill(new FreshetException(
                            ErrorCode.OUT_OF_MEMORY,
                            "The running queries exceeded freshet.engine.spill (" + limits.maxSpillBytes()
                                    + " bytes), and this one spilled the most.")));
        }
        stopSurplusWorkers();
    }

    private synchronized void stopSurplusWorkers() {
        for (WorkerProcess worker : List.copyOf(idle)) {
            boolean hasExpired = worker.getIdleTime().compareTo(IDLE_TIMEOUT) > 0;
            if (hasExpired ? idle.size() > 1 : worker.readResidentBytes() > BASE_MEMORY_BYTES) {
                idle.remove(worker);
                stop(worker);
            }
        }
    }

    private static void stop(WorkerProcess worker) {
        worker.kill(new FreshetException(ErrorCode.SERVICE_UNAVAILABLE, "The server is stopping."));
    }
}
