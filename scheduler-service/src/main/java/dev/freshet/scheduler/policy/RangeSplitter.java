package dev.freshet.scheduler.policy;

import dev.freshet.model.propagation.InputEstimate;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;

/** Splits the newest part off a table's stale ranges, in whole partitions. Its cost is proportional to that part. */
public final class RangeSplitter {
    /** The maximum ratio of a part's input that the remaining ranges may have to read again. */
    private static final double MAX_REREAD_RATIO = 0.25;

    private final Propagation propagation;
    private final TimeRanges ranges;
    private final Duration partitionLength;
    private final Instant dataEnd;
    private final long partitionCount;

    private RangeSplitter(Propagation propagation, TimeRanges ranges, TimeRange dataSpan) {
        this.propagation = propagation;
        this.ranges = ranges;
        this.partitionLength = propagation.table().getPartitioning().getMaxPartitionLength();
        this.dataEnd = dataSpan.end();
        this.partitionCount = dataSpan.getLength().dividedBy(partitionLength);
    }

    /**
     * Returns the newest ranges whose input satisfies {@code fits}, with at least one partition that has input. If
     * parts would mostly read the same rows, as under bounds of {@code all}, the part grows, up to all of
     * {@code ranges}.
     */
    public static TimeRanges splitNewest(Propagation propagation, TimeRanges ranges, Predicate<InputEstimate> fits) {
        return findDataSpan(propagation, ranges)
                .map(dataSpan -> new RangeSplitter(propagation, ranges, dataSpan).findLargestPart(fits))
                .orElse(ranges);
    }

    /** The span of the partitions that have source rows. A table that was never computed is stale for all time. */
    private static Optional<TimeRange> findDataSpan(Propagation propagation, TimeRanges ranges) {
        TimeRanges dataSpan = TimeRanges.unionOf(propagation.sources().stream()
                .flatMap(source -> source.directory().published().objects().findExtent().stream()
                        .map(extent -> source.bounds().getAffectedRanges(TimeRanges.of(extent))))
                .filter(affected -> affected.stream().allMatch(TimeRange::isBounded)));
        return propagation
                .table()
                .getPartitioning()
                .roundOutward(dataSpan)
                .intersect(ranges)
                .findSpan()
                .filter(TimeRange::isBounded);
    }

    private TimeRanges findLargestPart(Predicate<InputEstimate> fits) {
        long fitting = 0;
        long tooMany = 1;
        while (fits.test(estimateInput(tooMany))) {
            if (tooMany >= partitionCount) {
                return ranges;
            }
            fitting = tooMany;
            tooMany *= 2;
        }
        while (tooMany - fitting > 1) {
            long middle = (fitting + tooMany) / 2;
            if (fits.test(estimateInput(middle))) {
                fitting = middle;
            } else {
                tooMany = middle;
            }
        }
        long count = fitting > 0 && estimateInput(fitting).rowCount() > 0 ? fitting : tooMany;
        while (count < partitionCount && isWasteful(getNewestPart(count))) {
            count *= 2;
        }
        return getNewestPart(count);
    }

    private boolean isWasteful(TimeRanges part) {
        return InputEstimate.estimateSharedRows(propagation, part, ranges.minus(part))
                > MAX_REREAD_RATIO * InputEstimate.of(propagation, part).rowCount();
    }

    private InputEstimate estimateInput(long count) {
        return InputEstimate.of(propagation, getNewestPart(count));
    }

    private TimeRanges getNewestPart(long count) {
        return count >= partitionCount
                ? ranges
                : ranges.intersect(TimeRanges.from(dataEnd.minus(partitionLength.multipliedBy(count))));
    }
}
