package dev.freshet.checks.compiler;

/** Each row must satisfy a condition on its own columns. */
public record AssertionConstraint(String condition) implements RowConstraint {
    @Override
    public String buildCondition(CheckInput rows) {
        return condition;
    }
}
