package dev.freshet.query.execution;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * The data that a result was computed from.
 *
 * @param versions the version of each table that was read, by name
 * @param counts empty if they would describe rows that the user may not read
 */
public record ReadSummary(Optional<Instant> edge, Map<String, Long> versions, Optional<ReadCounts> counts) {
    /** {@code rowsRead} is the row count of the objects that were read. */
    public record ReadCounts(int objectsRead, int objectsTotal, long rowsRead) {}

    static final ReadSummary EMPTY = new ReadSummary(Optional.empty(), Map.of(), Optional.empty());

    /** The leading and trailing edges are the time of a row, so they are removed with the counts. */
    ReadSummary withoutRowStatistics(Edge kind) {
        return new ReadSummary(edge.filter(at -> kind == Edge.SAFE), versions, Optional.empty());
    }
}
