package dev.freshet.scheduler.policy;

import dev.freshet.model.time.Times;
import java.time.Instant;

/**
 * When a range became stale.
 *
 * @param landedAt when the oldest file that the range lacks arrived, in any upstream table
 * @param staleSince when the range's direct source changed
 */
public record ArrivalTimes(Instant landedAt, Instant staleSince) {
    public static ArrivalTimes of(Instant instant) {
        return new ArrivalTimes(instant, instant);
    }

    public ArrivalTimes mergeEarliest(ArrivalTimes other) {
        return new ArrivalTimes(Times.min(landedAt, other.landedAt), Times.min(staleSince, other.staleSince));
    }
}
