package dev.freshet.analyzer.syntax;

/** Which rows a join returns. */
public enum JoinKind {
    INNER,
    LEFT,
    RIGHT,
    FULL,
    SEMI,
    ANTI;

    /** Whether the result has only the columns of the left input. */
    public boolean isFiltering() {
        return this == SEMI || this == ANTI;
    }
}
