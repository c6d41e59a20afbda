package dev.freshet.analyzer.syntax;

/** A binary comparison. */
public enum ComparisonOperator {
    EQUAL("="),
    NOT_EQUAL("<>"),
    LESS("<"),
    LESS_OR_EQUAL("<="),
    GREATER(">"),
    GREATER_OR_EQUAL(">="),
    DISTINCT("IS DISTINCT FROM"),
    NOT_DISTINCT("IS NOT DISTINCT FROM");

    private final String sql;

    ComparisonOperator(String sql) {
        this.sql = sql;
    }

    public String toSql() {
        return sql;
    }

    /** The operator that is true exactly when this one is false. */
    public ComparisonOperator negate() {
        return switch (this) {
            case EQUAL -> NOT_EQUAL;
            case NOT_EQUAL -> EQUAL;
            case LESS -> GREATER_OR_EQUAL;
            case GREATER_OR_EQUAL -> LESS;
            case GREATER -> LESS_OR_EQUAL;
            case LESS_OR_EQUAL -> GREATER;
            case DISTINCT -> NOT_DISTINCT;
            case NOT_DISTINCT -> DISTINCT;
        };
    }

    /** The operator that gives the same result with the operands swapped. */
    public ComparisonOperator flip() {
        return switch (this) {
            case EQUAL, NOT_EQUAL, DISTINCT, NOT_DISTINCT -> this;
            case LESS -> GREATER;
            case GREATER_OR_EQUAL -> LESS_OR_EQUAL;
            case GREATER -> LESS;
            case LESS_OR_EQUAL -> GREATER_OR_EQUAL;
        };
    }

    /** Whether it is one of {@code <}, {@code <=}, {@code >} and {@code >=}. */
    public boolean isOrdering() {
        return flip() != this;
    }
}
