package dev.freshet.checks;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.time.TimeRanges;

/**
 * A check failure that later data has not resolved.
 *
 * @param ranges a change in these ranges causes the check to be evaluated again
 * @param digest a hash of the violating units, which identifies a repeated failure
 * @param blocking whether the check has {@code on_fail: hold} and the violations are in unreleased rows
 * @param isAcknowledged whether an operator has acknowledged it, which clears its alert
 */
public record UnresolvedFailure(
        @JsonProperty("ranges") TimeRanges ranges,
        @JsonProperty("digest") long digest,
        @JsonProperty("blocking") boolean blocking,
        @JsonProperty("result") CheckResult result,

        @JsonProperty(value = "acknowledged", defaultValue = "false")
        boolean isAcknowledged) {
    public UnresolvedFailure(TimeRanges ranges, long digest, boolean blocking, CheckResult result) {
        this(ranges, digest, blocking, result, false);
    }

    public UnresolvedFailure acknowledge() {
        return new UnresolvedFailure(ranges, digest, blocking, result, true);
    }

    /** Whether the failure hides new versions from readers, which lasts until its version is released. */
    public boolean isHoldingUpdate(Directory directory) {
        return blocking
                && directory
                        .marks()
                        .releasedVersion()
                        .filter(released -> released < result.version())
                        .isPresent();
    }
}
