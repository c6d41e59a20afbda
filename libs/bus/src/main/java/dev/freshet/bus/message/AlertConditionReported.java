package dev.freshet.bus.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.alert.AlertCondition;
import java.time.Duration;

/**
 * Requests that the scheduler raise or clear an alert. The sender repeats the report while the condition holds, since
 * the alert clears after {@link #TIME_TO_LIVE} without one.
 */
public record AlertConditionReported(
        @JsonProperty("trouble") AlertCondition condition,
        @JsonProperty("active") boolean active) implements ReportMessage {
    public static final Duration TIME_TO_LIVE = Duration.ofMinutes(3);
}
