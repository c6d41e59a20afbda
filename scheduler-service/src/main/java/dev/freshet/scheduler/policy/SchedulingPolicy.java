package dev.freshet.scheduler.policy;

import java.time.Duration;
import java.util.function.ToDoubleFunction;

/**
 * The parameters of scheduling. The defaults were tuned with the simulator in {@code bench/}.
 *
 * @param ranking the admitted candidate with the greatest value starts first
 * @param partDuration the target run time of one part of a backlog
 * @param maxQueueTime candidates that have waited longer start first, within {@code overdueRatio} of the tracks' time
 * @param sourceWaitTimeout how long a range waits for pending upstream updates, multiplied by its table's mean run time
 *     in seconds if that exceeds 1
 * @param borrowThreshold a long job may take a reserved track once its table lags by this multiple of the job's run
 *     time, weighted by priority; 0 disables reservation
 * @param maintenanceRatio the ratio of the tracks' time that is guaranteed to rollup, expiry and garbage collection
 * @param compactionDelay the delay between a change to a table without {@code keep} and its compaction
 * @param minJobTimeout the minimum run time after which a job is cancelled
 * @param timeTravel how long old versions are retained before they become garbage
 */
public record SchedulingPolicy(
        ToDoubleFunction<JobCandidate> ranking,
        Duration partDuration,
        Duration maxQueueTime,
        double overdueRatio,
        Duration sourceWaitTimeout,
        double borrowThreshold,
        double maintenanceRatio,
        Duration compactionDelay,
        Duration minJobTimeout,
        Duration timeTravel) {

    public static final SchedulingPolicy DEFAULT = new SchedulingPolicy(
            JobCandidate::computeBenefit,
            Duration.ofSeconds(1),
            Duration.ofMinutes(15),
            0.05,
            Duration.ofSeconds(5),
            2,
            0.05,
            Duration.ofSeconds(30),
            Duration.ofMinutes(10),
            Duration.ofDays(1));
}
