package dev.freshet.model.directory;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.time.TimeRanges;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One entry of a table's log.
 *
 * @param writer unique to one attempt, so that a writer whose response was lost can recognise its own entry
 */
public record Commit(
        @JsonProperty("version") long version,
        @JsonProperty("writer") String writer,
        @JsonProperty("at") Instant committedAt,
        @JsonProperty("kind") Kind kind,
        @JsonProperty("changes") List<Change> changes,
        @JsonProperty("work") Optional<WorkStatistics> work) {

    public enum Kind {
        /** Files were loaded, replaced, retracted or recorded as failed. */
        LOAD,
        /** Stale ranges were computed, or a new revision was published. */
        UPDATE,
        /** Work on a revision that readers do not see yet. */
        BUILD,
        /** An update failed. */
        FAILURE,
        /** Only edges or vectors moved. */
        EDGE,
        /** Rows moved between objects. */
        ROLLUP,
        /** The floor moved. */
        EXPIRY,
        /** Checks released a version, or started or stopped holding versions. */
        RELEASE,
        /** The fence moved, so older versions can be garbage-collected. */
        CLEANUP
    }

    /**
     * The cost of a commit.
     *
     * @param ranges the time that was loaded or computed, whether or not its rows changed
     * @param method how the rows were produced
     * @param stateRows for an update by key, the rows of the operator state after it
     * @param stateBytes likewise, its size in the store
     */
    public record WorkStatistics(
            @JsonProperty("ranges") TimeRanges ranges,
            @JsonProperty("rowsRead") long rowsRead,
            @JsonProperty("rowsWritten") long rowsWritten,
            @JsonProperty("queued") Duration queueTime,
            @JsonProperty("ran") Duration runTime,
            @JsonProperty("method") UpdateMethod method,
            @JsonProperty("stateRows") Optional<Long> stateRows,
            @JsonProperty("stateBytes") Optional<Long> stateBytes) {
        /** The cost of a commit that has no operator state. */
        public WorkStatistics(
                TimeRanges ranges,
                long rowsRead,
                long rowsWritten,
                Duration queueTime,
                Duration runTime,
                UpdateMethod method) {
            this(ranges, rowsRead, rowsWritten, queueTime, runTime, method, Optional.empty(), Optional.empty());
        }
    }

    /** The ranges whose rows this commit changed. */
    public TimeRanges getChangedRanges() {
        return TimeRanges.unionOf(getChanges(Change.Stamp.class).map(Change.Stamp::ranges));
    }

    public <C extends Change> Stream<C> getChanges(Class<C> type) {
        return changes.stream().filter(type::isInstance).map(type::cast);
    }
}
