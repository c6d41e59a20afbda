package dev.freshet.simulation;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileIds;
import dev.freshet.model.directory.ObjectEdit;
import dev.freshet.model.directory.UpdateMethod;
import dev.freshet.model.propagation.PinnedSource;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.propagation.SourceDeltas;
import dev.freshet.model.propagation.TableDelta;
import dev.freshet.model.propagation.UpdateResult;
import dev.freshet.model.time.TimePartitioning;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.propagator.update.RowWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Stream;

/** Computes rows with formulas instead of SQL. Like the engine, it reads only the source ranges within the bounds. */
record FormulaRows(RowStore store, Function<Table, Formula> formulas) implements RowWriter {
    @Override
    public UpdateResult computeRanges(
            Propagation pinned, TimeRanges ranges, Optional<SourceDeltas> gains, Duration queued) {
        Table table = pinned.table();
        Formula formula = formulas.apply(table);
        List<SimulatedRow> superseded = pinned.getInputs().stream()
                .flatMap(source -> gains.stream()
                        .flatMap(
                                deltas -> store
                                        .read(
                                                deltas.getDelta(source).superseded(),
                                                source.bounds().getSourceRanges(ranges))
                                        .stream()))
                .map(row -> SimulatedRow.of(row.time(), -row.value()))
                .toList();
        Formula.DeltaRule deltaRule =
                gains.isPresent() && (superseded.isEmpty() || formula.deltaRule() == Formula.DeltaRule.SUM)
                        ? formula.deltaRule()
                        : Formula.DeltaRule.RECOMPUTE;
        Map<String, List<SimulatedRow>> inputs = new HashMap<>();
        for (PinnedSource source : pinned.getInputs()) {
            List<DataObject> objects = deltaRule == Formula.DeltaRule.RECOMPUTE
                    ? source.findObjectsReadBy(ranges)
                    : gains.orElseThrow().getDelta(source).added();
            inputs.put(source.table().name(), readSource(pinned, source, objects, ranges));
        }
        if (deltaRule == Formula.DeltaRule.SUM) {
            inputs.replaceAll((source, added) ->
                    Stream.concat(added.stream(), superseded.stream()).toList());
        }
        List<SimulatedRow> newRows = SimulatedRow.selectVisible(formula.apply(inputs), ranges);
        List<DataObject> oldObjects = deltaRule == Formula.DeltaRule.APPEND
                ? List.of()
                : pinned.directory().getWorkingContents().objects().findOverlapping(ranges);
        List<SimulatedRow> before = store.read(oldObjects, TimeRanges.ALL);
        if (deltaRule == Formula.DeltaRule.SUM) {
            newRows = Formula.sums(
                    Stream.concat(newRows.stream(), SimulatedRow.selectVisible(before, ranges).stream())
                            .toList(),
                    TimePartitioning.of(Times.TICK));
        }

        Map<SimulatedRow, Integer> countDifferences = new HashMap<>();
        newRows.forEach(row -> countDifferences.merge(row, 1, Integer::sum));
        SimulatedRow.selectVisible(before, ranges).forEach(row -> countDifferences.merge(row, -1, Integer::sum));
        countDifferences.values().removeIf(count -> count == 0);
        TimeRanges changed = table.getPartitioning().roundOutward(RowStore.toTimeRanges(countDifferences.keySet()));

        ObjectEdit edit = ObjectEdit.NONE;
        if (!changed.isEmpty()) {
            List<DataObject> added = new ArrayList<>(store.write(table, pinned.directory(), newRows));
            added.addAll(
                    store.write(table, pinned.directory(), SimulatedRow.selectVisible(before, ranges.complement())));
            edit = new ObjectEdit(oldObjects.stream().map(DataObject::key).toList(), added, Map.of());
        }
        return new UpdateResult(
                ranges,
                edit,
                changed,
                Optional.empty(),
                new Commit.WorkStatistics(
                        ranges,
                        0,
                        newRows.size(),
                        queued,
                        Duration.ZERO,
                        switch (deltaRule) {
                            case SUM -> UpdateMethod.MERGE;
                            case APPEND -> UpdateMethod.APPEND;
                            case RECOMPUTE -> UpdateMethod.RECOMPUTE;
                        }));
    }

    @Override
    public OptionalDouble estimateIncrement(Propagation pinned, TimeRanges ranges, SourceDeltas deltas) {
        return OptionalDouble.empty();
    }

    @Override
    public Optional<UpdateResult> buildState(Propagation pinned, TimeRanges coverage, Duration queueTime) {
        return Optional.of(new FormulaState(store, formulas.apply(pinned.table()), pinned, coverage).build(queueTime));
    }

    @Override
    public UpdateResult advanceState(
            Propagation pinned,
            TimeRanges coverage,
            Map<String, TableDelta> deltas,
            long maxRowsRead,
            Duration queueTime) {
        return new FormulaState(store, formulas.apply(pinned.table()), pinned, coverage).advance(deltas, queueTime);
    }

    @Override
    public List<DataObject> rewriteObjects(
            Table table,
            Directory base,
            List<DataObject> objects,
            TimeRanges ranges,
            NavigableSet<Long> excludedPaths) {
        return store.write(
                table,
                base,
                store.read(objects, ranges).stream()
                        .filter(row -> !excludedPaths.contains(FileIds.getFileNumber(row.file())))
                        .toList());
    }

    /** Returns the stored rows that {@code ranges} read of {@code objects}, and the expired ones recomputed. */
    private List<SimulatedRow> readSource(
            Propagation pinned, PinnedSource source, List<DataObject> objects, TimeRanges ranges) {
        List<SimulatedRow> rows =
                new ArrayList<>(store.read(objects, source.bounds().getSourceRanges(ranges)));
        TimeRanges expired = pinned.findRangesToRecompute(source, ranges);
        if (!expired.isEmpty()) {
            Propagation upstream = source.recomputation().orElseThrow();
            Map<String, List<SimulatedRow>> inputs = new HashMap<>();
            upstream.getInputs()
                    .forEach(input -> inputs.put(
                            input.table().name(),
                            readSource(upstream, input, input.findObjectsReadBy(expired), expired)));
            rows.addAll(
                    SimulatedRow.selectVisible(formulas.apply(upstream.table()).apply(inputs), expired));
        }
        return rows;
    }
}
