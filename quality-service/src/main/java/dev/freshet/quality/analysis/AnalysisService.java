package dev.freshet.quality.analysis;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.freshet.checks.RuleSet;
import dev.freshet.checks.Tableau;
import dev.freshet.checks.ViolationCount;
import dev.freshet.checks.compiler.CheckInput;
import dev.freshet.checks.compiler.CompiledCheck;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Check;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.error.SpellingSuggestions;
import dev.freshet.model.time.Durations;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.quality.check.ConfidenceCalculator;
import dev.freshet.quality.check.DeclaredChecks;
import dev.freshet.quality.check.ViolationReader;
import dev.freshet.quality.engine.CheckedTable;
import dev.freshet.quality.engine.QualityEngine;
import dev.freshet.quality.engine.TableScans;
import dev.freshet.quality.profile.TableProfile;
import dev.freshet.quality.profile.TableProfiler;
import dev.freshet.quality.sketch.SketchBuilder;
import dev.freshet.quality.sketch.SketchStore;
import dev.freshet.quality.tableau.TableauGoal;
import dev.freshet.quality.tableau.TableauMiner;
import dev.freshet.store.Warehouse;
import dev.freshet.tables.TableReader;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/** Runs the analyses that users request: confidence, tableaux, violations and profiles. Thread-safe. */
public final class AnalysisService {
    /** One analysis may use all engine threads, and a tableau several hundred megabytes. */
    private static final int MAX_CONCURRENT_ANALYSES = 2;

    private static final Duration QUEUE_TIMEOUT = Duration.ofSeconds(30);

    private interface Analysis<T> {
        T run(SqlSession session, CheckedTable checked, TableScans scans);
    }

    private final Warehouse warehouse;
    private final QualityEngine engine;
    private final TableReader reader;
    private final SketchStore sketchStore;
    private final Semaphore permits = new Semaphore(MAX_CONCURRENT_ANALYSES, true);

    public AnalysisService(Warehouse warehouse, QualityEngine engine, TableReader reader, SketchStore sketchStore) {
        this.warehouse = warehouse;
        this.engine = engine;
        this.reader = reader;
        this.sketchStore = sketchStore;
    }

    /** A check of the table's definition, by name. */
    public Check findDeclaredCheck(String tableName, String name) {
        Table table = warehouse.getCatalogLog().fetchLatest().getTable(tableName);
        List<Check> checks = DeclaredChecks.listChecks(table, RuleSet.of(table));
        return checks.stream()
                .filter(check -> check.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.INVALID_CHECK,
                        "The table '" + table.name() + "' has no check '" + name + "'."
                                + SpellingSuggestions.formatSuggestion(
                                        name, checks.stream().map(Check::name).toList())));
    }

    public ViolationCount countViolations(AnalysisTarget target, Check check) {
        return analyzeCheck(
                target,
                check,
                (session, compiled, rows) -> ConfidenceCalculator.countViolations(session, compiled, rows));
    }

    /** See {@link ConfidenceCalculator#estimateBySampling}. */
    public ConfidenceCalculator.Estimate estimateBySampling(
            AnalysisTarget target, Check check, double epsilon, double delta) {
        return analyzeCheck(
                target,
                check,
                (session, compiled, rows) ->
                        ConfidenceCalculator.estimateBySampling(session, compiled, rows, epsilon, delta));
    }

    /** Reads only the objects that have no sketch yet. */
    public ViolationCount estimateFromSketches(AnalysisTarget target, Check check) {
        return runAnalysis(target, List.of(check), (session, checked, scans) -> {
            SketchBuilder sketchBuilder = SketchBuilder.of(engine.compile(session, checked, check))
                    .orElseThrow(() -> new FreshetException(
                            ErrorCode.BAD_REQUEST,
                            "The method summary supports only `fd`, `key` and `assert`; use exact or sample."));
            return sketchStore
                    .mergeRange(session, checked, sketchBuilder, target.range())
                    .estimateViolations();
        });
    }

    /** See {@link TableauMiner#prepareInput}. */
    public Tableau mineTableau(AnalysisTarget target, Check check, Optional<String> ordered, TableauGoal goal) {
        return analyzeCheck(
                target,
                check,
                (session, compiled, rows) -> TableauMiner.prepareInput(session, compiled, rows, ordered)
                        .mineTableau(goal));
    }

    /** See {@link ViolationReader#readViolations}. */
    public List<Map<String, Object>> readViolations(
            AnalysisTarget target, Check check, Map<String, Check.PatternTerm> pattern, int limit) {
        Check byPattern = new Check(
                check.name(),
                check.constraint(),
                check.where(),
                check.confidence(),
                List.copyOf(pattern.keySet()),
                check.onFail());
        return analyzeCheck(
                target,
                byPattern,
                (session, compiled, rows) -> ViolationReader.readViolations(session, compiled, rows, pattern, limit));
    }

    /** See {@link TableProfiler#computeProfile}. */
    public TableProfile computeProfile(AnalysisTarget target, List<String> columns, double confidence) {
        return runAnalysis(target, List.of(), (session, checked, scans) -> {
            CheckInput rows = CheckInput.of(scans.openScan(checked, TimeRanges.of(target.range())));
            return new TableProfiler(session, rows, check -> engine.compile(session, checked, check))
                    .computeProfile(checked.getSchema(), columns, confidence);
        });
    }

    private interface CheckAnalysis<T> {
        T apply(SqlSession session, CompiledCheck compiled, CheckInput rows);
    }

    private <T> T analyzeCheck(AnalysisTarget target, Check check, CheckAnalysis<T> analysis) {
        return runAnalysis(
                target,
                List.of(check),
                (session, checked, scans) -> analysis.apply(
                        session,
                        engine.compile(session, checked, check),
                        scans.openCheckInput(checked, check, TimeRanges.of(target.range()))));
    }

    private <T> T runAnalysis(AnalysisTarget target, List<Check> checks, Analysis<T> analysis) {
        Catalog catalog = warehouse.getCatalogLog().fetchLatest();
        Table table = catalog.getTable(target.table());
        if (table.schema().time().isEmpty() && !target.range().equals(TimeRange.ALL)) {
            throw new FreshetException(
                    ErrorCode.BAD_REQUEST,
                    "The table '" + table.name() + "' has no time column, so `from` and `to` do not apply.");
        }
        if (!Uninterruptibles.tryAcquireUninterruptibly(permits, QUEUE_TIMEOUT)) {
            throw new FreshetException(
                    ErrorCode.TOO_MANY_REQUESTS,
                    "The quality service runs " + MAX_CONCURRENT_ANALYSES + " analyses at a time, and this one waited "
                            + Durations.format(QUEUE_TIMEOUT) + "; try again later.");
        }
        try (TableScans scans = new TableScans(reader)) {
            Directory directory =
                    target.includesHeldRows() ? warehouse.getLog(table).fetchLatest() : warehouse.fetchReadable(table);
            CheckedTable checked = CheckedTable.pinVersions(
                    warehouse, table, directory, new RuleSet(0, checks, Map.of()).findReferencedTables(catalog));
            return engine.runInSession(session -> analysis.run(session, checked, scans));
        } finally {
            permits.release();
        }
    }
}
