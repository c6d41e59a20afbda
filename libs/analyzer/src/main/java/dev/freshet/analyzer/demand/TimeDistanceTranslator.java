package dev.freshet.analyzer.demand;

import dev.freshet.analyzer.syntax.ComparisonOperator;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.engine.SqlType;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.time.TimePartitioning;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Derives facts from the comparison of a constant with the distance between two times, or with the year of a time. */
record TimeDistanceTranslator(ExpressionTranslator expressions, ConstantReader constants) {
    private static final Duration DAY = Duration.ofDays(1);

    /**
     * An expression that computes {@code end - start}.
     *
     * @param unit what it counts; empty if it is an interval
     * @param maxError its largest rounding error
     */
    private record Distance(RowVariable end, RowVariable start, Optional<Duration> unit, Duration maxError) {
        Distance reverse() {
            return new Distance(/* end= */ start, /* start= */ end, unit, maxError);
        }
    }

    /** What holds if {@code measure operator constant} is true. */
    RowFact translate(Expression measure, ComparisonOperator operator, Expression constant) {
        if (!(measure instanceof Call call) || call.arguments().isEmpty() || !call.isPositional()) {
            return RowFact.alwaysTrue();
        }
        if (call.function().equals("abs")) {
            ComparisonOperator atMost = ComparisonOperator.LESS_OR_EQUAL;
            return Set.of(ComparisonOperator.LESS, atMost, ComparisonOperator.EQUAL)
                            .contains(operator)
                    ? findDistance(call.getArgumentValues().get(0))
                            .map(distance -> RowFact.allOf(
                                    compare(distance, atMost, constant), compare(distance.reverse(), atMost, constant)))
                            .orElse(RowFact.alwaysTrue())
                    : RowFact.alwaysTrue();
        }
        return findDistance(call)
                .map(distance -> compare(distance, operator, constant))
                .orElseGet(() -> compareYear(call, operator, constant));
    }

    private RowFact compare(Distance distance, ComparisonOperator operator, Expression constant) {
        return distance.unit()
                .map(unit -> constants.readInteger(constant).flatMap(new SqlInterval(0, unit)::multiply))
                .orElseGet(() -> constants.readInterval(constant).filter(interval -> interval.months() == 0))
                .map(amount -> RowFact.allOf(
                        RowFact.notNull(distance.end()),
                        new RowFact.Link(
                                distance.end(),
                                distance.start(),
                                ComparisonFacts.toBounds(operator, Times.TICK)
                                        .then(amount.negate().toBounds())
                                        .then(Bounds.around(distance.maxError(), distance.maxError())))))
                .orElse(RowFact.alwaysTrue());
    }

    private Optional<Distance> findDistance(Expression expression) {
        if (!(expression instanceof Call call) || !call.isPositional()) {
            return Optional.empty();
        }
        List<Expression> arguments = call.getArgumentValues();
        Optional<Duration> second = Optional.of(Duration.ofSeconds(1));
        if (isEpoch(call)) {
            return findDistance(arguments.get(0))
                    .filter(interval -> interval.unit().isEmpty())
                    .map(interval -> new Distance(interval.end(), interval.start(), second, second.get()));
        }
        if (call.function().equals("-") && arguments.size() == 2) {
            return isEpoch(arguments.get(0)) && isEpoch(arguments.get(1))
                    ? createDistance(
                            arguments.get(0).getOperands().get(0),
                            arguments.get(1).getOperands().get(0),
                            second)
                    : createDistance(arguments.get(0), arguments.get(1), Optional.empty());
        }
        if (Set.of("date_diff", "datediff", "date_sub", "datesub").contains(call.function()) && arguments.size() == 3) {
            return constants
                    .readString(arguments.get(0))
                    .flatMap(SqlInterval::findUnit)
                    .filter(unit -> unit.months() == 0)
                    .flatMap(unit -> createDistance(arguments.get(2), arguments.get(1), Optional.of(unit.time())));
        }
        return Optional.empty();
    }

    private Optional<Distance> createDistance(Expression minuend, Expression subtrahend, Optional<Duration> unit) {
        RowVariable end = expressions.translate(minuend);
        RowVariable start = expressions.translate(subtrahend);
        boolean areDates = end.type().equals(SqlType.DATE) && start.type().equals(SqlType.DATE);
        return end.isTime() && start.isTime()
                ? Optional.of(new Distance(
                        end,
                        start,
                        unit.or(() -> Optional.of(DAY).filter(day -> areDates)),
                        unit.orElse(Duration.ZERO)))
                : Optional.empty();
    }

    private static boolean isEpoch(Expression expression) {
        return expression instanceof Call call
                && call.function().equals("epoch")
                && call.isPositional()
                && call.arguments().size() == 1;
    }

    private RowFact compareYear(Call call, ComparisonOperator operator, Expression constant) {
        List<Expression> arguments = call.getArgumentValues();
        boolean isYear = arguments.size() == 1
                ? call.function().equals("year")
                : call.function().equals("date_part")
                        && constants
                                .readString(arguments.get(0))
                                .filter("year"::equalsIgnoreCase)
                                .isPresent();
        return constants
                .readInteger(constant)
                .filter(year -> isYear && year >= 1_000 && year < 9_000)
                .map(year -> LocalDate.of(year.intValue(), 1, 1).atStartOfDay().toInstant(ZoneOffset.UTC))
                .map(start -> ComparisonFacts.toBounds(operator.flip(), Times.TICK)
                        .then(new Bounds.Bucket(new TimePartitioning.Months(12)))
                        .getSourceRanges(TimeRanges.of(TimeRange.closed(start, start))))
                .flatMap(times -> Optional.of(expressions.translate(arguments.get(arguments.size() - 1)))
                        .filter(RowVariable::isTime)
                        .<RowFact>map(time -> new RowFact.Constrained(time, ValueConstraint.of(times))))
                .orElse(RowFact.alwaysTrue());
    }
}
