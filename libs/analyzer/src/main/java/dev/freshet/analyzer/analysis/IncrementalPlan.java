package dev.freshet.analyzer.analysis;

import java.util.Set;

/** A plan that updates a query's result from only the rows that were appended to its sources. */
public sealed interface IncrementalPlan {
    /**
     * The sources to bind to their appended rows only, which may be none. Every other source is bound as for a
     * recomputation, and must not have changed.
     */
    Set<String> sources();

    /** The query's result over the appended rows is appended to the stored result. */
    record Append(Set<String> sources) implements IncrementalPlan {}

    /**
     * The query's result over the appended rows is a partial result, to combine with the stored rows of the same
     * groups.
     *
     * @param selectList combines partial results under GROUP BY ALL
     * @param inverseSelectList turns a partial result into the one that cancels it
     */
    record Merge(Set<String> sources, String selectList, String inverseSelectList) implements IncrementalPlan {
        /** {@code partial} minus the partial result over the rows that a merge in a source has superseded. */
        public String subtractSuperseded(String partial, String superseded) {
            return "(" + partial + ") UNION ALL (SELECT " + inverseSelectList + " FROM (" + superseded + ") AS part)";
        }

        /** Combines two queries that both have the columns of the result. */
        public String mergeResults(String stored, String partial) {
            return "SELECT " + selectList + " FROM ((" + stored + ") UNION ALL (" + partial + ")) AS part GROUP BY ALL";
        }
    }
}
