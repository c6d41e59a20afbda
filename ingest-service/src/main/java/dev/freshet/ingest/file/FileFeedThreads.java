package dev.freshet.ingest.file;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.freshet.ingest.file.FeedStateMachine.Activity;
import dev.freshet.runtime.KeyedTaskScheduler;
import dev.freshet.runtime.Threads;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;

/** The threads that the file feeds of one replica share. */
final class FileFeedThreads implements AutoCloseable {
    private static final int LIST_THREAD_COUNT = 4;
    private static final int PROBE_THREAD_COUNT = 4;
    private static final int FETCH_THREAD_COUNT = 8;
    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(5);

    private record Task(Runnable action, double priority) {}

    private final ScheduledThreadPoolExecutor eventLoop = Threads.newScheduler("ingest-events");
    private final ExecutorService fetchPool =
            Executors.newFixedThreadPool(FETCH_THREAD_COUNT, Threads.named("ingest-fetch"));
    private final Map<Activity, KeyedTaskScheduler<Task>> workers;

    /** Each running activity holds one permit, so that {@link #close} can wait for all. */
    private final Semaphore activityPermits = new Semaphore(Integer.MAX_VALUE);

    FileFeedThreads(int loadThreadCount, InstantSource clock) {
        eventLoop.setRemoveOnCancelPolicy(true);
        eventLoop.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        KeyedTaskScheduler<Task> probePool = createPool("probe", PROBE_THREAD_COUNT, clock);
        workers = Map.of(
                Activity.LOAD,
                createPool("load", loadThreadCount, clock),
                Activity.LIST,
                createPool("list", LIST_THREAD_COUNT, clock),
                Activity.PROBE,
                probePool,
                Activity.REPORT,
                probePool);
    }

    /** The one thread that calls the state machines. Its tasks must not block. */
    ScheduledExecutorService getEventLoop() {
        return eventLoop;
    }

    /** Downloads, hashes and extracts the files of batches. */
    Executor getFetchPool() {
        return fetchPool;
    }

    void submitActivity(Activity activity, Runnable action, double priority) {
        Objects.requireNonNull(workers.get(activity)).scheduleNow(new Task(action, priority));
    }

    /** A load that outlasts the timeout commits all or nothing. */
    @Override
    public void close() {
        if (eventLoop.isShutdown()) {
            return;
        }
        workers.values().forEach(KeyedTaskScheduler::close);
        boolean unused =
                Uninterruptibles.tryAcquireUninterruptibly(activityPermits, Integer.MAX_VALUE, SHUTDOWN_TIMEOUT);
        fetchPool.shutdown();
        MoreExecutors.shutdownAndAwaitTermination(eventLoop, SHUTDOWN_TIMEOUT);
    }

    private KeyedTaskScheduler<Task> createPool(String name, int threadCount, InstantSource clock) {
        return new KeyedTaskScheduler<>("ingest-" + name, threadCount, clock, this::runTask, Task::priority);
    }

    private void runTask(Task task) {
        if (!activityPermits.tryAcquire()) {
            return;
        }
        try {
            task.action().run();
        } finally {
            activityPermits.release();
        }
    }
}
