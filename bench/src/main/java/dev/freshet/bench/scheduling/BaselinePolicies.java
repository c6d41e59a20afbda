package dev.freshet.bench.scheduling;

import dev.freshet.scheduler.policy.JobCandidate;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import java.time.Duration;
import java.util.function.ToDoubleFunction;

/**
 * Simpler policies for the same scheduler. They merge waiting ranges and inherit priorities, but do not split backlogs,
 * reserve tracks, wait for sources or promote overdue work.
 */
final class BaselinePolicies {
    static final Duration NEVER = Duration.ofDays(365);

    private BaselinePolicies() {}

    static SchedulingPolicy createFifo() {
        return createPolicy(candidate -> -getArrivalSeconds(candidate), NEVER, Duration.ZERO);
    }

    /** By priority, and within a priority by deadline, which is the arrival of the table's next file. */
    static SchedulingPolicy createEarliestDeadlineFirst(SchedulingWorkload workload) {
        return createPolicy(
                candidate -> candidate.priority() * 1e7
                        - getArrivalSeconds(candidate)
                        - workload.getTable(candidate.table().name()).period().toSeconds(),
                NEVER,
                Duration.ZERO);
    }

    /** For a system with unlimited tracks. It waits for pending sources, so that no range is computed twice. */
    static SchedulingPolicy createUnconstrained(Duration partDuration) {
        return createPolicy(candidate -> 0, partDuration, NEVER);
    }

    private static double getArrivalSeconds(JobCandidate candidate) {
        return Duration.between(SchedulingWorkload.START, candidate.arrival().staleSince())
                        .toMillis()
                / 1e3;
    }

    private static SchedulingPolicy createPolicy(
            ToDoubleFunction<JobCandidate> ranking, Duration partDuration, Duration sourceWaitTimeout) {
        return new SchedulingPolicy(ranking, partDuration, NEVER, 0, sourceWaitTimeout, 0, 0, NEVER, NEVER, NEVER);
    }
}
