package dev.freshet.checks;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A small set of patterns that describe where a check holds or fails.
 *
 * @param by the attributes of the patterns
 * @param support the ratio of all units that the patterns cover together; absent if there are no units
 * @param confidence the confidence of the covered units; absent if there are none
 * @param complete whether the patterns reach the requested coverage
 */
public record Tableau(
        @JsonProperty("by") List<String> by,
        @JsonProperty("patterns") List<Pattern> patterns,
        @JsonProperty("support") Optional<Double> support,
        @JsonProperty("confidence") Optional<Double> confidence,
        @JsonProperty("complete") boolean complete) {
    public enum Kind {
        HOLD,
        FAIL
    }

    /**
     * One pattern. Its counts include the units that earlier patterns also cover.
     *
     * @param values by attribute: a constant, null, or a map of the inclusive bounds {@code from} and {@code to}. An
     *     absent attribute is a wildcard.
     */
    public record Pattern(
            @JsonProperty("values") Map<String, Object> values,
            @JsonProperty("support") double support,
            @JsonProperty("confidence") double confidence,
            @JsonProperty("units") long units,
            @JsonProperty("violations") long violations) {}
}
