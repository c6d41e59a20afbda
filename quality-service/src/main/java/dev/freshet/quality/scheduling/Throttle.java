package dev.freshet.quality.scheduling;

import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;

/**
 * Limits how often and how long one kind of task runs.
 *
 * @param quietPeriod a table's task runs once the table has not changed for this long
 * @param maxDelay or at the latest this long after its first change
 * @param elapsedPerBusy the ratio of elapsed time to busy time; 8 limits the tasks to 1/8 of a thread
 */
record Throttle(Duration quietPeriod, Duration maxDelay, int elapsedPerBusy) {
    /** For checks that readers or a caller wait for. */
    static final Throttle NONE = new Throttle(Duration.ZERO, Duration.ZERO, 0);

    static final Throttle CHECKS = new Throttle(Duration.ofMillis(500), Duration.ofSeconds(5), 8);
    static final Throttle BACKGROUND = new Throttle(Duration.ofSeconds(2), Duration.ofMinutes(1), 100);

    /** The busy time that may be used without a pause after a long idle period. */
    private static final Duration MAX_BURST = Duration.ofSeconds(2);
    /** Keeps one slow task from pausing all tables for hours. */
    private static final Duration MAX_PAUSE = Duration.ofMinutes(5);

    /** A token bucket: returns the earliest start of the next task, given the previous result and a task's run. */
    Instant computeResumeTime(Instant previous, Instant startedAt, Instant endedAt) {
        Instant bucketTime = Times.max(previous, startedAt.minus(MAX_BURST.multipliedBy(elapsedPerBusy)));
        return Times.min(
                bucketTime.plus(Duration.between(startedAt, endedAt).multipliedBy(elapsedPerBusy)),
                endedAt.plus(MAX_PAUSE));
    }
}
