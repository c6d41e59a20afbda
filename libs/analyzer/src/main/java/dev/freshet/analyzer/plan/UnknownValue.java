package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.syntax.Expression;
import java.util.List;
import java.util.function.UnaryOperator;

/** A value that the planner could not resolve. It may depend on any column in scope, and it equals no other value. */
public final class UnknownValue implements Expression.Resolved {
    private final String construct;
    private final List<Expression> operands;

    /**
     * Creates a value.
     *
     * @param construct names the SQL construct, for messages
     * @param operands the parts of it that were resolved
     */
    UnknownValue(String construct, List<Expression> operands) {
        this.construct = construct;
        this.operands = operands;
    }

    UnknownValue(String construct) {
        this(construct, List.of());
    }

    public String getConstruct() {
        return construct;
    }

    @Override
    public UnknownValue mapOperands(UnaryOperator<Expression> mapper) {
        return new UnknownValue(construct, operands.stream().map(mapper).toList());
    }

    @Override
    public String toSql() {
        throw new UnsupportedPlanException(construct);
    }
}
