package dev.freshet.checks;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.time.TimeRanges;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * The result of one evaluation of a check.
 *
 * @param id also the id of its event
 * @param kind the constraint's key in a definition, {@code correlate}, or {@code watch} for an anomaly
 * @param version the table version that was evaluated
 * @param ranges the time that was evaluated
 * @param threshold the minimum confidence that passes
 * @param tableau the patterns in which the check fails
 * @param examples some violating rows or groups
 * @param message a one-sentence description for users
 */
public record CheckResult(
        @JsonProperty("id") String id,
        @JsonProperty("check") String check,
        @JsonProperty("kind") String kind,
        @JsonProperty("version") long version,
        @JsonProperty("at") Instant at,
        @JsonProperty("state") State state,
        @JsonProperty("ranges") TimeRanges ranges,
        @JsonProperty("tally") ViolationCount violationCount,
        @JsonProperty("threshold") double threshold,
        @JsonProperty("tableau") Optional<Tableau> tableau,
        @JsonProperty("examples") List<Map<String, Object>> examples,
        @JsonProperty("message") String message) {
    /** A name-based UUID: equal descriptions give equal ids. */
    public static String computeId(String description) {
        return UUID.nameUUIDFromBytes(description.getBytes(StandardCharsets.UTF_8))
                .toString();
    }

    public enum State {
        PASSED,
        FAILED,
        /** There were no rows or groups to evaluate. */
        EMPTY,
        /** The check could not be run. */
        ERROR
    }
}
