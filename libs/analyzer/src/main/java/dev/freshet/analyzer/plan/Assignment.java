package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.syntax.Expression;
import java.util.function.UnaryOperator;

/** Defines {@code column} as the value of {@code expression}. */
public record Assignment(PlanColumn column, Expression expression) {
    public Assignment mapExpression(UnaryOperator<Expression> mapper) {
        return new Assignment(column, mapper.apply(expression));
    }

    /** An item of a select list. */
    public String toSql() {
        return expression.toSql() + " AS " + column.toSql();
    }
}
