package dev.freshet.propagator.update;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.propagation.SourceDeltas;
import dev.freshet.model.propagation.TableDelta;
import dev.freshet.model.propagation.UpdateResult;
import dev.freshet.model.time.TimeRanges;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalDouble;

/** The part of a job that reads and writes rows. Returned objects are uploaded but not committed. */
public interface RowWriter {
    /** Computes whole partitions from the pinned sources, or from only {@code deltas} if the result is the same. */
    UpdateResult computeRanges(
            Propagation pinned, TimeRanges ranges, Optional<SourceDeltas> deltas, Duration queueTime);

    /** The rows that an append or a merge of {@code deltas} would read, if one applies. */
    OptionalDouble estimateIncrement(Propagation pinned, TimeRanges ranges, SourceDeltas deltas);

    /** Computes {@code coverage} together with new operator state. Empty if the table's SQL cannot be maintained by key. */
    Optional<UpdateResult> buildState(Propagation pinned, TimeRanges coverage, Duration queueTime);

    /**
     * Takes the table's state, and its rows in {@code coverage}, to the pinned versions.
     *
     * @param deltas by source name, the changes since the state's vector
     * @throws ReadLimitException if that needs more than {@code maxRowsRead} rows
     */
    UpdateResult advanceState(
            Propagation pinned,
            TimeRanges coverage,
            Map<String, TableDelta> deltas,
            long maxRowsRead,
            Duration queueTime);

    /**
     * Writes the rows that {@code objects} have in {@code ranges} as new objects, in the table's order.
     *
     * @param excludedPaths the path numbers of a raw table's files whose rows are left out
     */
    List<DataObject> rewriteObjects(
            Table table, Directory base, List<DataObject> objects, TimeRanges ranges, NavigableSet<Long> excludedPaths);
}
