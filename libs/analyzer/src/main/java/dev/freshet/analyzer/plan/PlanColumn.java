package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.engine.SqlType;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A column of a plan, and the expression that reads it. Exactly one node of the plan defines it.
 *
 * @param id unique in the plan
 * @param label its name in the query, for messages; for a column of a {@link PlanNode.Scan}, its exact name in the table
 * @param type {@link SqlType#UNKNOWN} for a computed column, until the plan is normalized
 */
public record PlanColumn(int id, String label, SqlType type) implements Expression.Resolved {
    /** Its name in generated SQL, which needs no quotes. */
    @Override
    public String toSql() {
        return "_c" + id;
    }

    /** The columns that {@code expression} reads, outside the plans of its subqueries. */
    public static Set<PlanColumn> findIn(Expression expression) {
        return expression.findAll(PlanColumn.class).collect(Collectors.toCollection(LinkedHashSet::new));
    }
}
