package dev.freshet.analyzer.incremental;

import dev.freshet.analyzer.plan.Assignment;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.engine.Sql;
import java.util.List;
import java.util.Optional;

/** A filter followed by a projection, which may unnest lists. It is linear: its delta is itself applied to the input's delta. */
public record SelectOperator(DeltaOperator input, Expression condition, List<Assignment> assignments)
        implements DeltaOperator {
    @Override
    public List<PlanColumn> columns() {
        return assignments.stream().map(Assignment::column).toList();
    }

    @Override
    public List<DeltaOperator> getInputs() {
        return List.of(input);
    }

    @Override
    public String toSql(List<String> inputs) {
        return apply(inputs.get(0), "");
    }

    /** Applies the operator to {@code rows}, passing through {@code extraColumns}, which is empty or starts with a comma. */
    public String apply(String rows, String extraColumns) {
        String items = Sql.join(
                assignments,
                assignment -> assignment.expression().equals(assignment.column())
                        ? assignment.column().toSql()
                        : assignment.toSql());
        return "SELECT " + items + extraColumns + " FROM (" + rows + ")"
                + (condition.equals(Expression.Literal.TRUE) ? "" : " WHERE " + condition.toSql());
    }

    /** The input column of which {@code column} is a copy. */
    public Optional<PlanColumn> findInputColumn(PlanColumn column) {
        return assignments.stream()
                .filter(assignment ->
                        assignment.column().equals(column) && assignment.expression() instanceof PlanColumn)
                .map(assignment -> (PlanColumn) assignment.expression())
                .findFirst();
    }

    /** The first operator at or below {@code operator} that is not a selection. */
    public static DeltaOperator getBase(DeltaOperator operator) {
        return operator instanceof SelectOperator select ? getBase(select.input()) : operator;
    }
}
