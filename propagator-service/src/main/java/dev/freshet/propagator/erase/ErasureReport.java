package dev.freshet.propagator.erase;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What an erasure removed, or would remove.
 *
 * @param isApplied false for a dry run
 * @param tables the erased table and its transitive dependents, in topological order
 * @param unreached what may still hold the data, and must be dealt with in another way
 * @param pending why the erasure is incomplete and must be repeated; empty if it is complete
 * @param deletedBy when the erased bytes will have left the store; present once the erasure is complete
 */
public record ErasureReport(
        @JsonProperty("applied") boolean isApplied,
        @JsonProperty("tables") List<ErasedTable> tables,
        @JsonProperty("unreached") List<String> unreached,
        @JsonProperty("pending") List<String> pending,
        @JsonProperty("deletedBy") Optional<Instant> deletedBy) {
    /**
     * The effect on one table.
     *
     * @param rowCount the matching rows; absent for a dependent that lacks the condition's columns
     * @param rejectCount the rejected rows whose text is deleted
     */
    public record ErasedTable(
            @JsonProperty("table") String table,
            @JsonProperty("rows") Optional<Long> rowCount,
            @JsonProperty("rejects") long rejectCount) {}
}
