package dev.freshet.quality.anomaly;

import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.ObjectIndex;
import dev.freshet.model.time.TimePartitioning;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The part of a table that one scan reads.
 *
 * @param scanned the range whose anomalies the scan replaces
 * @param read {@code scanned}, and enough rows on both sides to establish a baseline
 */
record ScanWindow(TimeRange scanned, TimeRange read) {
    private static final long MAX_SCANNED_ROWS = 4_000_000;
    private static final long CONTEXT_ROW_COUNT = 1_000_000;
    private static final int MAX_OBJECT_COUNT = 500;

    /** Takes the oldest part of {@code due}, in whole slots. */
    static Optional<ScanWindow> findNext(ObjectIndex objects, TimeRanges due, TimePartitioning slots) {
        return due.findSpan().map(span -> {
            List<DataObject> changed = objects.findOverlapping(TimeRanges.of(span));
            List<DataObject> taken = takePrefix(changed, MAX_SCANNED_ROWS);
            Instant end = taken.size() == changed.size()
                    ? span.end()
                    : Times.max(
                            slots.getPartition(span.start()).end(),
                            slots.ceiling(changed.get(taken.size()).range().start()));
            TimeRange scanned = new TimeRange(span.start(), Times.min(end, span.end()));
            List<DataObject> earlier = new ArrayList<>(objects.findOverlapping(TimeRanges.before(scanned.start())));
            Collections.reverse(earlier);
            TimeRange read = Stream.of(earlier, objects.findOverlapping(TimeRanges.from(scanned.end())))
                    .flatMap(side -> takePrefix(side, CONTEXT_ROW_COUNT).stream())
                    .map(DataObject::range)
                    .reduce(scanned, TimeRange::span);
            return new ScanWindow(scanned, new TimeRange(slots.floor(read.start()), slots.ceiling(read.end())));
        });
    }

    private static List<DataObject> takePrefix(List<DataObject> objects, long rowLimit) {
        int count = 0;
        for (long taken = 0; count < Math.min(objects.size(), MAX_OBJECT_COUNT) && taken < rowLimit; count++) {
            taken += objects.get(count).rows();
        }
        return objects.subList(0, count);
    }
}
