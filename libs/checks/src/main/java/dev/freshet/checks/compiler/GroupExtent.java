package dev.freshet.checks.compiler;

import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.time.TimePartitioning;
import dev.freshet.model.time.TimeRanges;
import java.time.Duration;
import java.util.Optional;

/**
 * The grouping attribute that limits the time span of each group.
 *
 * @param bounds map the attribute's value to the times of the rows that have it
 */
public record GroupExtent(CheckAttribute slot, Bounds bounds) {
    /** The time of every row that shares a group with a row in the ranges. */
    public TimeRanges expandToGroups(TimeRanges ranges) {
        return bounds.getSourceRanges(bounds.getAffectedRanges(ranges));
    }

    /** The maximum time span of a group, if it is bounded. */
    public Optional<Duration> findMaxLength() {
        Bounds.Shift reach = bounds.toShift();
        return reach.before().flatMap(before -> reach.after().map(before::plus));
    }

    /** The slots, if the attribute is a plain time bucket. */
    public Optional<TimePartitioning> findPartitioning() {
        return bounds instanceof Bounds.Bucket bucket ? Optional.of(bucket.grid()) : Optional.empty();
    }
}
