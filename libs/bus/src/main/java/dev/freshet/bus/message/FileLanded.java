package dev.freshet.bus.message;

import com.fasterxml.jackson.annotation.JsonProperty;

/** A file was uploaded, so this version of it is complete and need not settle. */
public record FileLanded(
        @JsonProperty("path") String path,
        @JsonProperty("signature") String signature) implements FeedMessage {}
