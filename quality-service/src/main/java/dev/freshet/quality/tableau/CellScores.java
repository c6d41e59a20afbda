package dev.freshet.quality.tableau;

import dev.freshet.checks.Tableau;
import dev.freshet.checks.ViolationCount;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;

/** The gain and margin of each cell for one goal, as integers that sum over a pattern's cells. Not thread-safe. */
final class CellScores {
    /** Confidences are compared to eight digits, which leaves room for 90 billion units. */
    private static final long SCALE = 100_000_000;

    private final long[] gains;
    private final long[] margins;
    private long remainingGain;

    CellScores(CellTable cells, TableauGoal goal) {
        boolean isHold = goal.kind() == Tableau.Kind.HOLD;
        long threshold = scaleRatio(goal.confidence(), SCALE, isHold ? RoundingMode.FLOOR : RoundingMode.CEILING);
        gains = new long[cells.size()];
        margins = new long[cells.size()];
        for (int cell = 0; cell < cells.size(); cell++) {
            ViolationCount count = cells.getCount(cell);
            long surplus = (count.units() - count.violations()) * SCALE - count.units() * threshold;
            margins[cell] = isHold ? surplus : -surplus;
            gains[cell] = goal.measure() == TableauGoal.Measure.UNITS ? count.units() : count.violations();
        }
        remainingGain = scaleRatio(goal.coverage(), Arrays.stream(gains).sum(), RoundingMode.CEILING);
    }

    /** The gain from covering the cell; zero once it is covered. */
    long getGain(int cell) {
        return gains[cell];
    }

    /** A pattern is admissible if the margins of its cells add up to zero or more. */
    long getMargin(int cell) {
        return margins[cell];
    }

    void markCovered(int cell) {
        remainingGain -= gains[cell];
        gains[cell] = 0;
    }

    boolean isGoalReached() {
        return remainingGain <= 0;
    }

    private static long scaleRatio(double ratio, long total, RoundingMode rounding) {
        return BigDecimal.valueOf(ratio)
                .multiply(BigDecimal.valueOf(total))
                .setScale(0, rounding)
                .longValueExact();
    }
}
