package dev.freshet.tables.incremental;

import dev.freshet.analyzer.incremental.AggregateOperator;
import dev.freshet.analyzer.incremental.DeltaOperator;
import dev.freshet.analyzer.incremental.DeltaPlan;
import dev.freshet.analyzer.incremental.JoinOperator;
import dev.freshet.analyzer.incremental.JoinOperator.JoinSide;
import dev.freshet.analyzer.incremental.OperatorSql;
import dev.freshet.analyzer.incremental.SelectOperator;
import dev.freshet.analyzer.incremental.StatefulOperator;
import dev.freshet.analyzer.incremental.TopNOperator;
import dev.freshet.analyzer.incremental.WindowOperator;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.ObjectEdit;
import dev.freshet.model.directory.ObjectIndex;
import dev.freshet.model.directory.OperatorState;
import dev.freshet.model.propagation.TableDelta;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.tables.ObjectStager;
import dev.freshet.tables.incremental.UpdateWorkspace.TemporaryRows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** One run of a plan: it either builds the state from the sources' rows, or advances it by their deltas. Not thread-safe. */
public final class PlanExecution {
    private final UpdateWorkspace workspace;
    private final ObjectStager stager;
    private final DeltaPlan plan;
    private final OperatorReader reader;
    private final IdentityHashMap<StatefulOperator, StateStore> states = new IdentityHashMap<>();
    private final IdentityHashMap<DeltaOperator, Optional<DeltaRows>> deltas = new IdentityHashMap<>();

    /**
     * Prepares a run.
     *
     * @param sources by table name
     * @param stateObjects as in {@link OperatorState#objects}; an empty list if the state is to be built
     */
    public PlanExecution(
            UpdateWorkspace workspace,
            ObjectStager stager,
            DeltaPlan plan,
            Map<String, SourceInput> sources,
            List<List<DataObject>> stateObjects) {
        this.workspace = workspace;
        this.stager = stager;
        this.plan = plan;
        for (StatefulOperator operator : plan.getStatefulOperators()) {
            states.put(
                    operator,
                    new StateStore(
                            workspace,
                            stager,
                            operator,
                            stateObjects.isEmpty() ? List.of() : stateObjects.get(states.size())));
        }
        this.reader = new OperatorReader(workspace, sources, this::getState);
    }

    /** Writes the state of every operator, and returns the query of the plan's rows. */
    public String buildState(long expectedRowCount) {
        for (StatefulOperator operator : plan.getStatefulOperators()) {
            // The rows that a window's next update needs are then in its last pages.
            String order = operator instanceof WindowOperator window
                    ? window.findOrdinal()
                            .map(ordinal -> " ORDER BY " + ordinal)
                            .orElse("")
                    : "";
            getState(operator)
                    .initialize(
                            "SELECT * FROM (" + reader.computeFromInputs(operator) + ")" + order,
                            Math.max(1, expectedRowCount));
        }
        return reader.scan(plan.getRoot());
    }

    /** Builds the indexes that insertions need, which the first update would otherwise wait for. {@code objects} are the table's. */
    public void buildIndexes(Table table, List<DataObject> objects) {
        boolean insertionsReplaceRows = plan.getOperators().stream()
                .anyMatch(operator -> operator instanceof AggregateOperator
                        || operator instanceof TopNOperator
                        || (operator instanceof JoinOperator join && !join.isBilinear()));
        if (insertionsReplaceRows) {
            List<PlanColumn> columns = plan.getRoot().columns();
            StoredRows.of(workspace, objects, table.schema().columns(), columns)
                    .buildIndexes(columns, Optional.empty());
        }
        for (DeltaOperator operator : plan.getOperators()) {
            if (operator instanceof JoinOperator join && join.asOf().isEmpty()) {
                Stream.of(JoinSide.values())
                        .forEach(side -> reader.buildIndexes(join.getInput(side), join.getKeyColumns(side)));
            } else if (operator instanceof WindowOperator window) {
                getState(window).getRows().buildIndexes(window.keys(), window.findOrdinal());
            } else if (operator instanceof AggregateOperator || operator instanceof TopNOperator) {
                reader.buildIndexes(operator, ((StatefulOperator) operator).keys());
            }
        }
    }

    /** Reads the sources' deltas, and returns the number of rows that differ in the most changed source. */
    public long readSourceDeltas() {
        return plan.getOperators().stream()
                .filter(DeltaOperator.SourceOperator.class::isInstance)
                .flatMap(source -> getDelta(source).stream())
                .mapToLong(delta -> delta.rowCount().orElseThrow())
                .max()
                .orElse(0);
    }

    /** Advances the state, and writes the resulting change to the rows that {@code table} has in {@code coverage}. */
    public TableEdit update(Table table, ObjectIndex objects, TimeRanges coverage) {
        return getDelta(plan.getRoot())
                .map(delta -> new TableEditor(
                                workspace, stager, table, plan.getRoot().columns())
                        .apply(objects, coverage, delta))
                .orElse(TableEdit.NONE);
    }

    /** Drops the state of rows before {@code floor} that the source {@code table} has let expire. Follows {@link #update}. */
    public void expireRows(String table, Instant floor) {
        for (StatefulOperator operator : plan.getStatefulOperators()) {
            operator.expiry().filter(expiry -> expiry.table().equals(table)).ifPresent(expiry -> {
                TemporaryRows dropped = getState(operator).expire(expiry, floor);
                expiry.summary().filter(summary -> dropped.rowCount() > 0).ifPresent(summary -> {
                    DeltaRows inserted =
                            new DeltaRows(OperatorSql.withWeight(summary.input().columns(), dropped.sql(), 1), false);
                    new StateRules(workspace, reader, getState(summary), inserted).update(summary);
                });
            });
        }
    }

    /** What the run did to each operator's objects, in the order of {@link OperatorState#objects}. */
    public List<ObjectEdit> getStateEdits() {
        return plan.getStatefulOperators().stream()
                .map(operator -> getState(operator).getEdit())
                .toList();
    }

    private StateStore getState(StatefulOperator operator) {
        return Objects.requireNonNull(states.get(operator));
    }

    /** The first call also updates every state at or below {@code operator}, so lookups that follow it see the new rows. */
    private Optional<DeltaRows> getDelta(DeltaOperator operator) {
        if (!deltas.containsKey(operator)) {
            deltas.put(operator, computeDelta(operator));
        }
        return Objects.requireNonNull(deltas.get(operator));
    }

    private Optional<DeltaRows> getConsolidatedDelta(DeltaOperator operator) {
        Optional<DeltaRows> delta = getDelta(operator).flatMap(rows -> workspace.consolidate(operator.columns(), rows));
        deltas.put(operator, delta);
        return delta;
    }

    private Optional<DeltaRows> computeDelta(DeltaOperator operator) {
        if (operator instanceof DeltaOperator.SourceOperator source) {
            return readDelta(source);
        }
        if (operator instanceof SelectOperator select) {
            return getDelta(select.input())
                    .map(delta ->
                            new DeltaRows(select.apply(delta.sql(), ", " + OperatorSql.WEIGHT), delta.hasDeletions()));
        }
        if (operator instanceof JoinOperator join) {
            return new JoinRules(workspace, reader)
                    .computeDelta(join, getConsolidatedDelta(join.left()), getConsolidatedDelta(join.right()));
        }
        if (operator instanceof StatefulOperator stateful) {
            return getConsolidatedDelta(stateful.input())
                    .flatMap(delta -> new StateRules(workspace, reader, getState(stateful), delta).update(stateful));
        }
        // A union, or a constant, which has no inputs.
        return DeltaRows.unionOf(operator.getInputs().stream()
                .flatMap(input -> getDelta(input).stream())
                .toList());
    }

    private Optional<DeltaRows> readDelta(DeltaOperator.SourceOperator source) {
        SourceInput input = reader.getSource(source);
        TableDelta delta = input.delta().orElseThrow();
        List<DeltaRows> parts = new ArrayList<>();
        for (int weight : new int[] {1, -1}) {
            List<DataObject> objects = weight > 0 ? delta.inserted() : delta.deleted();
            if (!objects.isEmpty()) {
                String rows = StoredRows.ofSource(workspace, source, input.schema(), objects, delta.ranges())
                        .scan();
                parts.add(new DeltaRows(OperatorSql.withWeight(source.columns(), rows, weight), weight < 0));
            }
        }
        return DeltaRows.unionOf(parts).flatMap(rows -> workspace.consolidate(source.columns(), rows));
    }
}
