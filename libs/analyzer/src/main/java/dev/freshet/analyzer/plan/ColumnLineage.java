package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.syntax.Expression;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the output columns of a query that are unmodified copies of a source's columns. */
public final class ColumnLineage {
    /** A column of a table. */
    public record SourceColumn(String table, String column) {}

    private ColumnLineage() {}

    /**
     * The source columns that the output column {@code name} copies: one for each branch of a union. It is empty if any of
     * the column's values is computed, or if the plan does not tell.
     */
    public static Set<SourceColumn> findOrigins(LogicalPlan plan, String name) {
        return plan.findColumn(name)
                .map(column -> findOrigins(plan.getRoot(), column))
                .orElse(Set.of());
    }

    private static Set<SourceColumn> findOrigins(PlanNode node, PlanColumn column) {
        if (node instanceof PlanNode.Scan scan) {
            return Set.of(new SourceColumn(scan.table(), column.label()));
        }
        if (node instanceof PlanNode.SetOperation operation) {
            int index = operation.columns().indexOf(column);
            List<Set<SourceColumn>> branches = operation.inputs().stream()
                    .map(input -> findOrigins(input, input.getColumns().get(index)))
                    .toList();
            return branches.contains(Set.of())
                    ? Set.of()
                    : branches.stream().flatMap(Set::stream).collect(Collectors.toSet());
        }
        List<Assignment> assignments = node instanceof PlanNode.Project project
                ? project.assignments()
                : node instanceof PlanNode.Aggregate aggregate ? aggregate.keys() : List.of();
        Expression value = assignments.stream()
                .filter(assignment -> assignment.column().equals(column))
                .map(Assignment::expression)
                .findFirst()
                .orElse(column);
        for (PlanNode input : node.getInputs()) {
            if (value instanceof PlanColumn copied && input.getColumns().contains(copied)) {
                return findOrigins(input, copied);
            }
        }
        return Set.of();
    }
}
