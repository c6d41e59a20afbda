package dev.freshet.scheduler.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.bus.message.Job;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The response of {@code GET /v1/schedule}.
 *
 * @param queue the first waiting updates, by descending rank
 * @param tables the tables that have used a track, by descending load
 */
public record ScheduleOverview(
        @JsonProperty("load") TrackLoad load,
        @JsonProperty("workers") List<WorkerSummary> workers,
        @JsonProperty("queue") List<QueuedJobSummary> queue,
        @JsonProperty("tables") List<TableUsage> tables) {
    public record WorkerSummary(
            @JsonProperty("worker") String worker,
            @JsonProperty("tracks") int tracks,
            @JsonProperty("running") List<RunningJobSummary> running) {}

    /** A running job and its time span, if bounded. The collection of dropped tables has no table. */
    public record RunningJobSummary(
            @JsonProperty("table") Optional<String> table,
            @JsonProperty("kind") Job.Kind kind,
            @JsonProperty("start") Optional<Instant> start,
            @JsonProperty("end") Optional<Instant> end,
            @JsonProperty("ran") Duration ran,
            @JsonProperty("estimate") Duration estimate) {}

    public record QueuedJobSummary(
            @JsonProperty("table") String table,
            @JsonProperty("priority") double priority,
            @JsonProperty("waited") Duration waited,
            @JsonProperty("estimate") Duration estimate) {}

    /**
     * A table's use of the tracks.
     *
     * @param priority the inherited priority
     * @param tracks the mean number of busy tracks, over about five minutes
     * @param busySeconds the total since this scheduler started
     */
    public record TableUsage(
            @JsonProperty("table") String table,
            @JsonProperty("priority") double priority,
            @JsonProperty("tracks") double tracks,
            @JsonProperty("busySeconds") double busySeconds) {}
}
