package dev.freshet.model.directory;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.time.Instant;

/**
 * An event in a table's log that an operator should review. It is an alert for {@link #LIFETIME}.
 *
 * @param kind the kind of the alert
 */
public record Notice(
        @JsonProperty("kind") String kind,
        @JsonProperty("message") String message,
        @JsonProperty("at") Instant createdAt) {
    public static final String MASS_EXPIRY = "mass_expiry";
    public static final String FROZEN_ROWS = "frozen_rows";
    public static final String LOG_ROTATED = "log_rotated";
    public static final String UNMATCHED_FILES = "unmatched_files";
    public static final String TOPIC_MISSING = "topic_missing";
    public static final String UNCHANGED_VALUE = "unchanged_value_unknown";
    public static final Duration LIFETIME = Duration.ofDays(1);

    public boolean isActive(Instant now) {
        return now.isBefore(createdAt.plus(LIFETIME));
    }
}
