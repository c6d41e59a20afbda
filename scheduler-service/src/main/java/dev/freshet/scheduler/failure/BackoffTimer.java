package dev.freshet.scheduler.failure;

import dev.freshet.model.time.Times;
import dev.freshet.runtime.ExponentialBackoff;
import java.time.Duration;
import java.time.Instant;

/**
 * The deadline of an exponential backoff: {@code min(initialInterval * 2^attemptCount, maxInterval)} after an attempt.
 */
public final class BackoffTimer {
    private final ExponentialBackoff backoff;
    private int attemptCount;
    private Instant deadline = Times.BEGINNING;

    public BackoffTimer(Duration initialInterval, Duration maxInterval) {
        this.backoff = new ExponentialBackoff(initialInterval, maxInterval);
    }

    public void recordAttempt(Instant now) {
        deadline = now.plus(backoff.getDelay(++attemptCount));
    }

    public void reset() {
        attemptCount = 0;
        deadline = Times.BEGINNING;
    }

    public boolean isExpired(Instant now) {
        return !now.isBefore(deadline);
    }

    public Instant getDeadline() {
        return deadline;
    }

    public int getAttemptCount() {
        return attemptCount;
    }
}
