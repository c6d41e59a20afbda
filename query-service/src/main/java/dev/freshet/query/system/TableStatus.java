package dev.freshet.query.system;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.definitions.plan.ChangePlan;
import dev.freshet.model.directory.FileTotals;
import dev.freshet.model.directory.TopicOffsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a table stands.
 *
 * @param version the one that readers see
 * @param reads the bounds of each source, by name
 * @param unboundedBy for each source with a bound of {@code all}, what in the SQL made it so
 * @param updatedAt when that version was committed
 * @param building whether a new revision is being built, which readers do not see yet
 * @param held whether checks keep changed rows from readers
 * @param files for a raw table, how many of its files are in each state
 * @param warnings the files that failed, or were loaded only in part
 */
public record TableStatus(
        @JsonProperty("name") String name,
        @JsonProperty("kind") String kind,
        @JsonProperty("version") long version,
        @JsonProperty("state") UpdateState state,
        @JsonProperty("error") Optional<String> error,
        @JsonProperty("rows") long rows,
        @JsonProperty("objects") int objects,
        @JsonProperty("bytes") long bytes,
        @JsonProperty("stateRows") Optional<Long> stateRows,
        @JsonProperty("stateBytes") Optional<Long> stateBytes,
        @JsonProperty("freshness") Optional<Instant> freshness,
        @JsonProperty("safeEdge") Optional<Instant> safeEdge,
        @JsonProperty("reads") Map<String, ChangePlan.SourceBounds> reads,
        @JsonProperty("unboundedBy") Map<String, String> unboundedBy,
        @JsonProperty("sources") List<String> sources,
        @JsonProperty("dependents") List<String> dependents,
        @JsonProperty("updatedAt") Optional<Instant> updatedAt,
        @JsonProperty("time") Optional<String> time,
        @JsonProperty("partition") Optional<Duration> partition,
        @JsonProperty("priority") double priority,
        @JsonProperty("target") Optional<Duration> target,
        @JsonProperty("description") Optional<String> description,
        @JsonProperty("building") boolean building,
        @JsonProperty("held") boolean held,
        @JsonProperty("files") Optional<FileCounts> files,
        @JsonProperty("topic") Optional<TopicStatus> topic,
        @JsonProperty("warnings") List<String> warnings) {

    public enum UpdateState {
        CURRENT,
        STALE,
        FAILING,
        PAUSED
    }

    /** The rejected and late rows are those of the files' present contents. */
    public record FileCounts(
            @JsonProperty("loaded") long loaded,
            @JsonProperty("failed") long failed,
            @JsonProperty("retracted") long retracted,
            @JsonProperty("duplicate") long duplicate,
            @JsonProperty("rejectedRows") long rejectedRows,
            @JsonProperty("lateRows") long lateRows) {
        static FileCounts of(FileTotals totals) {
            return new FileCounts(
                    totals.loadedCount(),
                    totals.failedCount(),
                    totals.retractedCount(),
                    totals.duplicateCount(),
                    totals.rejectedRowCount(),
                    totals.lateRowCount());
        }
    }

    /** A table's progress in its Kafka topic. {@code lag} counts the offsets that were unread at the last commit. */
    public record TopicStatus(
            @JsonProperty("name") String name,
            @JsonProperty("cluster") Optional<String> cluster,
            @JsonProperty("lag") long lag,
            @JsonProperty("partitions") List<PartitionStatus> partitions) {
        static TopicStatus of(TopicOffsets offsets) {
            return new TopicStatus(
                    offsets.identity().topic().name(),
                    offsets.identity().topic().cluster(),
                    offsets.getLag(),
                    offsets.partitions().stream()
                            .map(partition -> new PartitionStatus(
                                    partition.partition(), partition.nextOffset(), partition.getLag()))
                            .toList());
        }
    }

    public record PartitionStatus(
            @JsonProperty("partition") int partition,
            @JsonProperty("nextOffset") long nextOffset,
            @JsonProperty("lag") long lag) {}
}
