package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.syntax.Expression;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Replaces columns throughout a plan, including its subqueries. */
public final class ColumnSubstitution {
    private ColumnSubstitution() {}

    /** Replaces the references to columns. The columns that the nodes define stay. */
    public static PlanNode replaceReferences(PlanNode node, Function<PlanColumn, ? extends Expression> mapper) {
        return node.map(
                input -> replaceReferences(input, mapper),
                expression -> replaceIn(expression, mapper, plan -> replaceReferences(plan, mapper)));
    }

    public static Expression replaceReferences(
            Expression expression, Function<PlanColumn, ? extends Expression> mapper) {
        return replaceIn(expression, mapper, plan -> replaceReferences(plan, mapper));
    }

    /** Replaces columns where they are defined and where they are read. */
    public static PlanNode replaceColumns(PlanNode node, UnaryOperator<PlanColumn> mapper) {
        PlanNode mapped = node.map(
                input -> replaceColumns(input, mapper),
                expression -> replaceIn(expression, mapper, plan -> replaceColumns(plan, mapper)));
        UnaryOperator<List<PlanColumn>> columns =
                list -> list.stream().map(mapper).toList();
        UnaryOperator<List<Assignment>> assignments = list -> list.stream()
                .map(each -> new Assignment(mapper.apply(each.column()), each.expression()))
                .toList();
        if (mapped instanceof PlanNode.Scan scan) {
            return new PlanNode.Scan(scan.table(), columns.apply(scan.columns()));
        } else if (mapped instanceof PlanNode.Opaque opaque) {
            return new PlanNode.Opaque(opaque.construct(), opaque.tables(), columns.apply(opaque.columns()));
        } else if (mapped instanceof PlanNode.Values values) {
            return new PlanNode.Values(values.rows(), columns.apply(values.columns()));
        } else if (mapped instanceof PlanNode.TableFunction function) {
            return new PlanNode.TableFunction(function.call(), mapper.apply(function.column()));
        } else if (mapped instanceof PlanNode.Project project) {
            return new PlanNode.Project(project.input(), assignments.apply(project.assignments()));
        } else if (mapped instanceof PlanNode.Aggregate aggregate) {
            return new PlanNode.Aggregate(
                    aggregate.input(),
                    assignments.apply(aggregate.keys()),
                    assignments.apply(aggregate.calls()),
                    aggregate.groupingSets());
        } else if (mapped instanceof PlanNode.Window window) {
            return new PlanNode.Window(window.input(), assignments.apply(window.calls()));
        } else if (mapped instanceof PlanNode.Unnest unnest) {
            return new PlanNode.Unnest(unnest.input(), assignments.apply(unnest.calls()));
        } else if (mapped instanceof PlanNode.SetOperation operation) {
            return new PlanNode.SetOperation(
                    operation.operator(), operation.isAll(), operation.inputs(), columns.apply(operation.columns()));
        } else if (mapped instanceof PlanNode.Pivot pivot) {
            return new PlanNode.Pivot(pivot.input(), columns.apply(pivot.keys()), mapper.apply(pivot.generated()));
        }
        return mapped;
    }

    private static Expression replaceIn(
            Expression expression,
            Function<PlanColumn, ? extends Expression> mapper,
            UnaryOperator<PlanNode> subqueries) {
        if (expression instanceof PlanColumn column) {
            return mapper.apply(column);
        }
        Expression mapped = expression.mapOperands(operand -> replaceIn(operand, mapper, subqueries));
        return mapped instanceof PlanSubquery subquery ? subquery.withPlan(subqueries.apply(subquery.plan())) : mapped;
    }
}
