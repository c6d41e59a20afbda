package dev.freshet.scheduler.worker;

import dev.freshet.bus.message.Job;
import dev.freshet.scheduler.cost.Seconds;
import dev.freshet.scheduler.policy.JobCandidate;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A job that was sent to a worker.
 *
 * @param candidate the candidate of an update; empty for maintenance
 * @param startVersion the table's version when the job started
 */
public record RunningJob(Job job, Optional<JobCandidate> candidate, long startVersion, Instant startedAt) {
    /** The assumed run time of a maintenance job, whose work is bounded. */
    public static final double MAINTENANCE_ESTIMATE_SECONDS = 1;

    private static final double TIMEOUT_ESTIMATE_FACTOR = 20;

    public double getEstimatedSeconds() {
        return candidate.isPresent() ? candidate.get().estimatedSeconds() : MAINTENANCE_ESTIMATE_SECONDS;
    }

    boolean requiresIsolation() {
        return candidate.isPresent() && candidate.get().requiresIsolation();
    }

    /** A job that has exceeded its estimate is expected to need half of its elapsed time more. */
    public double estimateRemainingSeconds(Instant now) {
        double elapsedSeconds = Seconds.between(startedAt, now);
        return elapsedSeconds < getEstimatedSeconds() ? getEstimatedSeconds() - elapsedSeconds : elapsedSeconds / 2;
    }

    /** The timeout doubles with each recorded crash, up to 64 times, so that a slow job eventually completes. */
    public boolean isTimedOut(Instant now, SchedulingPolicy policy) {
        double timeoutSeconds =
                Math.max(Seconds.of(policy.minJobTimeout()), TIMEOUT_ESTIMATE_FACTOR * getEstimatedSeconds());
        return Seconds.between(startedAt, now)
                > timeoutSeconds
                        * (1 << Math.min(candidate.map(JobCandidate::crashCount).orElse(0), 6));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RunningJob running && job.id().equals(running.job.id());
    }

    @Override
    public int hashCode() {
        return job.id().hashCode();
    }
}
