package dev.freshet.scheduler.policy;

import dev.freshet.scheduler.cost.Seconds;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A token bucket that guarantees a ratio of the tracks' time to work that ranking alone would starve. */
public final class TrackTimeBudget {
    /** Unused credit accrues for at most this many seconds. */
    private static final double MAX_ACCRUAL_SECONDS = 60;

    private final double trackTimeRatio;
    private final Map<String, Double> chargedSecondsByJobId = new HashMap<>();
    private double creditSeconds;
    private Optional<Instant> updatedAt = Optional.empty();

    public TrackTimeBudget(double trackTimeRatio) {
        this.trackTimeRatio = trackTimeRatio;
    }

    public boolean hasCredit(int trackCount, Instant now) {
        double elapsed = Math.max(0, Seconds.between(updatedAt.orElse(now), now));
        creditSeconds = Math.min(
                creditSeconds + elapsed * trackTimeRatio * trackCount,
                MAX_ACCRUAL_SECONDS * trackTimeRatio * trackCount);
        updatedAt = Optional.of(now);
        return creditSeconds > 0;
    }

    public void chargeJob(String jobId, double estimatedSeconds) {
        chargedSecondsByJobId.put(jobId, estimatedSeconds);
        creditSeconds -= estimatedSeconds;
    }

    /** Replaces the estimate that was charged for {@code jobId}, if any, with the {@code seconds} that it ran. */
    public void correctCharge(String jobId, double seconds) {
        Double chargedSeconds = chargedSecondsByJobId.remove(jobId);
        if (chargedSeconds != null) {
            creditSeconds += chargedSeconds - seconds;
        }
    }
}
