package dev.freshet.simulation;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;

/**
 * Runs blocking code on threads of which exactly one runs at a time, so that a seed determines the interleaving. The
 * driver has no thread of its own: the running thread executes it, since a context switch costs more than most steps.
 */
final class CooperativeScheduler {
    /** Unwinds an actor at its current position, as {@code kill -9} would. Production code never catches it. */
    private static final class ActorKilledError extends Error {
        private static final long serialVersionUID = 1L;
    }

    private static final ExecutorService THREADS = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "simulated-actor");
        thread.setDaemon(true);
        return thread;
    });

    private final Deque<Actor> runQueue = new ArrayDeque<>();
    private final Set<Actor> unfinished = new LinkedHashSet<>();
    private final Semaphore finished = new Semaphore(0);
    private BooleanSupplier driver;
    private boolean isFinished;
    private Throwable failure;
    private Actor runningActor;

    /** One piece of blocking work. */
    final class Actor {
        private final Semaphore permit = new Semaphore(0);
        private final Runnable work;
        private boolean killed;

        Actor(Runnable work) {
            this.work = work;
        }

        /** Queues the actor to run until its next yield, after the driver's current step. */
        void schedule() {
            runQueue.add(this);
        }

        void kill() {
            killed = true;
            schedule();
        }

        private void runWork() {
            unfinished.add(this);
            runningActor = this;
            try {
                work.run();
            } catch (ActorKilledError e) {
                // Its process was killed.
            } catch (Throwable e) {
                fail(e);
            }
            unfinished.remove(this);
        }
    }

    /** Runs {@code steps} until it returns false or anything fails, and then kills the remaining actors. */
    void run(BooleanSupplier steps) {
        driver = steps;
        THREADS.execute(this::runActors);
        finished.acquireUninterruptibly();
        if (failure != null) {
            throw new AssertionError(failure.getMessage(), failure);
        }
    }

    boolean isInActor() {
        return runningActor != null;
    }

    /** Called by an actor. Returns when the actor is next scheduled. */
    void yieldToScheduler() {
        Actor self = runningActor;
        Actor next = self.killed ? self : takeNextActor();
        if (next != self) {
            if (unfinished.contains(next)) {
                next.permit.release();
            } else {
                runQueue.addFirst(next);
                THREADS.execute(this::runActors);
            }
            self.permit.acquireUninterruptibly();
        }
        runningActor = self;
        if (self.killed) {
            throw new ActorKilledError();
        }
    }

    /** Runs new actors on this thread until the next actor is one that is blocked on its own thread. */
    private void runActors() {
        Actor next = takeNextActor();
        for (; next != null && !unfinished.contains(next); next = takeNextActor()) {
            next.runWork();
        }
        (next == null ? finished : next.permit).release();
    }

    /** Null once the driver has finished and no actor remains. */
    private Actor takeNextActor() {
        runningActor = null;
        while (runQueue.isEmpty() && !isFinished) {
            try {
                isFinished = !driver.getAsBoolean();
            } catch (Throwable e) {
                fail(e);
            }
        }
        if (isFinished) {
            runQueue.clear();
            unfinished.stream().findFirst().ifPresent(Actor::kill);
        }
        return runQueue.poll();
    }

    private void fail(Throwable cause) {
        failure = failure == null ? cause : failure;
        isFinished = true;
    }
}
