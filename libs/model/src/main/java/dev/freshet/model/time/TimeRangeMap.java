package dev.freshet.model.time;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pcollections.TreePMap;

/**
 * An immutable map from time ranges to values, which coalesces adjacent entries with equal values. An update costs
 * O(log n) for each entry that it overlaps.
 */
public final class TimeRangeMap<V> {
    private final TreePMap<Instant, TimeRangeEntry<V>> byEnd;

    private TimeRangeMap(TreePMap<Instant, TimeRangeEntry<V>> byEnd) {
        this.byEnd = byEnd;
    }

    public static <V> TimeRangeMap<V> empty() {
        return new TimeRangeMap<>(TreePMap.<Instant, TimeRangeEntry<V>>empty());
    }

    public static <V> TimeRangeMap<V> of(List<TimeRangeEntry<V>> entries) {
        TimeRangeMap<V> all = empty();
        for (TimeRangeEntry<V> entry : entries) {
            all = all.with(entry.range(), entry.value());
        }
        return all;
    }

    public int size() {
        return byEnd.size();
    }

    public List<TimeRangeEntry<V>> getEntries() {
        return List.copyOf(byEnd.values());
    }

    /** The time that has a value. */
    public TimeRanges getCoveredRanges() {
        return new TimeRanges(byEnd.values().stream().map(TimeRangeEntry::range).toList());
    }

    /** The entries that overlap {@code range}, unclipped and in order, as a view with an O(log n) size. */
    public Collection<TimeRangeEntry<V>> findOverlapping(TimeRange range) {
        Map.Entry<Instant, TimeRangeEntry<V>> last = byEnd.ceilingEntry(range.end());
        Instant lastEnd = last != null && last.getValue().range().overlaps(range) ? last.getKey() : range.end();
        return byEnd.subMap(range.start(), false, lastEnd, true).values();
    }

    /** The entries that overlap {@code ranges}, clipped to them and in order. */
    public List<TimeRangeEntry<V>> findWithin(TimeRanges ranges) {
        List<TimeRangeEntry<V>> parts = new ArrayList<>();
        for (TimeRange range : ranges.ranges()) {
            for (TimeRangeEntry<V> entry : findOverlapping(range)) {
                parts.add(new TimeRangeEntry<>(entry.range().intersect(range).orElseThrow(), entry.value()));
            }
        }
        return parts;
    }

    public TimeRangeMap<V> with(TimeRanges ranges, V value) {
        TimeRangeMap<V> result = this;
        for (TimeRange range : ranges.ranges()) {
            result = result.with(range, value);
        }
        return result;
    }

    public TimeRangeMap<V> with(TimeRange range, V value) {
        TreePMap<Instant, TimeRangeEntry<V>> map = removeRange(byEnd, range);
        TimeRange merged = range;
        TimeRangeEntry<V> before = map.get(range.start());
        if (before != null && before.value().equals(value)) {
            merged = merged.span(before.range());
            map = map.minus(range.start());
        }
        Map.Entry<Instant, TimeRangeEntry<V>> next = map.higherEntry(range.end());
        if (next != null
                && next.getValue().range().start().equals(range.end())
                && next.getValue().value().equals(value)) {
            merged = merged.span(next.getValue().range());
        }
        return new TimeRangeMap<>(map.plus(merged.end(), new TimeRangeEntry<>(merged, value)));
    }

    public TimeRangeMap<V> without(TimeRanges ranges) {
        TreePMap<Instant, TimeRangeEntry<V>> map = byEnd;
        for (TimeRange range : ranges.ranges()) {
            map = removeRange(map, range);
        }
        return new TimeRangeMap<>(map);
    }

    private static <V> TreePMap<Instant, TimeRangeEntry<V>> removeRange(
            TreePMap<Instant, TimeRangeEntry<V>> from, TimeRange range) {
        TreePMap<Instant, TimeRangeEntry<V>> map = from;
        for (TimeRangeEntry<V> entry : new TimeRangeMap<>(from).findOverlapping(range)) {
            map = map.minus(entry.range().end());
            for (TimeRange remainder :
                    TimeRanges.of(entry.range()).minus(TimeRanges.of(range)).ranges()) {
                map = map.plus(remainder.end(), new TimeRangeEntry<>(remainder, entry.value()));
            }
        }
        return map;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TimeRangeMap<?> entries && byEnd.equals(entries.byEnd);
    }

    @Override
    public int hashCode() {
        return byEnd.hashCode();
    }

    @Override
    public String toString() {
        return getEntries().toString();
    }
}
