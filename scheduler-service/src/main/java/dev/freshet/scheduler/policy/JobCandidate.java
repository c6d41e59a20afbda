package dev.freshet.scheduler.policy;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.propagation.InputEstimate;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.scheduler.failure.CrashCounter;
import java.time.Instant;

/**
 * An update that could start now.
 *
 * @param priority the inherited priority
 * @param ranges empty if the job only commits metadata, such as an edge
 * @param remainder the ranges that splitting deferred to later jobs
 * @param gainSeconds the freshness that the job adds
 * @param waitingSince its arrival, or the start of the previous part of the same backlog
 * @param backfill whether its backlog spans far more time than the table has lagged
 * @param crashCount the consecutive worker crashes and timeouts on these ranges
 */
public record JobCandidate(
        Table table,
        double priority,
        TimeRanges ranges,
        TimeRanges remainder,
        InputEstimate input,
        double gainSeconds,
        double estimatedSeconds,
        ArrivalTimes arrival,
        Instant waitingSince,
        boolean backfill,
        int crashCount) {

    /** The ranking of Max Benefit: {@code priority * gainSeconds / estimatedSeconds}. */
    public double computeBenefit() {
        return priority * gainSeconds / estimatedSeconds;
    }

    /** Whether it must run alone on a worker, so that a crash affects no other job and is attributable. */
    public boolean requiresIsolation() {
        return crashCount >= CrashCounter.ISOLATION_THRESHOLD;
    }
}
