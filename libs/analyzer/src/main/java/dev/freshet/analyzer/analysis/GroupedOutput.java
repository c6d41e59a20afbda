package dev.freshet.analyzer.analysis;

import dev.freshet.analyzer.plan.Assignment;
import dev.freshet.analyzer.plan.ColumnSubstitution;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.plan.PlanNode;
import dev.freshet.analyzer.plan.UnknownValue;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A plan that ends in GROUP BY or DISTINCT, followed only by projections and sorts.
 *
 * @param grouping the Aggregate or Distinct node
 * @param outputs each output column, as an expression over the columns of {@code grouping}
 * @param projections the nodes above {@code grouping}
 */
record GroupedOutput(PlanNode grouping, List<Expression> outputs, List<PlanNode> projections) {
    /** Inlining a chain of projections that each read a column twice would take exponential time. */
    private static final int MAX_PROJECTION_COUNT = 8;

    static Optional<GroupedOutput> find(PlanNode root) {
        PlanNode node = root;
        List<Expression> outputs = List.copyOf(root.getColumns());
        List<PlanNode> projections = new ArrayList<>();
        while ((node instanceof PlanNode.Project || node instanceof PlanNode.Sort)
                && projections.size() < MAX_PROJECTION_COUNT) {
            if (node instanceof PlanNode.Project project) {
                Map<PlanColumn, Expression> definitions = project.assignments().stream()
                        .collect(Collectors.toMap(Assignment::column, Assignment::expression));
                outputs = outputs.stream()
                        .map(output -> ColumnSubstitution.replaceReferences(
                                output, column -> definitions.getOrDefault(column, column)))
                        .toList();
            }
            projections.add(node);
            node = node.getInputs().get(0);
        }
        boolean isGrouping = (node instanceof PlanNode.Aggregate aggregate
                        && aggregate.groupingSets().size() == 1)
                || (node instanceof PlanNode.Distinct distinct && distinct.isOnAllColumns());
        return isGrouping ? Optional.of(new GroupedOutput(node, outputs, projections)) : Optional.empty();
    }

    PlanNode getInput() {
        return grouping.getInputs().get(0);
    }

    List<Assignment> getCalls() {
        return grouping instanceof PlanNode.Aggregate aggregate ? aggregate.calls() : List.of();
    }

    List<PlanColumn> getKeys() {
        return grouping instanceof PlanNode.Aggregate aggregate
                ? aggregate.keys().stream().map(Assignment::column).toList()
                : grouping.getColumns();
    }

    /** The aggregate call that output {@code index} is, if it is exactly one call. */
    Optional<Call> findCall(int index) {
        return getCalls().stream()
                .filter(call -> call.column().equals(outputs.get(index)))
                .map(Assignment::expression)
                .filter(Call.class::isInstance)
                .map(Call.class::cast)
                .findFirst();
    }

    /** Whether output {@code index} is a function of the keys alone. */
    boolean isDeterminedByKeys(int index) {
        PlanNode output = new PlanNode.Filter(PlanNode.Values.SINGLE_ROW, outputs.get(index));
        return getKeys().containsAll(output.getOuterColumns())
                && output.streamTree()
                        .noneMatch(node -> node instanceof PlanNode.Opaque
                                || node.getExpressions().stream()
                                        .anyMatch(expression -> expression
                                                .findAll(UnknownValue.class)
                                                .findAny()
                                                .isPresent()));
    }
}
