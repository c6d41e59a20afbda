package dev.freshet.runtime;

import com.google.common.util.concurrent.Futures;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Creates named daemon threads, and records those that die, so that the liveness probe fails. */
public final class Threads {
    private static final System.Logger LOG = System.getLogger(Threads.class.getName());
    private static final Set<String> FAILED_NAMES = new ConcurrentSkipListSet<>();

    private Threads() {}

    /** For a pool, which replaces a thread that dies. Only an {@link Error} counts as a failure, since state may be lost. */
    public static ThreadFactory named(String name) {
        return task -> newThread(name, task, failure -> failure instanceof Error);
    }

    /** A thread that the process needs for as long as it runs, so that any uncaught throwable is a failure. */
    public static Thread newSupervisedThread(String name, Runnable task) {
        return newThread(name, task, failure -> true);
    }

    /** One thread for delayed and periodic tasks, whose errors a plain executor would hide. It drops tasks after shutdown. */
    public static ScheduledThreadPoolExecutor newScheduler(String name) {
        return new ScheduledThreadPoolExecutor(1, named(name), new ThreadPoolExecutor.DiscardPolicy()) {
            @Override
            protected void afterExecute(Runnable task, @Nullable Throwable thrown) {
                if (task instanceof RunnableScheduledFuture<?> future && future.isDone() && !future.isCancelled()) {
                    try {
                        Futures.getDone(future);
                    } catch (ExecutionException e) {
                        recordFailure(
                                Thread.currentThread(),
                                Objects.requireNonNullElse(e.getCause(), e),
                                future.isPeriodic() || e.getCause() instanceof Error);
                    }
                }
            }
        };
    }

    /** The names of the threads that have failed since the process started. */
    public static List<String> getFailedNames() {
        return List.copyOf(FAILED_NAMES);
    }

    private static Thread newThread(String name, Runnable task, Predicate<Throwable> isFatal) {
        Thread thread = new Thread(task, "freshet-" + name);
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((failed, failure) -> recordFailure(failed, failure, isFatal.test(failure)));
        return thread;
    }

    private static void recordFailure(Thread thread, Throwable failure, boolean isFatal) {
        if (isFatal) {
            FAILED_NAMES.add(thread.getName());
        }
        LOG.log(
                isFatal ? System.Logger.Level.ERROR : System.Logger.Level.WARNING,
                "A task of " + thread.getName() + " failed"
                        + (isFatal ? "; /q/health/live fails until the process is restarted." : "."),
                failure);
    }
}
