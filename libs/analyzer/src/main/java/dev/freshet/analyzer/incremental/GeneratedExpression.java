package dev.freshet.analyzer.incremental;

import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.engine.SqlType;
import java.util.List;
import java.util.function.UnaryOperator;

/** An expression that a delta rule generates: a {@link String#format} template over the SQL of its operands. */
record GeneratedExpression(String template, List<Expression> operands) implements Expression.Resolved {
    static Expression of(String template, Expression... operands) {
        return new GeneratedExpression(template, List.of(operands));
    }

    static Expression cast(Expression value, SqlType type) {
        return value instanceof PlanColumn column && column.type().equals(type)
                ? value
                : new Expression.Cast(value, type.sql(), false);
    }

    @Override
    public GeneratedExpression mapOperands(UnaryOperator<Expression> mapper) {
        return new GeneratedExpression(template, operands.stream().map(mapper).toList());
    }

    @Override
    public String toSql() {
        return "(" + template.formatted(operands.stream().map(Expression::toSql).toArray()) + ")";
    }
}
