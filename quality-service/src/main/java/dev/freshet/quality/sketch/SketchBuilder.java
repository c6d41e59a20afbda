package dev.freshet.quality.sketch;

import dev.freshet.checks.compiler.AssertionConstraint;
import dev.freshet.checks.compiler.CheckAttribute;
import dev.freshet.checks.compiler.CheckInput;
import dev.freshet.checks.compiler.CompiledCheck;
import dev.freshet.checks.compiler.DependencyConstraint;
import dev.freshet.checks.compiler.KeyConstraint;
import dev.freshet.checks.compiler.KeySql;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.time.TimeRange;
import dev.freshet.quality.check.ConfidenceCalculator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Builds the sketches of one check. */
public final class SketchBuilder {
    private final CompiledCheck check;
    private final String value;

    private SketchBuilder(CompiledCheck compiled, String value) {
        this.check = compiled;
        this.value = value;
    }

    /**
     * Empty for aggregate constraints and inclusion dependencies, which cannot be computed from per-object sketches.
     */
    public static Optional<SketchBuilder> of(CompiledCheck compiled) {
        if (compiled.getConstraint() instanceof DependencyConstraint dependency) {
            return Optional.of(
                    new SketchBuilder(compiled, buildValueSql(dependency.allowed(), buildHash(dependency.to()))));
        }
        if (compiled.getConstraint() instanceof AssertionConstraint assertion) {
            return Optional.of(
                    new SketchBuilder(compiled, buildValueSql(assertion.condition() + " IS NOT FALSE", "0")));
        }
        return compiled.getConstraint() instanceof KeyConstraint
                ? Optional.of(new SketchBuilder(compiled, "0"))
                : Optional.empty();
    }

    public CompiledCheck getCheck() {
        return check;
    }

    public SketchMerger mergeSketches(List<ObjectSketch> sketches, TimeRange range) {
        return new SketchMerger(sketches, check.getConstraint() instanceof KeyConstraint, range);
    }

    /** Equal for checks whose sketches are equal. It includes the engine's version, on which the hashes depend. */
    public String computeFingerprint(SqlSession session) {
        String described =
                buildHashedRowsSql(CheckInput.of("")) + check.getSchema().columns();
        return session.queryOne("SELECT md5(version() || " + Sql.quoteString(described) + ")", row -> row.getString(1));
    }

    /** Sketches the rows of one object. Each object needs its own {@code seed}, so that the samples are independent. */
    public ObjectSketch buildSketch(SqlSession session, CheckInput rows, long seed) {
        List<ObjectSketch.Cell> cells = session.queryList(
                "SELECT _group, _value, count(*), min(_time), max(_time) FROM (" + buildHashedRowsSql(rows)
                        + ") GROUP BY ALL ORDER BY _group LIMIT " + (ObjectSketch.MAX_CELL_COUNT + 1),
                row -> new ObjectSketch.Cell(
                        row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4), row.getLong(5)));
        List<ObjectSketch.Row> sample = session.queryList(
                "SELECT " + KeySql.buildHash(List.of("xor(row_number() OVER (), " + seed + "::BIGINT)"))
                        + " AS _rank, * FROM (" + buildHashedRowsSql(rows) + ") ORDER BY _rank LIMIT "
                        + (ObjectSketch.SAMPLE_SIZE + 1),
                row -> new ObjectSketch.Row(row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4)));
        return ObjectSketch.of(ConfidenceCalculator.countRows(session, check, rows), cells, sample);
    }

    /** The hashes of the groups that have a row in {@code input}. */
    public Set<Long> readGroupHashes(SqlSession session, CheckInput rows) {
        return Set.copyOf(session.queryList(
                "SELECT DISTINCT _group FROM (" + buildHashedRowsSql(rows) + ")", row -> row.getLong(1)));
    }

    private String buildHashedRowsSql(CheckInput rows) {
        return "SELECT " + buildHash(check.getConstraint().grouping()) + " AS _group, " + value
                + " AS _value, epoch_us(" + check.buildTimeSql() + ") AS _time FROM " + check.buildSourceSql(rows);
    }

    private static String buildHash(List<CheckAttribute> attributes) {
        return KeySql.buildHash(attributes.stream().map(CheckAttribute::sql).toList());
    }

    private static String buildValueSql(String allowed, String value) {
        return "if(" + allowed + ", " + value + ", " + ObjectSketch.FORBIDDEN + ")";
    }
}
