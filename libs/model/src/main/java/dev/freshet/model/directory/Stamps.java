package dev.freshet.model.directory;

import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRangeEntry;
import dev.freshet.model.time.TimeRangeMap;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.pcollections.TreePSet;

/** For each range of a table, the version that last changed its rows; indexed both by time and by version. */
public final class Stamps {
    private static final Comparator<TimeRangeEntry<Long>> BY_STAMP = Comparator.<TimeRangeEntry<Long>, Long>comparing(
                    TimeRangeEntry::value)
            .thenComparing(run -> run.range().start());

    public static final Stamps EMPTY = new Stamps(TimeRangeMap.empty(), TreePSet.empty(BY_STAMP));

    private final TimeRangeMap<Long> byTime;
    private final TreePSet<TimeRangeEntry<Long>> byStamp;

    private Stamps(TimeRangeMap<Long> byTime, TreePSet<TimeRangeEntry<Long>> byStamp) {
        this.byTime = byTime;
        this.byStamp = byStamp;
    }

    public static Stamps of(List<TimeRangeEntry<Long>> runs) {
        TimeRangeMap<Long> byTime = TimeRangeMap.of(runs);
        return new Stamps(byTime, TreePSet.from(BY_STAMP, byTime.getEntries()));
    }

    public TimeRangeMap<Long> getByTime() {
        return byTime;
    }

    /** The ranges that changed after {@code version}. The cost is proportional to their number, not to the history. */
    public TimeRanges findChangedSince(long version) {
        return findChangedSince(version, TimeRanges.ALL);
    }

    /** As {@link #findChangedSince(long)}, limited to {@code window}. It scans whichever index has fewer candidates. */
    public TimeRanges findChangedSince(long version, TimeRanges window) {
        Optional<TimeRange> span = window.findSpan();
        if (span.isEmpty()) {
            return TimeRanges.NONE;
        }
        Collection<TimeRangeEntry<Long>> newer =
                byStamp.tailSet(new TimeRangeEntry<>(TimeRange.ALL, version + 1), true);
        Collection<TimeRangeEntry<Long>> inside = byTime.findOverlapping(span.get());
        List<TimeRange> changed = new ArrayList<>();
        for (TimeRangeEntry<Long> run : newer.size() < inside.size() ? newer : inside) {
            if (run.value() > version) {
                changed.add(run.range());
            }
        }
        return new TimeRanges(changed).intersect(window);
    }

    Stamps with(TimeRanges ranges, long stamp) {
        Stamps result = this;
        for (TimeRange range : ranges.ranges()) {
            result = result.reindex(result.byTime.with(range, stamp), range);
        }
        return result;
    }

    private Stamps reindex(TimeRangeMap<Long> next, TimeRange modifiedRange) {
        TimeRange expandedRange = new TimeRange(
                Times.minus(modifiedRange.start(), Times.TICK), Times.plus(modifiedRange.end(), Times.TICK));
        return new Stamps(
                next,
                byStamp.minusAll(byTime.findOverlapping(expandedRange)).plusAll(next.findOverlapping(expandedRange)));
    }
}
