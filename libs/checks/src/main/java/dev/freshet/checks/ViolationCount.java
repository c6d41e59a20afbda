package dev.freshet.checks;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Optional;

/**
 * The distance of some data from satisfying a check.
 *
 * @param units the number of evaluated rows, or of groups for an aggregate constraint
 * @param violations the minimum number of units whose removal satisfies the check
 */
public record ViolationCount(
        @JsonProperty("units") long units,
        @JsonProperty("violations") long violations) {
    public static final ViolationCount ZERO = new ViolationCount(0, 0);

    /** The ratio {@code (units - violations) / units}; empty if there are no units. */
    public Optional<Double> getConfidence() {
        return units == 0 ? Optional.empty() : Optional.of((double) (units - violations) / units);
    }

    public boolean isBelow(double threshold) {
        return getConfidence().filter(confidence -> confidence < threshold).isPresent();
    }

    public ViolationCount plus(ViolationCount other) {
        return new ViolationCount(units + other.units, violations + other.violations);
    }
}
