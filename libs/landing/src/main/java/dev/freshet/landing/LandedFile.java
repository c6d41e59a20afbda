package dev.freshet.landing;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;

/**
 * One version of a file in the landing area.
 *
 * @param path relative to the landing root, with {@code /} between its segments
 * @param signature changes whenever the content may have changed
 * @param changedAt the time of the last write or rename, by the landing area's clock
 */
public record LandedFile(
        @JsonProperty("path") String path,
        @JsonProperty("signature") String signature,
        @JsonProperty("bytes") long bytes,
        @JsonProperty("changedAt") Instant changedAt) {}
