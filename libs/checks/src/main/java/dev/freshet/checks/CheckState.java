package dev.freshet.checks;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.time.TimeRanges;
import java.util.List;
import java.util.Optional;

/**
 * The state of one check.
 *
 * @param pending changed time whose evaluation is deferred, because its groups may still receive rows
 */
public record CheckState(
        @JsonProperty("pending") TimeRanges pending,
        @JsonProperty("breaches") List<UnresolvedFailure> failures,
        @JsonProperty("latest") Optional<CheckResult> latestResult) {
    public static final CheckState INITIAL = new CheckState(TimeRanges.NONE, List.of(), Optional.empty());
}
