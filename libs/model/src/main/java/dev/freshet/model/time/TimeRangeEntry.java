package dev.freshet.model.time;

import com.fasterxml.jackson.annotation.JsonProperty;

/** An entry of a {@code TimeRangeMap}: a time range and its value. */
public record TimeRangeEntry<V>(
        @JsonProperty("range") TimeRange range,
        @JsonProperty("value") V value) {}
