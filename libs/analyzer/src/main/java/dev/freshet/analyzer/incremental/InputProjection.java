package dev.freshet.analyzer.incremental;

import dev.freshet.analyzer.plan.Assignment;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.plan.normalize.ColumnFactory;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.SortKey;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Collects the columns that an operator needs of its input, so that the operator itself refers to columns only. */
final class InputProjection {
    private final ColumnFactory factory;
    private final Map<PlanColumn, Expression> assignments = new LinkedHashMap<>();

    InputProjection(ColumnFactory factory) {
        this.factory = factory;
    }

    /** The column that holds the value of {@code expression}. */
    PlanColumn add(Expression expression) {
        PlanColumn column = expression instanceof PlanColumn own
                ? own
                : assignments.entrySet().stream()
                        .filter(entry -> entry.getValue().equals(expression))
                        .map(Map.Entry::getKey)
                        .findFirst()
                        .orElseGet(() -> factory.create("", factory.describe(expression)));
        assignments.put(column, expression);
        return column;
    }

    List<PlanColumn> addAll(Collection<? extends Expression> expressions) {
        return expressions.stream().map(this::add).distinct().toList();
    }

    List<SortKey> addSortKeys(List<SortKey> keys) {
        return SortKey.mapExpressions(keys, this::add);
    }

    PlanColumn assign(PlanColumn column, Expression expression) {
        assignments.put(column, expression);
        return column;
    }

    List<Assignment> getAssignments() {
        return assignments.entrySet().stream()
                .map(entry -> new Assignment(entry.getKey(), entry.getValue()))
                .toList();
    }
}
