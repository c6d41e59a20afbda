package dev.freshet.model.directory;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.time.TimeRanges;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a derived table stores, beside its rows, to be maintained by key. In {@code coverage}, the table's rows are exactly
 * those that the state gives.
 *
 * @param fingerprint identifies the plan whose operators wrote the state
 * @param vector the source versions that the state reflects
 * @param coverage the table's time that is maintained from the state
 * @param sources by table id
 * @param objects for each stateful operator, in the plan's order
 */
public record OperatorState(
        @JsonProperty("fingerprint") String fingerprint,
        @JsonProperty("vector") SourceVector vector,
        @JsonProperty("coverage") TimeRanges coverage,
        @JsonProperty("sources") Map<String, SourceHistory> sources,
        @JsonProperty("objects") List<List<DataObject>> objects) {

    /**
     * How much of a source's time the state reflects.
     *
     * @param start the source had no rows before this time when the state was built
     * @param frozenBefore the highest floor that the source has had since; changes before it are not applied
     * @param isRetained whether the state needs no source row that it has already seen, so that the source may expire
     */
    public record SourceHistory(
            @JsonProperty("start") Instant start,
            @JsonProperty("frozenBefore") Instant frozenBefore,
            @JsonProperty("retained") boolean isRetained) {}

    public boolean retains(String sourceId) {
        SourceHistory history = sources.get(sourceId);
        return history != null && history.isRetained();
    }

    /** Whether the state reflects rows that have expired from {@code source}, so that rebuilding it would lose them. */
    public boolean holdsExpiredRowsOf(Directory source) {
        SourceHistory history = sources.get(source.tableId());
        return history != null
                && history.isRetained()
                && source.marks().getCompleteFrom().isAfter(history.start());
    }

    public Stream<DataObject> streamObjects() {
        return objects.stream().flatMap(List::stream);
    }

    public long countRows() {
        return streamObjects().mapToLong(DataObject::getLiveRowCount).sum();
    }

    public long countBytes() {
        return streamObjects().mapToLong(DataObject::bytes).sum();
    }

    OperatorState withoutCoverageOf(TimeRanges ranges) {
        return new OperatorState(fingerprint, vector, coverage.minus(ranges), sources, objects);
    }

    /** Whether some source may expire rows because this state reflects them. */
    public boolean retainsAnySource() {
        return sources.values().stream().anyMatch(SourceHistory::isRetained);
    }
}
