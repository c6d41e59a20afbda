package dev.freshet.runtime;

import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;

/**
 * Runs one task for each scheduled key, on a fixed number of supervised threads. Thread-safe.
 *
 * <p>A key has at most one pending run and one active run. Requests for a key are merged, and the run that starts next
 * satisfies all of them, so a task that has later work schedules its key again. Of the keys that are due, the one with
 * the greatest {@code priority * (time overdue + 1 s)} runs first, so none starves.
 *
 * <p>A task's {@link RuntimeException} is logged. An {@link Error} ends its thread, which fails the liveness probe.
 */
public final class KeyedTaskScheduler<K> implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(KeyedTaskScheduler.class.getName());

    /** Added to every wait, so that priority decides among keys that have just become due. */
    private static final Duration BASE_WAIT = Duration.ofSeconds(1);

    /** Bounds one wait on the monitor, so that a step of the clock is noticed. */
    private static final Duration MAX_WAIT = Duration.ofMinutes(1);

    /** Debouncing moves {@code dueAt} later, but never past {@code deadline}. */
    private record PendingRun(Instant dueAt, Instant deadline) {}

    private final String name;
    private final int threadCount;
    private final InstantSource clock;
    private final Consumer<K> task;
    private final ToDoubleFunction<K> priority;
    private final Map<K, PendingRun> pendingRuns = new LinkedHashMap<>();
    private final Set<K> activeKeys = new HashSet<>();
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private Instant pausedUntil = Instant.MIN;

    private boolean isClosed;

    /** A scheduler whose keys all have the same priority. */
    public KeyedTaskScheduler(String name, int threadCount, InstantSource clock, Consumer<K> task) {
        this(name, threadCount, clock, task, key -> 1);
    }

    /** {@code priority} is positive. It is called under this object's lock, so it must not block. */
    public KeyedTaskScheduler(
            String name, int threadCount, InstantSource clock, Consumer<K> task, ToDoubleFunction<K> priority) {
        this.name = name;
        this.threadCount = threadCount;
        this.clock = clock;
        this.task = task;
        this.priority = priority;
    }

    /** Ensures that a run for {@code key} starts after this call. */
    public void scheduleNow(K key) {
        scheduleAt(key, clock.instant());
    }

    /** Schedules a run at {@code time}, unless an earlier one is pending. */
    public synchronized void scheduleAt(K key, Instant time) {
        Instant dueAt = Comparators.max(time, clock.instant());
        PendingRun pending = pendingRuns.get(key);
        if (pending == null || dueAt.isBefore(pending.dueAt())) {
            putPendingRun(key, new PendingRun(dueAt, dueAt));
        }
    }

    /** Schedules a run {@code quietPeriod} after the last call, and at most {@code maxDelay} after the first. */
    public synchronized void debounce(K key, Duration quietPeriod, Duration maxDelay) {
        Instant now = clock.instant();
        PendingRun pending = pendingRuns.get(key);
        Instant deadline = pending == null ? now.plus(maxDelay) : pending.deadline();
        putPendingRun(key, new PendingRun(Comparators.min(deadline, now.plus(quietPeriod)), deadline));
    }

    /** Removes the pending run of {@code key}. An active run continues. */
    public synchronized void cancel(K key) {
        pendingRuns.remove(key);
    }

    /** Starts no run before {@code time}. */
    public synchronized void pauseUntil(Instant time) {
        pausedUntil = time;
        notifyAll();
    }

    /** Starts no further run. It neither interrupts nor awaits the active ones. */
    @Override
    public synchronized void close() {
        isClosed = true;
        notifyAll();
    }

    /** After {@link #close}, waits up to {@code timeout} for the active runs to end. */
    public void awaitTermination(Duration timeout) {
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        threads.forEach(thread ->
                Uninterruptibles.joinUninterruptibly(thread, Duration.ofNanos(deadlineNanos - System.nanoTime())));
    }

    private void putPendingRun(K key, PendingRun run) {
        PendingRun previous = pendingRuns.put(key, run);
        while (threads.size() < threadCount) {
            Thread thread = Threads.newSupervisedThread(name, this::runTasks);
            threads.add(thread);
            thread.start();
        }
        if (previous == null || run.dueAt().isBefore(previous.dueAt())) {
            notifyAll();
        }
    }

    private void runTasks() {
        try {
            for (Optional<K> key = awaitDueKey(); key.isPresent(); key = awaitDueKey()) {
                runTask(key.get());
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException("A thread of the scheduler '" + name + "' was interrupted.", e);
        }
    }

    private void runTask(K key) {
        try {
            task.accept(key);
        } catch (RuntimeException e) {
            LOG.log(System.Logger.Level.WARNING, "The task '" + name + "' failed for key " + key + ".", e);
        } finally {
            // A task may leave the flag set after its own cancellation.
            Thread.interrupted();
            markFinished(key);
        }
    }

    private synchronized void markFinished(K key) {
        activeKeys.remove(key);
        if (pendingRuns.containsKey(key)) {
            notifyAll();
        }
    }

    /** Returns empty once the scheduler is closed. */
    private synchronized Optional<K> awaitDueKey() throws InterruptedException {
        while (!isClosed) {
            Instant now = clock.instant();
            Instant wakeAt = now.plus(MAX_WAIT);
            K bestKey = null;
            double bestScore = Double.NEGATIVE_INFINITY;
            for (Map.Entry<K, PendingRun> entry : pendingRuns.entrySet()) {
                if (activeKeys.contains(entry.getKey())) {
                    continue;
                }
                Instant dueAt = entry.getValue().dueAt();
                Instant startAt = Comparators.max(dueAt, pausedUntil);
                if (startAt.isAfter(now)) {
                    wakeAt = Comparators.min(wakeAt, startAt);
                    continue;
                }
                double score = priority.applyAsDouble(entry.getKey())
                        * Duration.between(dueAt, now).plus(BASE_WAIT).toMillis();
                if (score > bestScore) {
                    bestScore = score;
                    bestKey = entry.getKey();
                }
            }
            if (bestKey != null) {
                pendingRuns.remove(bestKey);
                activeKeys.add(bestKey);
                return Optional.of(bestKey);
            }
            wait(Duration.between(now, wakeAt).toMillis() + 1);
        }
        return Optional.empty();
    }
}
