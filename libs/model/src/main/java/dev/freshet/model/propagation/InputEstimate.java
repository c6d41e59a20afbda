package dev.freshet.model.propagation;

import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.SourceVector;
import dev.freshet.model.time.TimeRangeEntry;
import dev.freshet.model.time.TimeRangeMap;
import dev.freshet.model.time.TimeRanges;
import java.util.List;

/**
 * The estimated input of an update, assuming that an object's rows are uniformly distributed over its time range.
 *
 * @param newRowCount the rows in objects that were written after the ranges were last computed
 */
public record InputEstimate(double rowCount, double newRowCount) {
    public static final InputEstimate NONE = new InputEstimate(0, 0);

    public static InputEstimate of(Propagation propagation, TimeRanges ranges) {
        TimeRangeMap<SourceVector> vectors =
                propagation.directory().getWorkingContents().vectors();
        List<TimeRangeEntry<SourceVector>> computed =
                propagation.hasBegun() && vectors.getCoveredRanges().contains(ranges)
                        ? vectors.findWithin(ranges)
                        : List.of();
        double rows = 0;
        double newRows = 0;
        for (PinnedSource source : propagation.sources()) {
            long seen = computed.stream()
                    .mapToLong(run -> run.value().getVersion(source.table().id()))
                    .min()
                    .orElse(0);
            TimeRanges read = source.bounds().getSourceRanges(ranges);
            for (DataObject object : source.directory().published().objects().findOverlapping(read)) {
                double inside = object.estimateRowCount(read);
                rows += inside;
                newRows += DataObject.parseBaseVersion(object.key()) >= seen ? inside : 0;
            }
        }
        return new InputEstimate(rows, newRows);
    }

    /** The source rows that both sets of ranges read, and that separate jobs would read twice. */
    public static double estimateSharedRows(Propagation propagation, TimeRanges one, TimeRanges other) {
        double rows = 0;
        for (PinnedSource source : propagation.sources()) {
            TimeRanges both = source.bounds()
                    .getSourceRanges(one)
                    .intersect(source.bounds().getSourceRanges(other));
            for (DataObject object : source.directory().published().objects().findOverlapping(both)) {
                rows += object.estimateRowCount(both);
            }
        }
        return rows;
    }
}
