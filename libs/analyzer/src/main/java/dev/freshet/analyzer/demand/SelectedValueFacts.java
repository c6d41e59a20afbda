package dev.freshet.analyzer.demand;

import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Relates the aggregates of one GROUP BY that return the time of one of the group's rows, such as {@code max(t)}, to its keys. */
final class SelectedValueFacts {
    private static final Set<String> SELECTING_AGGREGATES =
            Set.of("min", "max", "first", "last", "any_value", "arbitrary");

    private record Selection(RowVariable result, RowVariable argument, boolean hasFilter) {}

    private final RowVariableFactory variables;
    private final ExpressionTranslator expressions;
    private final List<Selection> selections = new ArrayList<>();

    SelectedValueFacts(RowVariableFactory variables, ExpressionTranslator expressions) {
        this.variables = variables;
        this.expressions = expressions;
    }

    /** The variable of an aggregate call. */
    RowVariable translate(Expression aggregate) {
        if (aggregate instanceof Call call
                && SELECTING_AGGREGATES.contains(call.function())
                && call.isPositional()
                && call.arguments().size() == 1
                && !call.exportsState()) {
            RowVariable argument =
                    expressions.translate(call.getArgumentValues().get(0));
            if (argument.isTime()) {
                RowVariable result =
                        variables.create(argument.type(), call.function() + "() of a group that can span any time");
                selections.add(new Selection(result, argument, call.filter().isPresent()));
                return result;
            }
        }
        return variables.createUnknown(ExpressionTranslator.describe(aggregate));
    }

    /** Relates each result to {@code keys} as its argument is related to them in every row for which {@code rowFacts} hold. */
    RowFact relateToKeys(Set<RowVariable> keys, RowFact rowFacts) {
        List<RowFact> facts = new ArrayList<>();
        for (Selection selection : selections) {
            RowVariable result = selection.result();
            RowDemand anyRow = RowDemand.ofAllRows().restrictTo(rowFacts);
            List<Map<RowVariable, ValueConstraint>> cases = anyRow.restrictTo(
                            new RowFact.Constrained(selection.argument(), ValueConstraint.OUTPUT_TIME))
                    .solve()
                    .cases();
            List<RowFact> links = new ArrayList<>(List.of(RowFact.notNull(result)));
            for (RowVariable key : keys) {
                if (key.isTime()
                        && !cases.isEmpty()
                        && cases.stream()
                                .noneMatch(each -> each.getOrDefault(key, ValueConstraint.NULL)
                                        .isNull())) {
                    ValueConstraint.unionOf(
                                    cases.stream().map(each -> each.get(key)).toList())
                            .ifPresent(constraint -> links.add(new RowFact.Link(result, key, constraint.bounds())));
                }
            }
            boolean isNullable = selection.hasFilter()
                    || !anyRow.restrictTo(RowFact.isNull(selection.argument()))
                            .solve()
                            .cases()
                            .isEmpty();
            facts.add(
                    isNullable
                            ? RowFact.anyOf(new RowFact.All(links), RowFact.isNull(result))
                            : new RowFact.All(links));
        }
        return new RowFact.All(facts);
    }
}
