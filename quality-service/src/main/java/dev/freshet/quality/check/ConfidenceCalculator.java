package dev.freshet.quality.check;

import dev.freshet.checks.ViolationCount;
import dev.freshet.checks.compiler.AggregateConstraint;
import dev.freshet.checks.compiler.CheckAttribute;
import dev.freshet.checks.compiler.CheckInput;
import dev.freshet.checks.compiler.CompiledCheck;
import dev.freshet.checks.compiler.KeySql;
import dev.freshet.checks.compiler.RowConstraint;
import dev.freshet.engine.SqlSession;
import java.util.List;
import java.util.Optional;

/** Computes the confidence of a check, exactly or from a sample. */
public final class ConfidenceCalculator {
    /** Above this sample size, the exact computation is cheaper. */
    private static final int MAX_SAMPLE_SIZE = 5_000_000;

    /**
     * An estimated confidence.
     *
     * @param confidence absent if there are no units
     * @param error the error bound at the requested probability; absent if there is no bound
     */
    public record Estimate(Optional<Double> confidence, long units, Optional<Double> error) {
        public static Estimate ofExact(ViolationCount count) {
            return new Estimate(count.getConfidence(), count.units(), Optional.of(0.0));
        }

        public static Estimate withoutErrorBound(ViolationCount count) {
            return new Estimate(count.getConfidence(), count.units(), Optional.empty());
        }
    }

    private ConfidenceCalculator() {}

    public static ViolationCount countViolations(SqlSession session, CompiledCheck compiled, CheckInput rows) {
        return session.queryOne(
                "SELECT coalesce(sum(_units), 0)::BIGINT, coalesce(sum(_units - _kept), 0)::BIGINT FROM ("
                        + compiled.buildUnitsSql(rows, List.of()) + ")",
                row -> new ViolationCount(row.getLong(1), row.getLong(2)));
    }

    /**
     * The error is at most {@code epsilon} with probability {@code 1 - delta}, by Hoeffding's inequality. The first
     * pass samples rows uniformly; the second counts their whole groups, which gives each sampled row's exact
     * probability of being kept. The result is exact if sampling saves nothing, or if the units are groups.
     */
    public static Estimate estimateBySampling(
            SqlSession session, CompiledCheck compiled, CheckInput rows, double epsilon, double delta) {
        double sampleSize = Math.ceil(Math.log(2 / delta) / (2 * epsilon * epsilon));
        long units = countRows(session, compiled, rows);
        if (compiled.getConstraint() instanceof AggregateConstraint
                || sampleSize >= (double) Math.min(units, MAX_SAMPLE_SIZE)) {
            return Estimate.ofExact(countViolations(session, compiled, rows));
        }
        String mean = compiled.getConstraint() instanceof RowConstraint
                ? buildRowMeanSql(compiled, rows, (long) sampleSize)
                : buildGroupMeanSql(compiled, rows, (long) sampleSize);
        return new Estimate(Optional.of(session.queryOne(mean, row -> row.getDouble(1))), units, Optional.of(epsilon));
    }

    /** The number of rows that the check applies to. */
    public static long countRows(SqlSession session, CompiledCheck compiled, CheckInput rows) {
        return session.queryOne("SELECT count(*) FROM " + compiled.buildSourceSql(rows), row -> row.getLong(1));
    }

    private static String buildRowMeanSql(CompiledCheck compiled, CheckInput rows, long size) {
        return "SELECT avg(_kept) FROM ("
                + compiled.buildUnitsSql(rows.withSql(buildSampleSql(compiled, rows, "*", size)), List.of()) + ")";
    }

    private static String buildGroupMeanSql(CompiledCheck compiled, CheckInput rows, long size) {
        List<CheckAttribute> grouping = compiled.getConstraint().grouping();
        String ofDrawnGroups = "SELECT * FROM " + compiled.buildSourceSql(rows) + " SEMI JOIN _drawn ON "
                + KeySql.buildRowMatch(grouping, "_drawn");
        return "WITH _drawn AS MATERIALIZED ("
                + buildSampleSql(compiled, rows, KeySql.buildSelectPrefix(grouping) + "true AS _row", size)
                + ") SELECT avg(_kept / _units) FROM _drawn JOIN ("
                + compiled.buildUnitsSql(rows.withSql(ofDrawnGroups), List.of())
                + ") AS _groups ON " + KeySql.buildKeyMatch(grouping, "_drawn", "_groups");
    }

    private static String buildSampleSql(CompiledCheck compiled, CheckInput rows, String columns, long size) {
        return "SELECT " + columns + " FROM " + compiled.buildSourceSql(rows) + " ORDER BY random() LIMIT " + size;
    }
}
