package dev.freshet.quality.scheduling;

import dev.freshet.model.error.FreshetException;
import dev.freshet.runtime.KeyedTaskScheduler;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.Consumer;

/** Runs one kind of task for scheduled tables on one thread, under a {@link Throttle}. Thread-safe. */
final class ThrottledTaskQueue implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(ThrottledTaskQueue.class.getName());

    private final Throttle throttle;
    private final InstantSource clock;
    private final Consumer<String> task;
    private final Consumer<String> onFailure;
    private final KeyedTaskScheduler<String> scheduler;
    private volatile boolean isClosed;
    /** Used only by the scheduler's thread. */
    private Instant resumeAt = Instant.EPOCH;

    /** {@code task} and {@code onFailure} receive a table id. */
    ThrottledTaskQueue(
            String name, Throttle throttle, InstantSource clock, Consumer<String> task, Consumer<String> onFailure) {
        this.throttle = throttle;
        this.clock = clock;
        this.task = task;
        this.onFailure = onFailure;
        this.scheduler = new KeyedTaskScheduler<>(name, 1, clock, this::runTask);
    }

    void schedule(String tableId) {
        scheduler.debounce(tableId, throttle.quietPeriod(), throttle.maxDelay());
    }

    @Override
    public void close() {
        isClosed = true;
        scheduler.close();
    }

    private void runTask(String tableId) {
        Instant startedAt = clock.instant();
        try {
            task.accept(tableId);
        } catch (RuntimeException | OutOfMemoryError e) {
            if (!isClosed) {
                LOG.log(
                        System.Logger.Level.WARNING,
                        "The quality task for table " + tableId + " failed and will be retried: " + e,
                        e instanceof FreshetException ? null : e);
                onFailure.accept(tableId);
            }
        }
        resumeAt = throttle.computeResumeTime(resumeAt, startedAt, clock.instant());
        scheduler.pauseUntil(resumeAt);
    }
}
