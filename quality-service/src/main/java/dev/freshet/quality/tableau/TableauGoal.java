package dev.freshet.quality.tableau;

import dev.freshet.checks.Tableau;

/**
 * The parameters of a tableau search.
 *
 * @param confidence the minimum confidence of a hold pattern, or the maximum of a fail pattern
 * @param coverage the ratio of {@code measure} to cover
 * @param maxPatternCount the search ends at this count, whatever its coverage
 */
public record TableauGoal(Tableau.Kind kind, double confidence, Measure measure, double coverage, int maxPatternCount) {
    /** The quantity that patterns are selected to cover. */
    public enum Measure {
        UNITS,
        VIOLATIONS
    }
}
