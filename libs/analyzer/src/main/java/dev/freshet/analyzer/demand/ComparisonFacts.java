package dev.freshet.analyzer.demand;

import dev.freshet.analyzer.demand.ValueRanges.Cut;
import dev.freshet.analyzer.syntax.ComparisonOperator;
import dev.freshet.engine.SqlType;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a true comparison implies for its operands. */
final class ComparisonFacts {
    private ComparisonFacts() {}

    /** {@code operator} must be one that is not true for NULL. */
    static RowFact compare(RowVariable left, ComparisonOperator operator, RowVariable right) {
        return RowFact.allOf(
                RowFact.notNull(left),
                RowFact.notNull(right),
                link(left, operator, right).map(RowFact.class::cast).orElse(RowFact.alwaysTrue()));
    }

    /** How {@code right} relates to {@code left}; empty if their types imply nothing. */
    static Optional<RowFact.Link> link(RowVariable left, ComparisonOperator operator, RowVariable right) {
        boolean isComparable = RowVariable.findCommonType(List.of(left, right)).isPresent()
                && (operator == ComparisonOperator.EQUAL || left.isTime());
        Duration resolution =
                left.type().equals(SqlType.DATE) && right.type().equals(SqlType.DATE) ? Duration.ofDays(1) : Times.TICK;
        return isComparable
                ? Optional.of(new RowFact.Link(left, right, toBounds(operator, resolution)))
                : Optional.empty();
    }

    /** The bounds of the right time relative to the left, where different times are at least {@code resolution} apart. */
    static Bounds toBounds(ComparisonOperator operator, Duration resolution) {
        return switch (operator) {
            case EQUAL, NOT_DISTINCT -> Bounds.same();
            case NOT_EQUAL, DISTINCT -> Bounds.all();
            case LESS -> new Bounds.Shift(Optional.of(resolution.negated()), Optional.empty());
            case LESS_OR_EQUAL -> new Bounds.Shift(Optional.of(Duration.ZERO), Optional.empty());
            case GREATER, GREATER_OR_EQUAL ->
                toBounds(operator.flip(), resolution).invert();
        };
    }

    /** The left values for which the comparison can be true, where the right value lies somewhere in {@code constant}. */
    static ValueRanges toRanges(ComparisonOperator operator, ValueRanges.ValueRange constant) {
        boolean isExact = constant.from().value().equals(constant.to().value());
        return switch (operator) {
            case EQUAL, NOT_DISTINCT -> ValueRanges.of(constant.from(), constant.to());
            case NOT_EQUAL, DISTINCT ->
                isExact
                        ? ValueRanges.unionOf(Stream.of(
                                toRanges(ComparisonOperator.LESS, constant),
                                toRanges(ComparisonOperator.GREATER, constant)))
                        : ValueRanges.ALL;
            case LESS -> ValueRanges.of(Cut.LOWEST, isExact ? constant.from() : constant.to());
            case LESS_OR_EQUAL -> ValueRanges.of(Cut.LOWEST, constant.to());
            case GREATER -> ValueRanges.of(isExact ? constant.to() : constant.from(), Cut.HIGHEST);
            case GREATER_OR_EQUAL -> ValueRanges.of(constant.from(), Cut.HIGHEST);
        };
    }
}
