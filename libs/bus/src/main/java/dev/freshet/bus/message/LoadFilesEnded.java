package dev.freshet.bus.message;

import com.fasterxml.jackson.annotation.JsonProperty;

/** The response to {@link LoadFiles}. Whatever was loaded is in {@code version} of the table. */
public record LoadFilesEnded(
        @JsonProperty("tableId") String tableId,
        @JsonProperty("shardKey") String shardKey,
        @JsonProperty("version") long version)
        implements FeedMessage {}
