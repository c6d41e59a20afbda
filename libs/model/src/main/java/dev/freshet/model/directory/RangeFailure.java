package dev.freshet.model.directory;

import com.fasterxml.jackson.annotation.JsonProperty;

/** Why a range could not be computed from the source versions in {@code vector}. */
public record RangeFailure(
        @JsonProperty("message") String message,
        @JsonProperty("vector") SourceVector vector) {}
