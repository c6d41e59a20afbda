package dev.freshet.bus.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.Optional;

/**
 * A propagator's track is free again.
 *
 * @param version the table's version after the job
 */
public record JobEnded(
        @JsonProperty("jobId") String jobId,
        @JsonProperty("worker") String worker,
        @JsonProperty("tableId") String tableId,
        @JsonProperty("version") long version,
        @JsonProperty("result") Result result,
        @JsonProperty("ran") Duration runTime,
        @JsonProperty("error") Optional<String> error)
        implements ReportMessage {

    public enum Result {
        /** The directory shows the outcome: each range is computed, or recorded there as failed. */
        DONE,
        /** The job must run again immediately: it did a bounded part, or its commit conflicted. */
        MORE,
        /** A transient error, such as of the store or the disk, prevented any commit. The job is retried later. */
        INTERRUPTED
    }
}
