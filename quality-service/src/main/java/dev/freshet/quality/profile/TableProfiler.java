package dev.freshet.quality.profile;

import dev.freshet.checks.compiler.CheckInput;
import dev.freshet.checks.compiler.CompiledCheck;
import dev.freshet.checks.compiler.KeySql;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.definition.Check;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.error.SpellingSuggestions;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.quality.check.ConfidenceCalculator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Proposes keys and dependencies that approximately hold. Almost any column set is a key in a sample, so the sample
 * only eliminates candidates, and each proposal is measured on all rows.
 */
public final class TableProfiler {
    private static final int MAX_COLUMN_COUNT = 40;
    private static final int SAMPLE_SIZE = 20_000;

    /** Each candidate costs a table scan, unless the sample is the whole table. */
    private static final int MAX_MEASURED_CANDIDATES = 40;

    private static final int MAX_PROPOSAL_COUNT = 300;

    private final SqlSession session;
    private final CheckInput rows;
    private final Function<Check, CompiledCheck> compiler;

    public TableProfiler(SqlSession session, CheckInput rows, Function<Check, CompiledCheck> compiler) {
        this.session = session;
        this.rows = rows;
        this.compiler = compiler;
    }

    /**
     * Profiles the columns in {@code names}, or all columns if it is empty.
     *
     * @param confidence the minimum confidence of a proposal
     */
    public TableProfile computeProfile(Schema schema, List<String> names, double confidence) {
        List<Column> columns = resolveColumns(schema, names);
        long rowCount = session.queryOne("SELECT count(*) FROM (" + rows.sql() + ")", row -> row.getLong(1));
        HashedSample sample = readSample(columns, rowCount);
        boolean isSampleComplete = sample.getRowCount() == rowCount;
        List<TableProfile.Proposal> candidates = new DependencySearch(sample, columns, confidence).findProposals();
        int maxCount = isSampleComplete ? MAX_PROPOSAL_COUNT : MAX_MEASURED_CANDIDATES;
        List<TableProfile.Proposal> proposals = candidates.stream()
                .limit(maxCount)
                .map(candidate -> isSampleComplete ? candidate : measureCandidate(candidate))
                .filter(proposal -> proposal.confidence() >= confidence)
                .toList();
        return new TableProfile(rowCount, proposals, candidates.size() <= maxCount);
    }

    private static List<Column> resolveColumns(Schema schema, List<String> names) {
        List<Column> columns = names.isEmpty()
                ? schema.columns()
                : names.stream()
                        .map(name -> schema.findColumn(name)
                                .orElseThrow(() -> new FreshetException(
                                        ErrorCode.BAD_REQUEST,
                                        "The table has no column '" + name + "'."
                                                + SpellingSuggestions.formatSuggestion(name, schema.getColumnNames()))))
                        .distinct()
                        .toList();
        if (columns.size() > MAX_COLUMN_COUNT) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A profile takes at most " + MAX_COLUMN_COUNT + " columns; choose some with `columns`.");
        }
        return columns;
    }

    /**
     * Half of the sample is the first rows, which keeps small groups whole. The other half is uniform, so that no
     * column falsely appears constant.
     */
    private HashedSample readSample(List<Column> columns, long rowCount) {
        String condition = rowCount <= SAMPLE_SIZE
                ? "true"
                : "_row <= " + SAMPLE_SIZE / 2 + " OR hash(_row) % " + rowCount + " < " + SAMPLE_SIZE / 2;
        List<long[]> hashes = session.queryList(
                "SELECT " + Sql.join(columns, column -> KeySql.buildHash(List.of(Sql.quoteIdentifier(column.name()))))
                        + " FROM (SELECT *, row_number() OVER () AS _row FROM (" + rows.sql() + ")) WHERE " + condition,
                row -> {
                    long[] values = new long[columns.size()];
                    for (int i = 0; i < values.length; i++) {
                        values[i] = row.getLong(i + 1);
                    }
                    return values;
                });
        return new HashedSample(hashes);
    }

    private TableProfile.Proposal measureCandidate(TableProfile.Proposal candidate) {
        Check.Constraint constraint = candidate
                .to()
                .<Check.Constraint>map(to -> new Check.FunctionalDependency(candidate.from(), List.of(to), List.of()))
                .orElse(new Check.UniqueKey(candidate.from()));
        CompiledCheck compiled =
                compiler.apply(new Check("proposal", constraint, Optional.empty(), 1, List.of(), Check.OnFail.ALERT));
        return TableProfile.Proposal.of(
                candidate.from(), candidate.to(), ConfidenceCalculator.countViolations(session, compiled, rows));
    }
}
