package dev.freshet.scheduler.failure;

import dev.freshet.model.time.TimeRangeEntry;
import dev.freshet.model.time.TimeRangeMap;
import dev.freshet.model.time.TimeRanges;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;

/**
 * Counts worker crashes and timeouts for each range of a table. After {@code ISOLATION_THRESHOLD} (2) crashes, a range
 * runs alone and is bisected. A crashing range that cannot be bisected is quarantined and retried with backoff.
 */
public final class CrashCounter {
    public static final int ISOLATION_THRESHOLD = 2;

    private final BackoffTimer quarantineBackoff = new BackoffTimer(Duration.ofMinutes(5), Duration.ofHours(6));
    private TimeRangeMap<Integer> counts = TimeRangeMap.empty();
    private TimeRanges quarantinedRanges = TimeRanges.NONE;

    public int getMaxCrashCount(TimeRanges ranges) {
        return counts.findWithin(ranges).stream()
                .mapToInt(TimeRangeEntry::value)
                .max()
                .orElse(0);
    }

    public TimeRanges getIsolatedRanges() {
        return new TimeRanges(counts.getEntries().stream()
                .filter(run -> run.value() >= ISOLATION_THRESHOLD)
                .map(TimeRangeEntry::range)
                .toList());
    }

    /** Selects the isolated range with the fewest crashes, so that healthy ranges do not wait for the faulty one. */
    public TimeRanges selectNextIsolated(TimeRanges isolated) {
        return counts.findWithin(isolated).stream()
                .min(Comparator.comparing(TimeRangeEntry::value))
                .map(run -> TimeRanges.of(run.range()))
                .orElse(TimeRanges.NONE);
    }

    /** The quarantined ranges, until the backoff expires. */
    public TimeRanges getBlockedRanges(Instant now) {
        return quarantineBackoff.isExpired(now) ? TimeRanges.NONE : quarantinedRanges;
    }

    public Instant getQuarantineEnd() {
        return quarantineBackoff.getDeadline();
    }

    public void recordCrash(TimeRanges ranges, int crashCount) {
        counts = counts.with(ranges, crashCount);
    }

    public void quarantineRanges(TimeRanges ranges, Instant now) {
        quarantinedRanges = quarantinedRanges.union(ranges);
        quarantineBackoff.recordAttempt(now);
    }

    /** Lets quarantined ranges run again, still in isolation. */
    public void releaseQuarantine(TimeRanges ranges) {
        quarantinedRanges = quarantinedRanges.minus(ranges);
    }

    public void clearCrashes(TimeRanges ranges) {
        if (counts.size() > 0) {
            counts = counts.without(ranges);
            releaseQuarantine(ranges);
        }
        if (counts.size() == 0) {
            quarantineBackoff.reset();
        }
    }
}
