package dev.freshet.simulation;

import dev.freshet.store.Warehouse;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An ingest or propagator process: one thread that runs its queue, and memory that a crash clears. */
final class SimulatedProcess {
    final String name;
    final Warehouse warehouse;
    final SkewedClock clock;

    private final CooperativeScheduler scheduler;
    private final Map<String, Runnable> queue = new LinkedHashMap<>();
    private CooperativeScheduler.Actor actor;
    private int stalledSteps;

    SimulatedProcess(String name, Warehouse warehouse, SkewedClock clock, CooperativeScheduler scheduler) {
        this.name = name;
        this.warehouse = warehouse;
        this.clock = clock;
        this.scheduler = scheduler;
    }

    void submit(String id, Runnable work) {
        queue.putIfAbsent(id, work);
    }

    List<String> getUnfinishedJobIds() {
        return List.copyOf(queue.keySet());
    }

    /** Suspends the process for {@code steps}, as SIGSTOP would. */
    void stall(int steps) {
        stalledSteps = steps;
    }

    boolean isStalled() {
        return stalledSteps > 0;
    }

    /** Runs the process until it next yields in a store request. */
    void runStep() {
        if (isStalled()) {
            stalledSteps--;
        } else if (!queue.isEmpty()) {
            if (actor == null) {
                Map.Entry<String, Runnable> first = queue.entrySet().iterator().next();
                actor = scheduler.new Actor(() -> {
                    first.getValue().run();
                    queue.remove(first.getKey());
                    actor = null;
                });
            }
            actor.schedule();
        }
    }

    void kill() {
        if (actor != null) {
            actor.kill();
        }
    }
}
