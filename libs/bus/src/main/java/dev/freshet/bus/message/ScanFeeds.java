package dev.freshet.bus.message;

import com.fasterxml.jackson.annotation.JsonProperty;

/** Requests that each ingest replica list its feeds now and load every landed file. A retry has the same id. */
public record ScanFeeds(
        @JsonProperty("id") String id,
        @JsonProperty("catalogVersion") long catalogVersion) implements FeedMessage {}
