package dev.freshet.bus.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.time.TimeRanges;
import java.time.Duration;

/**
 * Work for one track of one propagator. It is idempotent, so running it twice or late is safe.
 *
 * @param catalogVersion the catalog version that the scheduler used
 * @param ranges whole partitions, of which the worker computes those that are due; if empty, it only updates the
 *     table's metadata
 * @param queueTime how long the work waited for a track
 */
public record Job(
        @JsonProperty("id") String id,
        @JsonProperty("worker") String worker,
        @JsonProperty("kind") Kind kind,
        @JsonProperty("tableId") String tableId,
        @JsonProperty("catalogVersion") long catalogVersion,
        @JsonProperty("ranges") TimeRanges ranges,
        @JsonProperty("queued") Duration queueTime)
        implements JobMessage {

    public enum Kind {
        /** Brings stale ranges of a derived table up to date. */
        UPDATE,
        /** One bounded step of expiry, rollup and compaction, for a table of any kind. */
        TIDY,
        /**
         * Deletes the unreferenced objects and log entries of a table. With an empty table id: those of dropped tables.
         */
        COLLECT
    }
}
