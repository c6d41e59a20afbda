package dev.freshet.propagator.update;

import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.time.TimePartitioning;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Bisects ranges whose update failed, so that the failing partitions do not block the others. */
final class RangeBisector {
    private RangeBisector() {}

    /**
     * Splits {@code ranges} at the middle of the source data that they read, older half first. Empty if they cannot be
     * split.
     */
    static List<TimeRanges> bisect(Propagation pinned, TimeRanges ranges) {
        TimePartitioning grid = pinned.table().getPartitioning();
        Optional<TimeRange> dataSpan = pinned.sources().stream()
                .filter(source -> !source.bounds().equals(Bounds.all()))
                .flatMap(source -> source.findObjectsReadBy(ranges).stream()
                        .map(DataObject::range)
                        .filter(TimeRange::isBounded)
                        .map(range -> mapToTableTime(source.bounds(), range)))
                .reduce(TimeRanges::union)
                .flatMap(all -> grid.roundOutward(all).intersect(ranges).findSpan())
                .filter(TimeRange::isBounded);
        return dataSpan.stream()
                .flatMap(span -> Stream.of(
                        grid.floor(span.start().plus(span.getLength().dividedBy(2))), span.start(), span.end()))
                .map(splitTime -> List.of(
                        ranges.intersect(TimeRanges.before(splitTime)), ranges.intersect(TimeRanges.from(splitTime))))
                .filter(halves -> halves.stream().noneMatch(TimeRanges::isEmpty))
                .findFirst()
                .orElse(List.of());
    }

    /** The table time that {@code source} affects; {@code source} itself if that is unbounded. */
    private static TimeRanges mapToTableTime(Bounds bounds, TimeRange source) {
        TimeRanges affected = bounds.getAffectedRanges(TimeRanges.of(source));
        return affected.stream().allMatch(TimeRange::isBounded) ? affected : TimeRanges.of(source);
    }
}
