package dev.freshet.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.ObjectEdit;
import dev.freshet.model.directory.OperatorState;
import dev.freshet.model.directory.RowSet;
import dev.freshet.model.directory.UpdateMethod;
import dev.freshet.model.propagation.PinnedSource;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.propagation.StatePolicy;
import dev.freshet.model.propagation.TableDelta;
import dev.freshet.model.propagation.UpdateResult;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Maintains a formula by key. The state is a copy of each source's rows that is advanced only by {@link TableDelta}s, so a
 * wrong or missed delta gives a wrong table. Rows leave the state and the table through deletion vectors.
 */
record FormulaState(RowStore store, Formula formula, Propagation pinned, TimeRanges coverage) {
    UpdateResult build(Duration queueTime) {
        Set<String> retained = StatePolicy.findRetainedSources(pinned);
        Map<String, OperatorState.SourceHistory> histories = new TreeMap<>();
        List<List<DataObject>> objects = new ArrayList<>();
        for (PinnedSource source : pinned.sources()) {
            Instant floor = source.directory().marks().getCompleteFrom();
            histories.put(
                    source.table().id(),
                    new OperatorState.SourceHistory(
                            floor, floor, retained.contains(source.table().name())));
            objects.add(write(SimulatedRow.selectVisible(
                    store.read(source.findObjectsReadBy(coverage), TimeRanges.ALL),
                    source.bounds().getSourceRanges(coverage))));
        }
        return createResult(
                objects,
                new Change.SetState(new OperatorState("formula", pinned.getVector(), coverage, histories, objects)),
                UpdateMethod.BUILD,
                queueTime);
    }

    UpdateResult advance(Map<String, TableDelta> deltas, Duration queueTime) {
        OperatorState state = pinned.directory().getWorkingContents().state().orElseThrow();
        Map<String, OperatorState.SourceHistory> histories = new TreeMap<>();
        List<ObjectEdit> edits = new ArrayList<>();
        List<List<DataObject>> objects = new ArrayList<>();
        for (int index = 0; index < pinned.sources().size(); index++) {
            Table source = pinned.sources().get(index).table();
            TableDelta delta = deltas.get(source.name());
            OperatorState.SourceHistory history = state.sources().get(source.id());
            histories.put(
                    source.id(),
                    new OperatorState.SourceHistory(
                            history.start(),
                            Times.max(history.frozenBefore(), delta.highestFloor()),
                            history.isRetained()));
            edits.add(buildEdit(
                    state.objects().get(index),
                    subtract(
                            readVisible(delta.inserted(), delta.ranges()),
                            readVisible(delta.deleted(), delta.ranges()))));
            objects.add(edits.get(index).applyTo(state.objects().get(index)));
        }
        return createResult(
                objects,
                new Change.AdvanceState(pinned.getVector(), coverage, histories, edits),
                UpdateMethod.DELTA,
                queueTime);
    }

    private UpdateResult createResult(
            List<List<DataObject>> state, Change stateChange, UpdateMethod method, Duration queueTime) {
        Map<String, List<SimulatedRow>> inputs = new HashMap<>();
        for (int index = 0; index < state.size(); index++) {
            inputs.put(pinned.sources().get(index).table().name(), readVisible(state.get(index), TimeRanges.ALL));
        }
        List<DataObject> stored =
                pinned.directory().getWorkingContents().objects().findOverlapping(coverage);
        Map<SimulatedRow, Integer> weights =
                subtract(SimulatedRow.selectVisible(formula.apply(inputs), coverage), readVisible(stored, coverage));
        TimeRanges changed = pinned.table().getPartitioning().roundOutward(RowStore.toTimeRanges(weights.keySet()));
        return new UpdateResult(
                coverage,
                buildEdit(stored, weights),
                changed,
                Optional.of(stateChange),
                new Commit.WorkStatistics(changed, 0, 0, queueTime, Duration.ZERO, method));
    }

    /** Adds the rows with a positive weight as one object, and deletes those with a negative weight by position. */
    private ObjectEdit buildEdit(List<DataObject> objects, Map<SimulatedRow, Integer> weights) {
        Map<SimulatedRow, Integer> remaining = new LinkedHashMap<>(weights);
        List<String> removed = new ArrayList<>();
        Map<String, RowSet> deletedRows = new TreeMap<>();
        for (DataObject object : objects) {
            List<SimulatedRow> rows = store.readWithDeletedRows(object);
            RowSet deleted = RowSet.EMPTY;
            for (int position = 0; position < rows.size(); position++) {
                if (!object.getDeletedRows().contains(position) && remaining.getOrDefault(rows.get(position), 0) < 0) {
                    remaining.merge(rows.get(position), 1, Integer::sum);
                    deleted = deleted.union(RowSet.of(position));
                }
            }
            if (deleted.size() == object.getLiveRowCount()) {
                removed.add(object.key());
            } else if (!deleted.isEmpty()) {
                deletedRows.put(object.key(), deleted);
            }
        }
        assertThat(remaining.values())
                .as(
                        "the weights of deleted rows that %s does not store",
                        pinned.table().name())
                .allMatch(weight -> weight >= 0);
        return new ObjectEdit(
                removed,
                write(remaining.entrySet().stream()
                        .flatMap(entry -> Collections.nCopies(entry.getValue(), entry.getKey()).stream())
                        .toList()),
                deletedRows);
    }

    private static Map<SimulatedRow, Integer> subtract(List<SimulatedRow> inserted, List<SimulatedRow> deleted) {
        Map<SimulatedRow, Integer> weights = new LinkedHashMap<>();
        inserted.forEach(row -> weights.merge(row, 1, Integer::sum));
        deleted.forEach(row -> weights.merge(row, -1, Integer::sum));
        weights.values().removeIf(weight -> weight == 0);
        return weights;
    }

    private List<SimulatedRow> readVisible(List<DataObject> objects, TimeRanges ranges) {
        return SimulatedRow.selectVisible(store.read(objects, ranges), ranges);
    }

    private List<DataObject> write(List<SimulatedRow> rows) {
        return store.write(pinned.table(), pinned.directory(), rows);
    }
}
