package dev.freshet.scheduler.alerts;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.alert.Alert;
import dev.freshet.model.alert.AlertCondition;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;

/** An alert as it appears in HTTP responses and events. */
public record AlertView(
        @JsonProperty("id") String id,
        @JsonProperty("kind") String kind,
        @JsonProperty("table") Optional<String> table,
        @JsonProperty("subject") Optional<String> subject,
        @JsonProperty("state") String state,
        @JsonProperty("message") String message,
        @JsonProperty("raisedAt") Instant raisedAt,
        @JsonProperty("clearedAt") Optional<Instant> clearedAt) {

    static AlertView of(Alert alert) {
        AlertCondition condition = alert.condition();
        return new AlertView(
                alert.getId(),
                condition.kind(),
                Optional.of(condition.table()).filter(Predicate.not(String::isEmpty)),
                Optional.of(condition.subject()).filter(Predicate.not(String::isEmpty)),
                alert.getState(),
                condition.message(),
                alert.raisedAt(),
                alert.clearedAt());
    }
}
