package dev.freshet.quality.check;

import dev.freshet.checks.compiler.CompiledCheck;
import dev.freshet.checks.compiler.InclusionConstraint;
import dev.freshet.engine.SqlSession;

/** Compares the values that an inclusion dependency references. */
public final class ReferencedValues {
    private ReferencedValues() {}

    /** Whether {@code earlier} has a referenced value that {@code later} lacks. */
    public static boolean hasRemovedValue(SqlSession session, CompiledCheck compiled, String earlier, String later) {
        InclusionConstraint constraint = (InclusionConstraint) compiled.getConstraint();
        return session.queryOne(
                "SELECT EXISTS (" + constraint.buildTargetsSql(earlier) + " EXCEPT " + constraint.buildTargetsSql(later)
                        + ")",
                row -> row.getBoolean(1));
    }
}
