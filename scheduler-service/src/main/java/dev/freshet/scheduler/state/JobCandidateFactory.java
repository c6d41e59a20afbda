package dev.freshet.scheduler.state;

import dev.freshet.model.propagation.InputEstimate;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.scheduler.cost.Seconds;
import dev.freshet.scheduler.policy.ArrivalTimes;
import dev.freshet.scheduler.policy.JobCandidate;
import dev.freshet.scheduler.policy.RangeSplitter;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import dev.freshet.scheduler.policy.TrackReservation;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Builds one table's next job from its ready ranges: splits them, and estimates the gain and the run time. */
public final class JobCandidateFactory {
    /** A part runs for at least this multiple of a job's fixed cost, or the table might never catch up. */
    private static final double MIN_PART_TO_FIXED_COST_RATIO = 10;

    private static final double MIN_GAIN_SECONDS = 0.001;

    private final TableNode node;
    private final SchedulingPolicy policy;
    private TimeRanges deferredRanges = TimeRanges.NONE;
    private Instant lastPartStartedAt = Times.BEGINNING;

    /** The arrival time of the last change that the table reflected before the deferred ranges became stale. */
    private Instant backlogStart = Times.END;

    /** The arrival time of the newest change that a job covers. */
    private Optional<Instant> reflectedUpTo = Optional.empty();

    private Optional<Instant> metadataPendingSince = Optional.empty();

    JobCandidateFactory(TableNode node, SchedulingPolicy policy) {
        this.node = node;
        this.policy = policy;
    }

    JobCandidate createNextCandidate(Propagation propagation, TimeRanges ready, Instant now) {
        JobCandidate whole = createUnsplitCandidate(propagation, ready, now);
        if (!propagation.isSplittable()) {
            return whole;
        }
        TimeRanges part = whole.requiresIsolation() ? bisectRanges(propagation, whole) : selectPart(propagation, whole);
        return part.equals(ready) ? whole : createCandidate(propagation, part, ready.minus(part), now);
    }

    JobCandidate createUnsplitCandidate(Propagation propagation, TimeRanges ranges, Instant now) {
        return createCandidate(propagation, ranges, TimeRanges.NONE, now);
    }

    JobCandidate createMetadataCandidate(Instant now) {
        Instant since = metadataPendingSince.orElse(now);
        metadataPendingSince = Optional.of(since);
        return new JobCandidate(
                node.getTable(),
                node.getPriority(),
                TimeRanges.NONE,
                TimeRanges.NONE,
                InputEstimate.NONE,
                computeGainSeconds(since),
                node.getBacklog().getFixedCostSeconds(),
                ArrivalTimes.of(since),
                since,
                false,
                0);
    }

    /** The newest half of the ranges by input, or all of them if they cannot be split. */
    static TimeRanges bisectRanges(Propagation propagation, JobCandidate candidate) {
        return RangeSplitter.splitNewest(
                propagation,
                candidate.ranges(),
                input -> input.rowCount() <= candidate.input().rowCount() / 2);
    }

    private TimeRanges selectPart(Propagation propagation, JobCandidate whole) {
        TableBacklog backlog = node.getBacklog();
        double limit = getMaxPartSeconds();
        List<TimeRange> ranges = whole.ranges().ranges();
        if (ranges.size() > 1 && !deferredRanges.overlaps(whole.ranges()) && whole.estimatedSeconds() > limit / 4) {
            TimeRanges live = TimeRanges.of(ranges.get(ranges.size() - 1));
            if (TrackReservation.isMuchShorter(
                    backlog.estimateSeconds(InputEstimate.of(propagation, live)), whole.estimatedSeconds())) {
                return live;
            }
        }
        return whole.estimatedSeconds() <= 1.5 * limit
                ? whole.ranges()
                : RangeSplitter.splitNewest(
                        propagation, whole.ranges(), input -> backlog.estimateSeconds(input) <= limit);
    }

    private double getMaxPartSeconds() {
        return Math.max(
                Seconds.of(policy.partDuration()),
                MIN_PART_TO_FIXED_COST_RATIO * node.getBacklog().getFixedCostSeconds());
    }

    private JobCandidate createCandidate(
            Propagation propagation, TimeRanges ranges, TimeRanges remainder, Instant now) {
        TableBacklog backlog = node.getBacklog();
        InputEstimate input = InputEstimate.of(propagation, ranges);
        ArrivalTimes arrival = backlog.findOldestArrival(ranges).orElse(ArrivalTimes.of(now));
        boolean isDeferred = deferredRanges.overlaps(ranges);
        // A part's gain is its length, capped at the table's lag, or a long backfill would outrank all live updates.
        double span = Seconds.ofRanges(ranges);
        boolean isPart = isDeferred || !remainder.isEmpty();
        double age = isDeferred
                ? Seconds.between(Times.min(backlogStart, arrival.staleSince()), now)
                : computeGainSeconds(arrival.staleSince());
        double gain = isPart ? Math.max(MIN_GAIN_SECONDS, Math.min(span, age)) : age;
        double estimate = backlog.estimateSeconds(input);
        return new JobCandidate(
                node.getTable(),
                node.getPriority(),
                ranges,
                remainder,
                input,
                gain,
                node.getTable().readsItself() ? Math.min(estimate, getMaxPartSeconds()) : estimate,
                arrival,
                isDeferred ? Times.max(arrival.staleSince(), lastPartStartedAt) : arrival.staleSince(),
                isPart && span + Seconds.ofRanges(remainder) > 2 * age,
                backlog.getMaxCrashCount(ranges));
    }

    /** Uses arrival times, because row times are rounded by time buckets and compressed by replays. */
    private double computeGainSeconds(Instant since) {
        return Math.max(MIN_GAIN_SECONDS, Seconds.between(getReflectedUpTo(since), node.getInputChangedAt()));
    }

    private Instant getReflectedUpTo(Instant behindSince) {
        Instant updatedAt = node.getNewestDirectory().version() == 0
                ? behindSince
                : node.getNewestDirectory().committedAt();
        return Times.min(behindSince, reflectedUpTo.orElse(updatedAt));
    }

    /** Discards the deferred ranges that are no longer due, and returns the others. */
    TimeRanges retainDeferredRanges(TimeRanges due) {
        if (!deferredRanges.isEmpty()) {
            deferredRanges = deferredRanges.intersect(due);
        }
        return deferredRanges;
    }

    boolean hasStartedJob() {
        return !lastPartStartedAt.equals(Times.BEGINNING) || reflectedUpTo.isPresent();
    }

    void recordJobStart(JobCandidate candidate, Instant now) {
        boolean isDeferred = deferredRanges.overlaps(candidate.ranges());
        boolean opensBacklog =
                deferredRanges.isEmpty() && !candidate.remainder().isEmpty();
        if (opensBacklog) {
            backlogStart = getReflectedUpTo(candidate.arrival().staleSince());
        }
        if (isDeferred || opensBacklog) {
            lastPartStartedAt = now;
        }
        if (!isDeferred) {
            reflectedUpTo = Optional.of(
                    Times.max(node.getInputChangedAt(), candidate.arrival().staleSince()));
        }
        deferredRanges = deferredRanges.minus(candidate.ranges()).union(candidate.remainder());
        metadataPendingSince = Optional.empty();
    }

    /** Restores the gain of a job that did not finish its ranges. */
    void recordJobAbort(JobCandidate candidate) {
        reflectedUpTo = reflectedUpTo.map(instant -> instant.minus(Seconds.toDuration(candidate.gainSeconds())));
    }
}
