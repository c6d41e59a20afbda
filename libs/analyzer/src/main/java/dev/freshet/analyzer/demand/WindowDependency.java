package dev.freshet.analyzer.demand;

import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.analyzer.syntax.Expression.WindowCall;
import dev.freshet.analyzer.syntax.WindowFrame;
import dev.freshet.model.bounds.Bounds;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The input rows that a window function reads.
 *
 * @param firstId the id of the first variable of its input
 * @param frame how the first ORDER BY value of those rows relates to that of the current row, if it is a time
 */
record WindowDependency(int firstId, Set<RowVariable> partition, Optional<RowFact.Link> frame, String construct) {
    private static final Optional<Duration> ZERO = Optional.of(Duration.ZERO);

    /** These read only the rows up to the current one. */
    private static final Set<String> BACKWARD_FUNCTIONS =
            Set.of("row_number", "rank", "dense_rank", "rank_dense", "lag");

    /** These ignore the frame and may read the whole partition. */
    private static final Set<String> PARTITION_FUNCTIONS = Set.of("cume_dist", "fill", "ntile", "percent_rank");

    static WindowDependency of(WindowCall window, int firstId, ExpressionTranslator expressions) {
        Set<RowVariable> partition =
                window.partitionBy().stream().map(expressions::translate).collect(Collectors.toSet());
        Optional<RowFact.Link> frame = window.orderBy().stream().findFirst().flatMap(order -> {
            RowVariable key = expressions.translate(order.expression());
            Bounds.Shift ascending = computeAscendingBounds(window, expressions.getConstants());
            return key.isTime()
                    ? Optional.of(new RowFact.Link(key, key, order.isDescending() ? ascending.invert() : ascending))
                    : Optional.empty();
        });
        String function = window.call().function();
        boolean hasRowsFrame = readsFrame(function) && window.frame().unit() == WindowFrame.Unit.ROWS;
        return new WindowDependency(
                firstId, partition, frame, (hasRowsFrame ? "the ROWS frame of " : "the window of ") + function + "()");
    }

    /** The rows in the frames of {@code rows}, all of which satisfy {@code facts}. */
    RowDemand expandToFrames(RowDemand rows, RowFact facts) {
        Predicate<RowVariable> isRetained = variable -> variable.id() < firstId || partition.contains(variable);
        return frame.map(link -> rows.recordExpressionCause(isRetained.or(link.from()::equals))
                        .expandThrough(isRetained, link.from(), link.bounds(), link.to()))
                .orElseGet(() -> rows.projectOnto(isRetained))
                .restrictTo(facts)
                .recordCause(construct, variable -> variable.id() >= firstId);
    }

    private static boolean readsFrame(String function) {
        return !BACKWARD_FUNCTIONS.contains(function)
                && !PARTITION_FUNCTIONS.contains(function)
                && !function.equals("lead");
    }

    private static Bounds.Shift computeAscendingBounds(WindowCall window, ConstantReader constants) {
        Call call = window.call();
        WindowFrame frame = window.frame();
        if (readsFrame(call.function())) {
            return new Bounds.Shift(
                    computeReach(frame, frame.start(), WindowFrame.Direction.PRECEDING, constants),
                    computeReach(frame, frame.end(), WindowFrame.Direction.FOLLOWING, constants));
        }
        List<Expression> arguments = call.getArgumentValues();
        boolean isOneSided = call.orderBy().isEmpty()
                && call.isPositional()
                && (arguments.size() < 2
                        || constants
                                .readInteger(arguments.get(1))
                                .filter(offset -> offset >= 0)
                                .isPresent());
        return new Bounds.Shift(
                isOneSided && call.function().equals("lead") ? ZERO : Optional.empty(),
                isOneSided && BACKWARD_FUNCTIONS.contains(call.function()) ? ZERO : Optional.empty());
    }

    /** How far {@code boundary} extends in the direction {@code outward}. A count of rows or groups can span any time. */
    private static Optional<Duration> computeReach(
            WindowFrame frame, WindowFrame.Boundary boundary, WindowFrame.Direction outward, ConstantReader constants) {
        if (boundary.direction() != outward) {
            return ZERO;
        }
        return boundary.offset()
                .filter(offset -> frame.unit() == WindowFrame.Unit.RANGE)
                .flatMap(constants::readInterval)
                .map(SqlInterval::getMaxDuration);
    }
}
