package dev.freshet.scheduler.state;

import dev.freshet.model.definition.RefreshPolicy;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.scheduler.policy.JobCandidate;
import java.time.Instant;

/**
 * Limits a table with a {@code refresh} period to one round of jobs in each period. A round covers the ranges that are
 * due at its start.
 */
public final class RefreshRounds {
    private Instant lastRoundStart = Times.BEGINNING;
    private TimeRanges remainingRanges = TimeRanges.NONE;

    /** The earliest start of the next round. A new revision does not wait. */
    public Instant getNextRoundStart(Propagation propagation) {
        boolean building =
                !propagation.hasBegun() || propagation.directory().draft().isPresent();
        return !building
                        && propagation.table().findDerivation().orElseThrow().refresh()
                                instanceof RefreshPolicy.Periodic every
                ? Times.plus(lastRoundStart, every.period())
                : Times.BEGINNING;
    }

    TimeRanges getAllowedRanges(Propagation propagation, Instant now) {
        return now.isBefore(getNextRoundStart(propagation)) ? remainingRanges : TimeRanges.ALL;
    }

    void recordJobStart(Propagation propagation, JobCandidate candidate, TimeRanges due, Instant now) {
        // A job with no input, as in a new warehouse, must not delay the first rows by a whole period.
        if (!now.isBefore(getNextRoundStart(propagation)) && candidate.input().rowCount() > 0) {
            lastRoundStart = now;
            remainingRanges = due;
        }
        remainingRanges = remainingRanges.minus(candidate.ranges());
    }

    /** Adds {@code ranges} to the current round. */
    void addRanges(TimeRanges ranges) {
        remainingRanges = remainingRanges.union(ranges);
    }

    /** Removes the ranges that are no longer due from the current round. */
    void retainDueRanges(TimeRanges due) {
        if (!remainingRanges.isEmpty()) {
            remainingRanges = remainingRanges.intersect(due);
        }
    }

    public void restoreLastUpdate(Instant updatedAt) {
        lastRoundStart = Times.max(lastRoundStart, updatedAt);
    }
}
