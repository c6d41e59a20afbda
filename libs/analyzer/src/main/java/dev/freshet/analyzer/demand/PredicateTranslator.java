package dev.freshet.analyzer.demand;

import dev.freshet.analyzer.demand.ValueRanges.Cut;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.syntax.ComparisonOperator;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.analyzer.syntax.Expression.Comparison;
import dev.freshet.analyzer.syntax.Expression.Operation;
import dev.freshet.analyzer.syntax.Expression.Operator;
import dev.freshet.engine.SqlType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Derives the facts that hold for a row for which a predicate is true. */
final class PredicateTranslator {
    private final ExpressionTranslator expressions;
    private final ConstantReader constants;

    PredicateTranslator(ExpressionTranslator expressions) {
        this.expressions = expressions;
        this.constants = expressions.getConstants();
    }

    RowFact translate(Expression predicate) {
        return translate(predicate, true);
    }

    /** What holds if {@code predicate} evaluates to {@code outcome}, and so is not NULL. */
    private RowFact translate(Expression predicate, boolean outcome) {
        if (predicate instanceof Operation operation) {
            List<Expression> operands = operation.operands();
            return switch (operation.operator()) {
                case AND, OR ->
                    combine(
                            (operation.operator() == Operator.AND) == outcome,
                            operands.stream()
                                    .map(operand -> translate(operand, outcome))
                                    .toList());
                case NOT -> translate(operands.get(0), !outcome);
                case IS_NULL, IS_NOT_NULL ->
                    new RowFact.Constrained(
                            expressions.translate(operands.get(0)),
                            (operation.operator() == Operator.IS_NOT_NULL) == outcome
                                    ? ValueConstraint.NOT_NULL
                                    : ValueConstraint.NULL);
                case BETWEEN -> translateBetween(operands.get(0), operands.get(1), operands.get(2), outcome);
                case IN ->
                    outcome ? translateIn(operands.get(0), operands.subList(1, operands.size())) : RowFact.alwaysTrue();
                default -> RowFact.alwaysTrue();
            };
        } else if (predicate instanceof Comparison comparison) {
            ComparisonOperator operator =
                    outcome ? comparison.operator() : comparison.operator().negate();
            return switch (operator) {
                case DISTINCT -> RowFact.alwaysTrue();
                case NOT_DISTINCT ->
                    ComparisonFacts.link(
                                    expressions.translate(comparison.left()),
                                    ComparisonOperator.EQUAL,
                                    expressions.translate(comparison.right()))
                            .map(RowFact.class::cast)
                            .orElse(RowFact.alwaysTrue());
                default -> translateComparison(comparison.left(), operator, comparison.right());
            };
        } else if (predicate instanceof PlanColumn) {
            return translateBoolean(expressions.translate(predicate), outcome);
        }
        return outcome && predicate instanceof Call call ? translatePrefixMatch(call) : RowFact.alwaysTrue();
    }

    private static RowFact combine(boolean isConjunction, List<RowFact> facts) {
        return isConjunction ? new RowFact.All(facts) : new RowFact.Any(facts);
    }

    private RowFact translateComparison(Expression left, ComparisonOperator operator, Expression right) {
        RowVariable rightValue = expressions.translate(right);
        RowVariable leftValue = expressions.translateComparedWith(left, rightValue);
        TimeDistanceTranslator distances = new TimeDistanceTranslator(expressions, constants);
        return RowFact.allOf(
                ComparisonFacts.compare(
                        leftValue,
                        operator,
                        rightValue.isTime() ? rightValue : expressions.translateComparedWith(right, leftValue)),
                compareWithConstant(leftValue, operator, right),
                compareWithConstant(rightValue, operator.flip(), left),
                distances.translate(left, operator, right),
                distances.translate(right, operator.flip(), left));
    }

    private RowFact compareWithConstant(RowVariable value, ComparisonOperator operator, Expression constant) {
        return constants
                .findEqualValues(constant, value.type())
                .<RowFact>map(range ->
                        new RowFact.Constrained(value, ValueConstraint.of(ComparisonFacts.toRanges(operator, range))))
                .orElse(RowFact.alwaysTrue());
    }

    /** The three operands are compared in one type and collation, so an unrecognised bound can change the meaning of the other. */
    private RowFact translateBetween(Expression input, Expression lower, Expression upper, boolean outcome) {
        RowVariable value = expressions.translate(input);
        boolean isSeparable = value.isTime()
                || !value.type().isKnown()
                || Stream.of(lower, upper)
                        .allMatch(bound ->
                                constants.findEqualValues(bound, value.type()).isPresent());
        if (!isSeparable) {
            return RowFact.notNull(value);
        }
        return combine(
                outcome,
                List.of(
                        translateComparison(
                                input, outcome ? ComparisonOperator.GREATER_OR_EQUAL : ComparisonOperator.LESS, lower),
                        translateComparison(
                                input,
                                outcome ? ComparisonOperator.LESS_OR_EQUAL : ComparisonOperator.GREATER,
                                upper)));
    }

    private RowFact translateIn(Expression input, List<Expression> members) {
        RowVariable value = expressions.translate(input);
        if (value.isTime()) {
            return new RowFact.Any(members.stream()
                    .map(member -> ComparisonFacts.compare(
                            value, ComparisonOperator.EQUAL, expressions.translateComparedWith(member, value)))
                    .toList());
        }
        List<ValueRanges> ranges = members.stream()
                .flatMap(member -> constants.findEqualValues(member, value.type()).stream())
                .map(range -> ComparisonFacts.toRanges(ComparisonOperator.EQUAL, range))
                .toList();
        return ranges.size() == members.size()
                ? new RowFact.Constrained(value, ValueConstraint.of(ValueRanges.unionOf(ranges.stream())))
                : RowFact.notNull(value);
    }

    private static RowFact translateBoolean(RowVariable value, boolean outcome) {
        BigDecimal number = outcome ? BigDecimal.ONE : BigDecimal.ZERO;
        return value.type().equals(SqlType.BOOLEAN)
                ? new RowFact.Constrained(
                        value, ValueConstraint.of(ValueRanges.of(Cut.below(number), Cut.above(number))))
                : RowFact.notNull(value);
    }

    /** Translates LIKE and starts_with, using the printable ASCII prefix of the pattern. */
    private RowFact translatePrefixMatch(Call call) {
        List<Expression> arguments = call.getArgumentValues();
        if (!Set.of("~~", "starts_with", "prefix", "^@").contains(call.function())
                || arguments.size() != 2
                || !call.isPositional()) {
            return RowFact.alwaysTrue();
        }
        RowVariable value = expressions.translate(arguments.get(0));
        String wildcards = call.function().equals("~~") ? "%_\\\\" : "";
        return constants
                .readString(arguments.get(1))
                .map(pattern -> pattern.replaceFirst("(?s)([^ -~]|[\\x00" + wildcards + "]).*", ""))
                .filter(prefix -> !prefix.isEmpty() && value.type().equals(SqlType.VARCHAR))
                .<RowFact>map(prefix -> {
                    int last = prefix.length() - 1;
                    String successor = prefix.substring(0, last) + (char) (prefix.charAt(last) + 1);
                    return new RowFact.Constrained(
                            value, ValueConstraint.of(ValueRanges.of(Cut.below(prefix), Cut.below(successor))));
                })
                .orElse(RowFact.alwaysTrue());
    }
}
