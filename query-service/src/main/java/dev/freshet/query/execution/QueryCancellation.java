package dev.freshet.query.execution;

import dev.freshet.model.error.FreshetException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A query's cancellation state, and the actions that stop its current step. Thread-safe. */
public final class QueryCancellation {
    private @Nullable FreshetException reason;
    private final Deque<Runnable> stopActions = new ArrayDeque<>();

    private final long submittedAtNanos = System.nanoTime();
    private final Consumer<Boolean> onSuspension;

    /** {@code onSuspension} receives true when the query begins to wait for its client, and false when it stops waiting. */
    QueryCancellation(Consumer<Boolean> onSuspension) {
        this.onSuspension = onSuspension;
    }

    /** Runs {@code wait}, which blocks on the client, without occupying a slot of the queue. */
    public void runSuspended(Runnable wait) {
        onSuspension.accept(true);
        try {
            wait.run();
        } finally {
            onSuspension.accept(false);
        }
    }

    /** Keeps the first reason. Every call repeats the stop actions, because the engine can miss one. */
    public synchronized void cancel(FreshetException reason) {
        if (this.reason == null) {
            this.reason = reason;
        }
        stopActions.forEach(Runnable::run);
    }

    /** The {@link System#nanoTime} at which the query entered the queue. */
    public long getSubmittedAtNanos() {
        return submittedAtNanos;
    }

    public synchronized Optional<FreshetException> getReason() {
        return Optional.ofNullable(reason);
    }

    /** Throws the reason, if there is one. */
    public synchronized void throwIfCancelled() {
        if (reason != null) {
            throw reason;
        }
    }

    /** Does work that {@code stop} can end from another thread. It is never called once the work has returned. */
    public <T> T runStoppable(Runnable stop, Supplier<T> work) {
        synchronized (this) {
            throwIfCancelled();
            stopActions.push(stop);
        }
        try {
            return work.get();
        } finally {
            synchronized (this) {
                stopActions.pop();
            }
        }
    }

    /** Does work that ends when its thread is interrupted. */
    public <T> T runInterruptible(Supplier<T> work) {
        try {
            return runStoppable(Thread.currentThread()::interrupt, work);
        } finally {
            boolean unused = Thread.interrupted();
        }
    }
}
