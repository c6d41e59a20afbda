package dev.freshet.model.alert;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.Optional;

/** One period during which a condition held. */
public record Alert(
        @JsonProperty("trouble") AlertCondition condition,
        @JsonProperty("raisedAt") Instant raisedAt,
        @JsonProperty("clearedAt") Optional<Instant> clearedAt) {
    /** Shared by the events that raise and clear it. */
    public String getId() {
        return condition.getKey() + "/" + raisedAt.toEpochMilli();
    }

    public boolean isActive() {
        return clearedAt.isEmpty();
    }

    /** {@code raised} or {@code cleared}. */
    public String getState() {
        return isActive() ? "raised" : "cleared";
    }
}
