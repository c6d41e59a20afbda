package dev.freshet.model.time;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A set of instants, as sorted ranges that neither overlap nor adjoin. */
public record TimeRanges(@JsonProperty("ranges") List<TimeRange> ranges) {
    public static final TimeRanges NONE = new TimeRanges(List.of());
    public static final TimeRanges ALL = of(TimeRange.ALL);

    /** Accepts {@code ranges} in any order, overlapping or not. */
    public TimeRanges {
        ranges = List.copyOf(ranges.size() < 2 ? ranges : coalesce(ranges));
    }

    private static List<TimeRange> coalesce(List<TimeRange> ranges) {
        List<TimeRange> sorted = new ArrayList<>(ranges);
        sorted.sort((one, other) -> one.start().compareTo(other.start()));
        List<TimeRange> merged = new ArrayList<>(sorted.size());
        for (TimeRange range : sorted) {
            int last = merged.size() - 1;
            if (last >= 0 && !range.start().isAfter(merged.get(last).end())) {
                merged.set(last, merged.get(last).span(range));
            } else {
                merged.add(range);
            }
        }
        return merged;
    }

    public static TimeRanges of(TimeRange... ranges) {
        return new TimeRanges(List.of(ranges));
    }

    /** Empty unless {@code start} is before {@code end}. */
    public static TimeRanges between(Instant start, Instant end) {
        return start.isBefore(end) ? of(new TimeRange(start, end)) : NONE;
    }

    public static TimeRanges before(Instant end) {
        return between(Times.BEGINNING, end);
    }

    public static TimeRanges from(Instant start) {
        return between(start, Times.END);
    }

    public static TimeRanges unionOf(Stream<TimeRanges> sets) {
        List<TimeRange> all = new ArrayList<>();
        sets.forEachOrdered(set -> all.addAll(set.ranges));
        return new TimeRanges(all);
    }

    public Stream<TimeRange> stream() {
        return ranges.stream();
    }

    public boolean isEmpty() {
        return ranges.isEmpty();
    }

    /** The smallest range that contains the set. */
    public Optional<TimeRange> findSpan() {
        return isEmpty() ? Optional.empty() : Optional.of(ranges.get(0).span(ranges.get(ranges.size() - 1)));
    }

    /** The first instant of the set, or the end of time if it is empty. */
    public Instant getStart() {
        return isEmpty() ? Times.END : ranges.get(0).start();
    }

    public boolean overlaps(TimeRange range) {
        return findFirstEndingAfter(range.start()).filter(range::overlaps).isPresent();
    }

    public boolean overlaps(TimeRanges other) {
        return other.stream().anyMatch(this::overlaps);
    }

    public boolean contains(Instant time) {
        return findFirstEndingAfter(time).filter(range -> range.contains(time)).isPresent();
    }

    public boolean contains(TimeRange range) {
        return findFirstEndingAfter(range.start())
                .filter(candidate -> candidate.contains(range))
                .isPresent();
    }

    public boolean contains(TimeRanges other) {
        return other.stream().allMatch(this::contains);
    }

    public TimeRanges union(TimeRanges other) {
        return other.isEmpty() ? this : isEmpty() ? other : unionOf(Stream.of(this, other));
    }

    public TimeRanges intersect(TimeRanges other) {
        List<TimeRange> intersection = new ArrayList<>();
        int index = 0;
        int otherIndex = 0;
        while (index < ranges.size() && otherIndex < other.ranges.size()) {
            ranges.get(index).intersect(other.ranges.get(otherIndex)).ifPresent(intersection::add);
            if (ranges.get(index).end().isBefore(other.ranges.get(otherIndex).end())) {
                index++;
            } else {
                otherIndex++;
            }
        }
        return new TimeRanges(intersection);
    }

    public TimeRanges minus(TimeRanges other) {
        return isEmpty() || other.isEmpty() ? this : intersect(other.complement());
    }

    public TimeRanges complement() {
        List<TimeRange> gaps = new ArrayList<>();
        Instant next = Times.BEGINNING;
        for (TimeRange range : ranges) {
            if (next.isBefore(range.start())) {
                gaps.add(new TimeRange(next, range.start()));
            }
            next = range.end();
        }
        if (next.isBefore(Times.END)) {
            gaps.add(new TimeRange(next, Times.END));
        }
        return new TimeRanges(gaps);
    }

    /** The union of the results of {@code mapper} for each range. */
    public TimeRanges map(Function<TimeRange, TimeRanges> mapper) {
        return unionOf(stream().map(mapper));
    }

    /** A superset of at most {@code maxRangeCount} ranges, made by filling the shortest gaps. */
    public TimeRanges coarsen(int maxRangeCount) {
        if (ranges.size() <= maxRangeCount) {
            return this;
        }
        return union(new TimeRanges(complement().stream()
                .filter(gap -> gap.start().isAfter(getStart())
                        && gap.end().isBefore(findSpan().orElseThrow().end()))
                .sorted(Comparator.comparing(TimeRange::getLength))
                .limit(ranges.size() - maxRangeCount)
                .toList()));
    }

    private Optional<TimeRange> findFirstEndingAfter(Instant time) {
        int low = 0;
        int high = ranges.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (ranges.get(middle).end().isAfter(time)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low < ranges.size() ? Optional.of(ranges.get(low)) : Optional.empty();
    }

    @Override
    public String toString() {
        return ranges.toString();
    }
}
