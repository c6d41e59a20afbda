package dev.freshet.runtime;

import dev.failsafe.RetryPolicy;
import dev.failsafe.RetryPolicyBuilder;
import java.time.Duration;

/** Retry delays that double from {@code initialDelay} up to {@code maxDelay}. */
public record ExponentialBackoff(Duration initialDelay, Duration maxDelay) {
    /** Each delay of a retry policy varies by up to this fraction, so that replicas do not retry in step. */
    private static final double JITTER_FACTOR = 0.25;

    private static final int MAX_DOUBLINGS = 30;

    /**
     * Returns {@code min(maxDelay, initialDelay * 2^(failureCount - 1))}, for {@code failureCount >= 1}. It has no jitter, so
     * state machines that use it are deterministic.
     */
    public Duration getDelay(int failureCount) {
        Duration delay = initialDelay.multipliedBy(1L << Math.min(failureCount - 1, MAX_DOUBLINGS));
        return delay.compareTo(maxDelay) < 0 ? delay : maxDelay;
    }

    /** A policy for blocking calls, with these delays and jitter. Its attempts are unlimited unless the caller limits them. */
    public <T> RetryPolicyBuilder<T> newRetryPolicy() {
        return RetryPolicy.<T>builder()
                .withBackoff(initialDelay, maxDelay)
                .withJitter(JITTER_FACTOR)
                .withMaxAttempts(-1);
    }
}
