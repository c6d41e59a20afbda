package dev.freshet.model.topic;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.Optional;

/**
 * A table's progress in one Kafka partition.
 *
 * @param revision the revision of the table under which the records before {@code nextOffset} were read
 * @param startOffset the first offset that belongs to the table
 * @param reloadEndOffset records before it were loaded under an earlier revision, so reading them replaces their rows
 * @param endOffset the last stable offset, when it was last observed
 * @param lastRecord empty until a record has been read under {@code revision}
 */
public record PartitionOffsets(
        @JsonProperty("partition") int partition,
        @JsonProperty("revision") long revision,
        @JsonProperty("startOffset") long startOffset,
        @JsonProperty("nextOffset") long nextOffset,
        @JsonProperty("reloadEndOffset") long reloadEndOffset,
        @JsonProperty("endOffset") long endOffset,
        @JsonProperty("lastRecord") Optional<LastRecord> lastRecord) {
    /**
     * The state after a partition's last record.
     *
     * @param landedAt the greatest record timestamp so far, capped at the clock
     * @param newestRow the greatest row time so far that was not ahead of the clock
     * @param truncation the last Debezium truncate event so far
     */
    public record LastRecord(
            @JsonProperty("landedAt") Instant landedAt,
            @JsonProperty("loadedAt") Instant loadedAt,
            @JsonProperty("newestRow") Optional<Instant> newestRow,
            @JsonProperty("truncation") Optional<Truncation> truncation) {}

    /** Deletes the records of all partitions that landed before {@code landedAt}, and those of its own partition before {@code offset}. */
    public record Truncation(
            @JsonProperty("landedAt") Instant landedAt,
            @JsonProperty("partition") int partition,
            @JsonProperty("offset") long offset) {
        public boolean deletes(Instant recordLandedAt, RecordPosition position) {
            return recordLandedAt.isBefore(landedAt)
                    || (recordLandedAt.equals(landedAt)
                            && position.partition() == partition
                            && position.offset() < offset);
        }
    }

    static PartitionOffsets startingAt(int partition, long revision, long offset, long endOffset) {
        return new PartitionOffsets(partition, revision, offset, offset, 0, endOffset, Optional.empty());
    }

    /** The number of offsets left to read. Offsets are not dense, so it is an upper bound on the records. */
    public long getLag() {
        return Math.max(0, endOffset - nextOffset);
    }

    public boolean isReloading() {
        return nextOffset < reloadEndOffset;
    }

    public PartitionOffsets withProgress(long newNextOffset, long newEndOffset, Optional<LastRecord> newLastRecord) {
        return new PartitionOffsets(
                partition, revision, startOffset, newNextOffset, reloadEndOffset, newEndOffset, newLastRecord);
    }

    /** The offset up to which the table has the partition's rows, under any revision. */
    long getLoadedOffset() {
        return Math.max(nextOffset, reloadEndOffset);
    }

    PartitionOffsets rewind(long newRevision, long newEndOffset) {
        return new PartitionOffsets(
                partition, newRevision, startOffset, startOffset, getLoadedOffset(), newEndOffset, Optional.empty());
    }
}
