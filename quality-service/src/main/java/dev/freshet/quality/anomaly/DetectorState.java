package dev.freshet.quality.anomaly;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.time.TimeRanges;
import java.util.List;
import java.util.Optional;

/**
 * The anomaly detector's state for one table. It is stored, and can be recomputed.
 *
 * @param version changes up to this version have been scanned or are pending
 * @param pending deferred time: a backlog, and the time after the edge
 * @param sourceColumn the column that was found to identify sources
 */
record DetectorState(
        @JsonProperty("revision") long revision,
        @JsonProperty("version") long version,
        @JsonProperty("pending") TimeRanges pending,
        @JsonProperty("label") Optional<String> sourceColumn,
        @JsonProperty("volumes") VolumeHistory volumes,
        @JsonProperty("findings") List<Anomaly> anomalies) {
    static DetectorState createInitial(long revision) {
        return new DetectorState(revision, 0, TimeRanges.ALL, Optional.empty(), VolumeHistory.EMPTY, List.of());
    }
}
