package dev.freshet.quality.check;

import com.google.common.util.concurrent.Striped;
import dev.freshet.checks.CheckResult;
import dev.freshet.checks.CheckResultLog;
import dev.freshet.checks.CheckState;
import dev.freshet.checks.RuleSet;
import dev.freshet.checks.TableCheckState;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Check;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.quality.engine.CheckedTable;
import dev.freshet.quality.engine.QualityEngine;
import dev.freshet.quality.sketch.SketchStore;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.CommitOutcome;
import dev.freshet.tables.TableReader;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Evaluates the checks of a table up to its newest version, and releases the versions that pass. Thread-safe. */
public final class CheckRunner {
    private final Warehouse warehouse;
    private final CheckEvaluator.Context context;
    private final Striped<Lock> locks = Striped.lazyWeakLock(1 << 16);

    public CheckRunner(
            Warehouse warehouse,
            QualityEngine engine,
            TableReader reader,
            SketchStore sketchStore,
            InstantSource clock) {
        this.warehouse = warehouse;
        this.context = new CheckEvaluator.Context(warehouse, engine, reader, sketchStore, clock);
    }

    /** Evaluates the changes since the stored cursor, and returns the resulting state. */
    public TableCheckState evaluateChecks(Catalog catalog, Table table) {
        TableCheckState state = updateState(table, before -> {
            CheckedTable checked = CheckedTable.pinVersions(
                    warehouse,
                    table,
                    warehouse.getLog(table).fetchLatest(),
                    RuleSet.of(table).findReferencedTables(catalog));
            List<Directory> references =
                    checked.references().stream().map(CheckedTable::directory).toList();
            return before.isUpToDate(table, checked.directory(), references)
                    ? Optional.empty()
                    : Optional.of(evaluateAll(catalog, checked, before));
        });
        if (warehouse.getLog(table).getCached().marks().releasedVersion().isPresent()) {
            commitRelease(table, directory -> ReleasePolicy.findRelease(table, directory, state));
        }
        return state;
    }

    /**
     * Releases a held update to readers. Rows committed after the last evaluation must still pass the checks.
     *
     * @return the released version
     */
    public long releaseUpdate(Table table) {
        TableCheckState state =
                new CheckResultLog(warehouse, table).fetchLatest().state();
        if (state.findHoldingFailures(warehouse.getLog(table).fetchLatest()).isEmpty()) {
            throw new FreshetException(ErrorCode.CONFLICT, "No check holds an update of '" + table.name() + "'.");
        }
        commitRelease(table, directory -> Optional.of(new Change.Release(Optional.of(state.version()))));
        return state.version();
    }

    /** Acknowledges the unresolved failures of a check, and returns their number. A held update stays held. */
    public int acknowledgeFailures(Table table, String checkName) {
        TableCheckState state = updateState(table, before -> {
            if (before.checks()
                    .getOrDefault(checkName, CheckState.INITIAL)
                    .failures()
                    .isEmpty()) {
                throw new FreshetException(
                        ErrorCode.CONFLICT,
                        "The table '" + table.name() + "' has no failing check '" + checkName + "'.");
            }
            return Optional.of(new StateUpdate(before.withAcknowledgedFailures(checkName), List.of()));
        });
        return state.checks()
                .getOrDefault(checkName, CheckState.INITIAL)
                .failures()
                .size();
    }

    /** Records failures that come from no declared check, and queues their events. */
    public void recordFailures(Table table, List<CheckResult> failures) {
        updateState(table, before -> Optional.of(new StateUpdate(before.withUnpublishedFailures(failures), failures)));
    }

    /** Records that the broker has acknowledged the events of {@code results}. */
    public void markPublished(Table table, List<CheckResult> results) {
        Set<String> ids = results.stream().map(CheckResult::id).collect(Collectors.toSet());
        updateState(table, before -> Optional.of(new StateUpdate(before.withPublishedFailures(ids), List.of())));
    }

    private record StateUpdate(TableCheckState state, List<CheckResult> results) {}

    /** Retries from the new state if another replica appends a round first. */
    private TableCheckState updateState(Table table, Function<TableCheckState, Optional<StateUpdate>> decide) {
        CheckResultLog resultLog = new CheckResultLog(warehouse, table);
        Lock lock = locks.get(table.id());
        lock.lock();
        try {
            while (true) {
                CheckResultLog.Round last = resultLog.fetchLatest();
                Optional<StateUpdate> step = decide.apply(last.state());
                if (step.isEmpty()
                        || resultLog.append(last, step.get().state(), step.get().results())) {
                    return step.map(StateUpdate::state).orElse(last.state());
                }
            }
        } finally {
            lock.unlock();
        }
    }

    private StateUpdate evaluateAll(Catalog catalog, CheckedTable checked, TableCheckState before) {
        RuleSet rules = RuleSet.of(checked.table());
        List<Check> previousChecks = before.rules().revision() == rules.revision()
                ? DeclaredChecks.listChecks(checked.table(), before.rules())
                : List.of();
        TimeRanges changed = checked.directory().published().stamps().findChangedSince(before.version());
        Map<String, CheckState> checkStates = new LinkedHashMap<>();
        List<CheckResult> results = new ArrayList<>();
        List<CheckResult> newFailures = new ArrayList<>();
        for (Check check : DeclaredChecks.listChecks(checked.table(), rules)) {
            boolean isUnchanged = previousChecks.contains(check);
            CheckEvaluator.Evaluation evaluation = new CheckEvaluator(
                            context,
                            checked,
                            check,
                            isUnchanged
                                    ? before.checks().getOrDefault(check.name(), CheckState.INITIAL)
                                    : CheckState.INITIAL,
                            new CheckChanges(
                                    warehouse, catalog, checked, before, isUnchanged ? changed : TimeRanges.ALL))
                    .evaluate();
            checkStates.put(check.name(), evaluation.state());
            evaluation.result().ifPresent(results::add);
            evaluation.result().filter(result -> evaluation.isNewFailure()).ifPresent(newFailures::add);
        }
        Map<String, Long> referenced = checked.references().stream()
                .collect(Collectors.toMap(
                        other -> other.table().id(), other -> other.directory().version()));
        return new StateUpdate(
                new TableCheckState(
                                checked.directory().version(),
                                rules,
                                referenced,
                                checkStates,
                                before.unpublishedFailures())
                        .withUnpublishedFailures(newFailures),
                results);
    }

    private void commitRelease(Table table, Function<Directory, Optional<Change.Release>> decide) {
        CommitOutcome outcome = warehouse
                .getLog(table)
                .commit(directory ->
                        decide.apply(directory).map(release -> CommitProposal.of(Commit.Kind.RELEASE, release)));
        if (outcome instanceof CommitOutcome.Unknown unknown) {
            throw new FreshetException(
                    ErrorCode.STORE_UNAVAILABLE, "The release may not have been stored: " + unknown.reason());
        }
    }
}
