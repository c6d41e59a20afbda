package dev.freshet.quality.tableau;

import dev.freshet.checks.Tableau;
import dev.freshet.checks.compiler.AssertionConstraint;
import dev.freshet.checks.compiler.CheckAttribute;
import dev.freshet.checks.compiler.CheckBinder;
import dev.freshet.checks.compiler.CheckCompiler;
import dev.freshet.checks.compiler.CheckInput;
import dev.freshet.checks.compiler.CompiledCheck;
import dev.freshet.checks.compiler.KeySql;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.quality.engine.JsonRowReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Mines hold and fail tableaux. */
public final class TableauMiner {
    /** Limits of the tableau that is mined automatically for each failure. */
    private static final long MAX_AUTOMATIC_COMBINATIONS = 500_000;

    private static final int MAX_AUTOMATIC_PATTERNS = 20;
    private static final double AUTOMATIC_COVERAGE = 0.95;
    private static final int MAX_INFERRED_ATTRIBUTES = 5;
    private static final long MAX_LABEL_CARDINALITY = 10_000;

    /** The cardinality reported for an attribute whose values are too long for an event. */
    private static final long OVERSIZED = Long.MAX_VALUE;

    private TableauMiner() {}

    /**
     * Aggregates the rows by the check's {@code by}, or by its grouping if it has none.
     *
     * @param ordered the attribute that may hold ranges; by default the first temporal one, and none for the empty
     *     string
     */
    public static TableauInput prepareInput(
            SqlSession session, CompiledCheck compiled, CheckInput rows, Optional<String> ordered) {
        List<CheckAttribute> by = selectAttributes(session, compiled, rows);
        if (by.size() > CheckCompiler.MAX_TABLEAU_ATTRIBUTES) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A tableau has at most " + CheckCompiler.MAX_TABLEAU_ATTRIBUTES
                            + " attributes; choose some with `by`.");
        }
        return new TableauInput(
                session,
                compiled,
                rows,
                by,
                ordered.isPresent() ? findByName(by, ordered.get()) : findFirstTemporal(by));
    }

    /**
     * Mines the fail tableau of a failed check. It tries increasing confidence thresholds, and returns the first
     * tableau that covers the violations, or else the one that covers most.
     */
    public static Tableau explainFailure(SqlSession session, CompiledCheck compiled, CheckInput rows) {
        TableauInput first = prepareAutomaticInput(session, compiled, rows, selectAttributes(session, compiled, rows));
        // Extending the grouping may have separated every pair of conflicting rows.
        TableauInput tableauInput = first.getCells().getTotal().violations() > 0
                ? first
                : prepareAutomaticInput(
                        session, compiled, rows, compiled.getConstraint().getDefaultTableauAttributes());
        double overall = tableauInput.getCells().getTotal().getConfidence().orElse(1.0);
        List<Double> thresholds = Stream.of(0.05, 0.5, 1 - 10 * (1 - overall), 1 - 1.05 * (1 - overall))
                .filter(threshold -> threshold >= 0 && threshold < overall)
                .sorted()
                .toList();
        Optional<PatternCover> best = Optional.empty();
        for (double threshold : thresholds) {
            PatternCover cover = tableauInput.findCover(createFailGoal(threshold));
            if (cover.complete()) {
                return tableauInput.decodeCover(cover);
            }
            if (cover.covered().violations()
                    > best.map(other -> other.covered().violations()).orElse(0L)) {
                best = Optional.of(cover);
            }
        }
        return tableauInput.decodeCover(best.orElseGet(() -> tableauInput.findCover(createFailGoal(overall))));
    }

    private static TableauInput prepareAutomaticInput(
            SqlSession session, CompiledCheck compiled, CheckInput rows, List<CheckAttribute> candidates) {
        List<CheckAttribute> by = limitCombinations(session, compiled, rows, candidates);
        return new TableauInput(session, compiled, rows, by, findFirstTemporal(by));
    }

    private static TableauGoal createFailGoal(double threshold) {
        return new TableauGoal(
                Tableau.Kind.FAIL,
                threshold,
                TableauGoal.Measure.VIOLATIONS,
                AUTOMATIC_COVERAGE,
                MAX_AUTOMATIC_PATTERNS);
    }

    private static List<CheckAttribute> selectAttributes(SqlSession session, CompiledCheck compiled, CheckInput rows) {
        if (!compiled.getTableauAttributes().isEmpty()) {
            return compiled.getTableauAttributes();
        }
        return compiled.getConstraint() instanceof AssertionConstraint
                ? inferLabelAttributes(session, compiled, rows)
                : compiled.getConstraint().getDefaultTableauAttributes();
    }

    /** An assertion has no grouping, so its tableau uses low-cardinality text columns and the hour. */
    private static List<CheckAttribute> inferLabelAttributes(
            SqlSession session, CompiledCheck compiled, CheckInput rows) {
        List<CheckAttribute> texts = compiled.getSchema().columns().stream()
                .filter(column -> column.type().matches("VARCHAR|BOOLEAN"))
                .map(CheckBinder::bindAttribute)
                .toList();
        ToLongFunction<CheckAttribute> values = estimateCardinalities(session, compiled, rows, texts);
        Stream<CheckAttribute> hour = compiled.getSchema().findTimeColumn().stream()
                .map(time -> time.type().equals("DATE")
                        ? CheckBinder.bindAttribute(time)
                        : new CheckAttribute(
                                "date_trunc('hour', " + time.name() + ")",
                                "date_trunc('hour', " + Sql.quoteIdentifier(time.name()) + ")",
                                time.type()));
        return Stream.concat(
                        texts.stream()
                                .filter(text -> values.applyAsLong(text) <= MAX_LABEL_CARDINALITY)
                                .sorted(Comparator.comparingLong(values))
                                .limit(MAX_INFERRED_ATTRIBUTES),
                        hour)
                .toList();
    }

    /** Removes the attributes with the highest cardinality until the combinations are within the limit. */
    private static List<CheckAttribute> limitCombinations(
            SqlSession session, CompiledCheck compiled, CheckInput rows, List<CheckAttribute> candidates) {
        List<CheckAttribute> by = new ArrayList<>(candidates);
        ToLongFunction<CheckAttribute> values = estimateCardinalities(session, compiled, rows, candidates);
        by.removeIf(attribute -> values.applyAsLong(attribute) == OVERSIZED);
        while (by.size() > CheckCompiler.MAX_TABLEAU_ATTRIBUTES
                || (!by.isEmpty() && estimateCombinations(session, compiled, rows, by) > MAX_AUTOMATIC_COMBINATIONS)) {
            by.remove(Collections.max(by, Comparator.comparingLong(values)));
        }
        return by;
    }

    private static long estimateCombinations(
            SqlSession session, CompiledCheck compiled, CheckInput rows, List<CheckAttribute> by) {
        return session.queryOne(
                "SELECT approx_count_distinct(hash(" + Sql.join(by, CheckAttribute::sql) + ")) FROM "
                        + compiled.buildSourceSql(rows),
                row -> row.getLong(1));
    }

    private static ToLongFunction<CheckAttribute> estimateCardinalities(
            SqlSession session, CompiledCheck compiled, CheckInput rows, List<CheckAttribute> attributes) {
        long[] counts = new long[attributes.size()];
        return session.queryOne(
                "SELECT " + KeySql.joinIndexed(attributes, i -> buildCardinalitySql(attributes.get(i)) + ", ", "")
                        + "count(*) FROM " + compiled.buildSourceSql(rows),
                row -> {
                    for (int i = 0; i < counts.length; i++) {
                        counts[i] = row.getLong(i + 1);
                    }
                    return attribute -> counts[attributes.indexOf(attribute)];
                });
    }

    private static String buildCardinalitySql(CheckAttribute attribute) {
        String count = "approx_count_distinct(" + attribute.sql() + ")";
        return attribute.isTemporal()
                ? count
                : "if(max(strlen(" + attribute.sql() + "::VARCHAR)) > " + JsonRowReader.MAX_TEXT_LENGTH + ", "
                        + OVERSIZED + ", " + count + ")";
    }

    private static Optional<CheckAttribute> findFirstTemporal(List<CheckAttribute> by) {
        return by.stream().filter(CheckAttribute::isTemporal).findFirst();
    }

    private static Optional<CheckAttribute> findByName(List<CheckAttribute> by, String name) {
        Optional<CheckAttribute> found = by.stream()
                .filter(attribute -> attribute.name().equalsIgnoreCase(name))
                .findFirst();
        if (found.isEmpty() && !name.isEmpty()) {
            throw new FreshetException(
                    ErrorCode.BAD_REQUEST,
                    "`ordered` must be one of the tableau's attributes: "
                            + by.stream().map(CheckAttribute::name).toList() + ".");
        }
        return found;
    }
}
