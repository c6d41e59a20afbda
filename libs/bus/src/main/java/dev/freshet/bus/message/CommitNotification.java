package dev.freshet.bus.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Optional;

/**
 * A table's log has reached a version.
 *
 * @param entry the commit itself, unless it is large; receivers then need not read the store
 */
public record CommitNotification(
        @JsonProperty("tableId") String tableId,
        @JsonProperty("version") long version,
        @JsonProperty("entry") Optional<SignedCommit> entry)
        implements CommitMessage {
    /** A commit's JSON, signed with the store's key. */
    public record SignedCommit(
            @JsonProperty("json") String json,
            @JsonProperty("seal") String signature) {}
}
