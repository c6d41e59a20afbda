package dev.freshet.analyzer.incremental;

import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.syntax.Expression;
import java.util.Locale;

/**
 * One stored column of an {@link AggregateOperator}.
 *
 * @param argument an input column; for {@link PartialFunction#HOLISTIC}, the whole aggregate call
 */
record PartialAggregate(PlanColumn column, PartialFunction function, Expression argument) {
    /** How partial results combine, and what a deletion does to them. */
    enum PartialFunction {
        COUNT,
        /** A sum of integers or decimals, which is 0 for no values. */
        EXACT_SUM,
        /** Subtraction does not undo floating-point addition, so a deletion recomputes the group. */
        FLOAT_SUM,
        MIN,
        MAX,
        BIT_AND,
        BIT_OR,
        /** The count, the mean and the sum of squared deviations. */
        MOMENTS,
        /** Partial results do not combine, so any change recomputes the group. */
        HOLISTIC
    }

    /** The aggregate over the rows that pass {@code filter}, which is empty or a FILTER clause. */
    String aggregate(String filter) {
        String template = switch (function) {
            case COUNT -> "count(%1$s)%2$s";
            case EXACT_SUM ->
                "CAST(coalesce(sum(%1$s)%2$s, 0) AS " + column.type().sql() + ")";
            case FLOAT_SUM -> "sum(%1$s)%2$s";
            case MIN, MAX, BIT_AND, BIT_OR -> function.name().toLowerCase(Locale.ROOT) + "(%1$s)%2$s";
            case MOMENTS ->
                "CASE WHEN count(%1$s)%2$s > 0 THEN {'n': count(%1$s)%2$s, 'mean': avg(%1$s)%2$s, 'm2': var_pop(%1$s)%2$s * count(%1$s)%2$s} END";
            case HOLISTIC -> "%1$s";
        };
        return template.formatted(argument.toSql(), filter);
    }

    /** Combines the partial results of the stored, the inserted and the deleted rows, unless {@link #needsRecomputation}. */
    String merge(String stored, String inserted, String deleted) {
        String template = switch (function) {
            case COUNT, EXACT_SUM -> "coalesce(%1$s, 0) + %2$s - coalesce(%3$s, 0)";
            case FLOAT_SUM -> "coalesce(%1$s + %2$s, %1$s, %2$s)";
            case MIN -> "least(%1$s, %2$s)";
            case MAX -> "greatest(%1$s, %2$s)";
            case BIT_AND -> "coalesce(%1$s & %2$s, %1$s, %2$s)";
            case BIT_OR -> "coalesce(%1$s | %2$s, %1$s, %2$s)";
            // The pairwise update of Chan, Golub and LeVeque.
            case MOMENTS ->
                "CASE WHEN %1$s IS NULL OR %2$s IS NULL THEN coalesce(%1$s, %2$s) ELSE {'n': %1$s.n + %2$s.n,"
                        + " 'mean': %1$s.mean + (%2$s.mean - %1$s.mean) * %2$s.n / (%1$s.n + %2$s.n),"
                        + " 'm2': %1$s.m2 + %2$s.m2 + pow(%2$s.mean - %1$s.mean, 2) * %1$s.n * %2$s.n / (%1$s.n + %2$s.n)} END";
            case HOLISTIC ->
                throw new IllegalStateException("Partial results of " + argument.toSql() + " do not combine.");
        };
        return "CAST(" + template.formatted(stored, inserted, deleted) + " AS "
                + column.type().sql() + ")";
    }

    /** A condition: the deleted rows cannot be taken out of the stored result. */
    String needsRecomputation(String stored, String inserted, String deleted) {
        if (isInvertible()) {
            return "false";
        }
        String condition = deleted + " IS NOT NULL";
        if (function == PartialFunction.MIN || function == PartialFunction.MAX) {
            // A deleted extreme matters only if no inserted value reaches it.
            condition += " AND %1$s IS NOT DISTINCT FROM %3$s AND %2$s IS DISTINCT FROM %3$s"
                    .formatted(deleted, inserted, merge(stored, inserted, deleted));
        }
        return "(" + condition + ")";
    }

    boolean isInvertible() {
        return function == PartialFunction.COUNT || function == PartialFunction.EXACT_SUM;
    }
}
