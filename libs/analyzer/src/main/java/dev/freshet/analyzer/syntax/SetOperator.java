package dev.freshet.analyzer.syntax;

/** An operator that combines the rows of queries. */
public enum SetOperator {
    UNION,
    EXCEPT,
    INTERSECT
}
