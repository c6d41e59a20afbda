package dev.freshet.quality.profile;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.checks.ViolationCount;
import java.util.List;
import java.util.Optional;

/**
 * The keys and dependencies that approximately hold in a table.
 *
 * @param proposals keys, then dependencies, each by column count
 * @param complete whether every candidate was measured
 */
public record TableProfile(
        @JsonProperty("rows") long rows,
        @JsonProperty("proposals") List<Proposal> proposals,
        @JsonProperty("complete") boolean complete) {
    /**
     * One proposed check with its exact confidence.
     *
     * @param kind {@code key} or {@code fd}
     * @param from the key columns, or the determinant of {@code to}; empty if {@code to} is almost constant
     */
    public record Proposal(
            @JsonProperty("kind") String kind,
            @JsonProperty("from") List<String> from,
            @JsonProperty("to") Optional<String> to,
            @JsonProperty("confidence") double confidence,
            @JsonProperty("violations") long violations) {
        public static Proposal of(List<String> from, Optional<String> to, ViolationCount count) {
            return new Proposal(
                    to.isPresent() ? "fd" : "key",
                    from,
                    to,
                    count.getConfidence().orElseThrow(),
                    count.violations());
        }
    }
}
