package dev.freshet.quality.tableau;

import dev.freshet.checks.ViolationCount;
import java.util.List;
import java.util.Map;

/**
 * The patterns that a search selected, in order.
 *
 * @param covered the units that any pattern matches
 * @param complete whether the goal's coverage was reached
 */
public record PatternCover(List<SelectedPattern> patterns, ViolationCount covered, boolean complete) {
    /**
     * One pattern.
     *
     * @param codeRanges by attribute index; an absent attribute is a wildcard
     * @param count of all units that the pattern matches
     */
    public record SelectedPattern(Map<Integer, CodeRange> codeRanges, ViolationCount count) {}

    /** An inclusive range of codes. */
    public record CodeRange(int low, int high) {}
}
