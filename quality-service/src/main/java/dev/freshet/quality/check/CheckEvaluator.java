package dev.freshet.quality.check;

import dev.freshet.checks.CheckResult;
import dev.freshet.checks.CheckState;
import dev.freshet.checks.TableCheckState;
import dev.freshet.checks.Tableau;
import dev.freshet.checks.UnresolvedFailure;
import dev.freshet.checks.ViolationCount;
import dev.freshet.checks.compiler.CheckInput;
import dev.freshet.checks.compiler.CompiledCheck;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.definition.Check;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.quality.engine.CheckedTable;
import dev.freshet.quality.engine.QualityEngine;
import dev.freshet.quality.engine.TableScans;
import dev.freshet.quality.sketch.SketchBuilder;
import dev.freshet.quality.sketch.SketchStore;
import dev.freshet.quality.tableau.TableauMiner;
import dev.freshet.store.Warehouse;
import dev.freshet.tables.TableReader;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Evaluates one check on the changes in one version of a table. Not thread-safe. */
final class CheckEvaluator {
    private static final int MAX_FAILURE_COUNT = 16;

    /** The dependencies that all evaluations share. */
    record Context(
            Warehouse warehouse,
            QualityEngine engine,
            TableReader reader,
            SketchStore sketchStore,
            InstantSource clock) {}

    /**
     * The outcome of an evaluation.
     *
     * @param result absent if no range was ready
     * @param isNewFailure whether it is a failure that differs from the known ones
     */
    record Evaluation(CheckState state, Optional<CheckResult> result, boolean isNewFailure) {}

    private final Context context;
    private final CheckedTable checked;
    private final Check check;
    private final CheckState before;
    private final CheckChanges changes;
    private final CheckResultFactory resultFactory;

    CheckEvaluator(Context context, CheckedTable checked, Check check, CheckState before, CheckChanges changes) {
        this.context = context;
        this.checked = checked;
        this.check = check;
        this.before = before;
        this.changes = changes;
        this.resultFactory =
                new CheckResultFactory(checked, check, context.clock().instant());
    }

    /** A check that cannot be run gives a result in the state {@code ERROR}. */
    Evaluation evaluate() {
        try (TableScans scans = new TableScans(context.reader())) {
            return context.engine().runInSession(session -> evaluateInSession(session, scans));
        } catch (FreshetException e) {
            if (e.code().category() == ErrorCode.Category.TRANSIENT) {
                throw e;
            }
            TimeRanges ranges = TimeRanges.unionOf(Stream.concat(
                            Stream.of(changes.changedRanges(), before.pending()),
                            before.failures().stream().map(UnresolvedFailure::ranges)))
                    .intersect(checked.getExtent());
            CheckResult result = resultFactory.createError(ranges, e.getMessage());
            UnresolvedFailure failure = new UnresolvedFailure(
                    ranges, e.code().code().hashCode(), findHeldBaseVersion().isPresent(), result);
            return createFailedEvaluation(new EvaluationScope(ranges, ranges, before.pending(), List.of()), failure);
        }
    }

    private Evaluation evaluateInSession(SqlSession session, TableScans scans) {
        CompiledCheck compiled = context.engine().compile(session, checked, check);
        TimeRanges changed = changes.findRangesToEvaluate(session, scans, compiled, before);
        EvaluationScope scope = isReferencedTableEmpty()
                ? new EvaluationScope(
                        TimeRanges.NONE, TimeRanges.NONE, before.pending().union(changed), before.failures())
                : EvaluationScope.of(
                        compiled, checked, before, changed, changes.findOpenRanges(compiled, checked.directory()));
        if (scope.evaluated().isEmpty()) {
            return new Evaluation(
                    new CheckState(scope.pending(), scope.unaffectedFailures(), before.latestResult()),
                    Optional.empty(),
                    false);
        }
        Optional<ViolationCount> sketched = countFromSketches(session, scans, compiled, scope);
        if (sketched.isPresent() && !sketched.get().isBelow(check.confidence())) {
            return createPassedEvaluation(scope, sketched.get());
        }
        CheckInput rows = scans.openCheckInput(checked, check, scope.read())
                .withFocus(scope.evaluated(), checked.findCompletenessEdge());
        ViolationCount count = ConfidenceCalculator.countViolations(session, compiled, rows);
        if (!count.isBelow(check.confidence())) {
            return createPassedEvaluation(scope, count);
        }
        ViolationSet violations = new ViolationSet(session, compiled, rows);
        CheckResult result = resultFactory.createFailed(
                scope.evaluated(), count, mineTableau(session, compiled, rows), violations.readExamples());
        // A threshold applies to the whole table, so a correction in any part must trigger a full evaluation.
        TimeRanges failingRanges = violations
                .findPartitions(checked.table().getPartitioning())
                .union(check.confidence() < 1 ? checked.getExtent() : TimeRanges.NONE);
        boolean blocking = findHeldBaseVersion()
                .filter(released ->
                        violations.hasNewViolations(openReleasedInput(scans, compiled, scope, rows, released)))
                .isPresent();
        return createFailedEvaluation(
                scope,
                new UnresolvedFailure(
                        scope.evaluated().intersect(failingRanges), violations.computeDigest(), blocking, result));
    }

    /** Feeds load in any order, so a referenced table that has never had a row is assumed to be loading. */
    private boolean isReferencedTableEmpty() {
        return check.onFail() == Check.OnFail.ALERT
                && checked.findReferenced(check)
                        .filter(other -> TableCheckState.isUnchangedSince(0, other.directory()))
                        .isPresent();
    }

    /** A dependency with few groups that span all time is evaluated exactly from sketches, without reading old rows. */
    private Optional<ViolationCount> countFromSketches(
            SqlSession session, TableScans scans, CompiledCheck compiled, EvaluationScope scope) {
        long rowsChanged = checked.getObjects().findOverlapping(scope.evaluated()).stream()
                .mapToLong(DataObject::rows)
                .sum();
        if (!compiled.spansAllTime()
                || !(check.constraint() instanceof Check.FunctionalDependency)
                || rowsChanged * 4 > checked.getObjects().getRowCount()) {
            return Optional.empty();
        }
        SketchBuilder sketchBuilder = SketchBuilder.of(compiled).orElseThrow();
        return context.sketchStore()
                .mergeIfComplete(session, checked, sketchBuilder)
                .map(merger -> merger.countExactly(sketchBuilder.readGroupHashes(
                        session, CheckInput.of(scans.openScan(checked, scope.evaluated())))::contains));
    }

    private static Optional<Tableau> mineTableau(SqlSession session, CompiledCheck compiled, CheckInput rows) {
        try {
            return Optional.of(TableauMiner.explainFailure(session, compiled, rows));
        } catch (FreshetException e) {
            if (e.code() == ErrorCode.LIMIT_EXCEEDED) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** The version that readers see, if this check holds newer rows back. */
    private Optional<Long> findHeldBaseVersion() {
        return checked.directory()
                .marks()
                .releasedVersion()
                .filter(released -> check.onFail() == Check.OnFail.HOLD
                        && !TableCheckState.isUnchangedSince(released, checked.directory()));
    }

    /** The same groups in the released version. A violation that readers already see does not hold an update. */
    private CheckInput openReleasedInput(
            TableScans scans, CompiledCheck compiled, EvaluationScope scope, CheckInput rows, long version) {
        CheckedTable released = new CheckedTable(
                checked.table(), context.warehouse().getLog(checked.table()).getVersion(version), List.of());
        TimeRanges open = changes.findOpenRanges(compiled, released.directory());
        return new CheckInput(
                        scans.openScan(checked, released.getObjects().findOverlapping(scope.read()), scope.read()),
                        rows.referenced())
                .withFocus(
                        scope.evaluated()
                                .minus(compiled.getGroupExtent()
                                        .map(reach -> reach.expandToGroups(open))
                                        .orElse(TimeRanges.NONE)),
                        released.findCompletenessEdge());
    }

    private Evaluation createPassedEvaluation(EvaluationScope scope, ViolationCount count) {
        Optional<CheckResult> result = Optional.of(resultFactory.createPassed(scope.evaluated(), count));
        return new Evaluation(new CheckState(scope.pending(), scope.unaffectedFailures(), result), result, false);
    }

    private Evaluation createFailedEvaluation(EvaluationScope scope, UnresolvedFailure failure) {
        List<UnresolvedFailure> failures = new ArrayList<>(scope.unaffectedFailures());
        if (failures.size() >= MAX_FAILURE_COUNT) {
            UnresolvedFailure oldest = failures.remove(0);
            UnresolvedFailure next = failures.get(0);
            UnresolvedFailure retained = oldest.isHoldingUpdate(checked.directory()) ? oldest : next;
            failures.set(
                    0,
                    new UnresolvedFailure(
                            oldest.ranges().union(next.ranges()),
                            retained.digest(),
                            retained.blocking(),
                            retained.result()));
        }
        boolean isAcknowledged = before.failures().stream()
                .anyMatch(known -> known.digest() == failure.digest() && known.isAcknowledged());
        failures.add(isAcknowledged ? failure.acknowledge() : failure);
        Optional<CheckResult> result = Optional.of(failure.result());
        boolean isNewFailure = before.failures().stream().noneMatch(known -> known.digest() == failure.digest());
        return new Evaluation(new CheckState(scope.pending(), failures, result), result, isNewFailure);
    }
}
