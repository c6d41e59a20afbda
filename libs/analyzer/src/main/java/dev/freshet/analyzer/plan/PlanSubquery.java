package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.syntax.Expression;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * A subquery in an expression. It is correlated if {@code plan} reads columns that it does not define.
 *
 * @param comparison present if {@code kind} is ANY
 */
public record PlanSubquery(Expression.SubqueryKind kind, PlanNode plan, Optional<Expression.AnyComparison> comparison)
        implements Expression.Resolved {
    @Override
    public PlanSubquery mapOperands(UnaryOperator<Expression> mapper) {
        return new PlanSubquery(kind, plan, comparison.map(any -> any.mapValue(mapper)));
    }

    public PlanSubquery withPlan(PlanNode newPlan) {
        return new PlanSubquery(kind, newPlan, comparison);
    }

    @Override
    public String toSql() {
        String prefix = comparison
                .map(any -> any.value().toSql() + " " + any.operator().toSql() + " ANY ")
                .orElse(kind == Expression.SubqueryKind.EXISTS ? "EXISTS " : "");
        return "(" + prefix + "(" + plan.toSql() + "))";
    }
}
