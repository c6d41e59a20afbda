package dev.freshet.propagator.update;

import dev.freshet.analyzer.incremental.DeltaPlan;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.ObjectEdit;
import dev.freshet.model.directory.OperatorState;
import dev.freshet.model.directory.OperatorState.SourceHistory;
import dev.freshet.model.directory.TableContents;
import dev.freshet.model.directory.UpdateMethod;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.propagation.InputEstimate;
import dev.freshet.model.propagation.PinnedSource;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.propagation.StatePolicy;
import dev.freshet.model.propagation.TableDelta;
import dev.freshet.model.propagation.UpdateResult;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.tables.ObjectStager;
import dev.freshet.tables.incremental.PlanExecution;
import dev.freshet.tables.incremental.ReadLimitException;
import dev.freshet.tables.incremental.SourceInput;
import dev.freshet.tables.incremental.TableEdit;
import dev.freshet.tables.incremental.UpdateWorkspace;
import dev.freshet.tables.sql.UpdateSql;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Builds and advances a table's operator state on the SQL engine. Not thread-safe. */
final class KeyedRowWriter {

    /** A changed row costs an update by key about this many times what a row costs a recomputation. */
    private static final int DELTA_ROW_COST = 4;

    /** An update may always read this many rows for each changed one, so that it keeps the state for costlier changes. */
    private static final int MIN_LOOKUPS_PER_CHANGED_ROW = 8;

    private final SqlSession session;
    private final UpdateResources resources;

    KeyedRowWriter(SqlSession session, UpdateResources resources) {
        this.session = session;
        this.resources = resources;
    }

    Optional<UpdateResult> buildState(Propagation pinned, TimeRanges coverage, Duration queueTime) {
        return resources
                .plans()
                .findKeyedPlan(session, pinned)
                .map(plan -> buildState(pinned, plan, coverage, queueTime));
    }

    UpdateResult advanceState(
            Propagation pinned,
            TimeRanges coverage,
            Map<String, TableDelta> deltas,
            long maxRowsRead,
            Duration queueTime) {
        Instant started = resources.clock().instant();
        TableContents contents = pinned.directory().getWorkingContents();
        OperatorState state = contents.state().orElseThrow();
        DeltaPlan plan = resources
                .plans()
                .findKeyedPlan(session, pinned)
                .filter(found -> found.getFingerprint().equals(state.fingerprint()))
                .orElseThrow(() -> KeyedUpdatePlanner.createUnusableException("it was built by another plan"));
        resources.checksums().verifyOnce(state.streamObjects().toList());
        try (ObjectStager stager = resources.writer().createStager(pinned.directory());
                UpdateWorkspace workspace = new UpdateWorkspace(session, resources.reader(), resources.indexes())) {
            PlanExecution execution =
                    new PlanExecution(workspace, stager, plan, getInputs(pinned, coverage, deltas), state.objects());
            long changedRowCount = execution.readSourceDeltas();
            long maxCost = Math.max(
                    maxRowsRead, (long) InputEstimate.of(pinned, coverage).rowCount());
            if (changedRowCount > maxCost / DELTA_ROW_COST) {
                throw new ReadLimitException(changedRowCount * DELTA_ROW_COST, maxCost);
            }
            workspace.limitReads(Math.max(maxRowsRead, changedRowCount * MIN_LOOKUPS_PER_CHANGED_ROW));
            TableEdit edit = execution.update(pinned.table(), contents.objects(), coverage);
            requireCoveredTimes(pinned, coverage, edit.objects().added());
            Map<String, SourceHistory> histories = new TreeMap<>();
            for (PinnedSource source : pinned.sources()) {
                SourceHistory history = Objects.requireNonNull(
                        state.sources().get(source.table().id()));
                Instant floor = Objects.requireNonNull(deltas.get(source.table().name()))
                        .highestFloor();
                if (floor.isAfter(history.frozenBefore())) {
                    execution.expireRows(source.table().name(), floor);
                }
                histories.put(
                        source.table().id(),
                        new SourceHistory(
                                history.start(), Times.max(history.frozenBefore(), floor), history.isRetained()));
            }
            Change stateChange =
                    new Change.AdvanceState(pinned.getVector(), coverage, histories, execution.getStateEdits());
            return createResult(pinned, coverage, edit, stateChange, workspace, UpdateMethod.DELTA, started, queueTime);
        } catch (FreshetException e) {
            if (e.code().category() != ErrorCode.Category.TRANSIENT) {
                // The engine reports a damaged file like an error of the table's SQL.
                resources.checksums().verify(state.streamObjects().toList());
            }
            throw e;
        }
    }

    private UpdateResult buildState(Propagation pinned, DeltaPlan plan, TimeRanges coverage, Duration queueTime) {
        Instant started = resources.clock().instant();
        Table table = pinned.table();
        Map<String, SourceInput> inputs = getInputs(pinned, coverage, Map.of());
        long rowCount = inputs.values().stream()
                .mapToLong(input -> DataObject.countRows(input.objects()))
                .sum();
        TimeRanges ranges =
                StatePolicy.readsAllRows(pinned, coverage) ? coverage.union(pinned.getNullTimePartition()) : coverage;
        try (ObjectStager stager = resources.writer().createStager(pinned.directory());
                UpdateWorkspace workspace = new UpdateWorkspace(session, resources.reader(), resources.indexes())) {
            PlanExecution execution = new PlanExecution(workspace, stager, plan, inputs, List.of());
            String rows = UpdateSql.selectRanges(table, execution.buildState(rowCount), ranges);
            List<DataObject> newObjects =
                    stager.writeRows(session, table, UpdateSql.sortByIndexAndTime(table, rows), rowCount);
            requireCoveredTimes(pinned, coverage, newObjects);
            List<DataObject> oldObjects =
                    pinned.directory().getWorkingContents().objects().findOverlapping(ranges);
            TableEdit edit = new RangeReplacer(session, resources.reader(), stager, table)
                    .replaceRanges(ranges, oldObjects, newObjects);
            execution.buildIndexes(table, edit.objects().applyTo(oldObjects));
            Set<String> retained = StatePolicy.findRetainedSources(pinned);
            Map<String, SourceHistory> histories = new TreeMap<>();
            for (PinnedSource source : pinned.sources()) {
                Instant floor = source.directory().marks().getCompleteFrom();
                histories.put(
                        source.table().id(),
                        new SourceHistory(
                                floor, floor, retained.contains(source.table().name())));
            }
            OperatorState state = new OperatorState(
                    plan.getFingerprint(),
                    pinned.getVector(),
                    coverage,
                    histories,
                    execution.getStateEdits().stream().map(ObjectEdit::added).toList());
            return createResult(
                    pinned,
                    coverage,
                    edit,
                    new Change.SetState(state),
                    workspace,
                    UpdateMethod.BUILD,
                    started,
                    queueTime);
        }
    }

    private static Map<String, SourceInput> getInputs(
            Propagation pinned, TimeRanges coverage, Map<String, TableDelta> deltas) {
        return pinned.sources().stream()
                .collect(Collectors.toMap(
                        source -> source.table().name(),
                        source -> new SourceInput(
                                source.table().schema(),
                                source.findObjectsReadBy(coverage),
                                source.bounds().getSourceRanges(coverage),
                                Optional.ofNullable(deltas.get(source.table().name())))));
    }

    private static void requireCoveredTimes(Propagation pinned, TimeRanges coverage, List<DataObject> objects) {
        if (objects.stream().anyMatch(DataObject::hasNullTime) && !StatePolicy.readsAllRows(pinned, coverage)) {
            throw KeyedUpdatePlanner.createUnusableException(
                    "a row with a NULL time may depend on time that it does not cover");
        }
    }

    private UpdateResult createResult(
            Propagation pinned,
            TimeRanges coverage,
            TableEdit edit,
            Change stateChange,
            UpdateWorkspace workspace,
            UpdateMethod method,
            Instant started,
            Duration queueTime) {
        Duration runTime = Duration.between(started, resources.clock().instant());
        // An update by key covers every partition, and works on only those that change.
        TimeRanges worked = method == UpdateMethod.DELTA ? edit.changedRanges() : coverage;
        Optional<OperatorState> state =
                stateChange.applyTo(pinned.directory()).getWorkingContents().state();
        return new UpdateResult(
                coverage,
                edit.objects(),
                edit.changedRanges(),
                Optional.of(stateChange),
                new Commit.WorkStatistics(
                        worked,
                        workspace.getRowsRead(),
                        DataObject.countRows(edit.objects().added()),
                        queueTime,
                        runTime,
                        method,
                        state.map(OperatorState::countRows),
                        state.map(OperatorState::countBytes)));
    }
}
