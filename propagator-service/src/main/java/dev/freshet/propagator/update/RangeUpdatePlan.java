package dev.freshet.propagator.update;

import dev.freshet.analyzer.analysis.IncrementalPlan;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.UpdateMethod;
import dev.freshet.model.propagation.PinnedSource;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.propagation.SourceDeltas;
import dev.freshet.model.time.TimeRanges;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How some ranges are updated by time, and which objects that reads.
 *
 * @param increment empty for a recomputation
 * @param ranges the derived time whose source rows are read
 * @param inputs the objects to read, by source name
 * @param superseded the objects of the partial result to subtract, by source name; empty if there is none
 */
record RangeUpdatePlan(
        Optional<IncrementalPlan> increment,
        TimeRanges ranges,
        Map<String, List<DataObject>> inputs,
        Map<String, List<DataObject>> superseded) {
    /** The incremental plan or the recomputation, whichever reads fewer rows. */
    static RangeUpdatePlan chooseCheapest(
            Propagation pinned, TimeRanges ranges, Optional<SourceDeltas> deltas, IncrementalPlanCache planCache) {
        RangeUpdatePlan recomputation = ofRecomputation(pinned, ranges);
        boolean readsExpiredRows = pinned.sources().stream()
                .anyMatch(
                        source -> !pinned.findRangesToRecompute(source, ranges).isEmpty());
        return deltas.filter(sourceDeltas -> !readsExpiredRows)
                .flatMap(sourceDeltas -> planCache
                        .findIncrement(pinned, sourceDeltas)
                        .map(increment -> ofIncrement(pinned, ranges, sourceDeltas, increment)))
                .filter(incremental -> incremental.countRowsRead()
                                + DataObject.countRows(incremental.getReplacedObjects(pinned, ranges))
                        < recomputation.countRowsRead())
                .orElse(recomputation);
    }

    /** The plan that runs the table's SQL over all source rows that {@code ranges} read. */
    static RangeUpdatePlan ofRecomputation(Propagation pinned, TimeRanges ranges) {
        return new RangeUpdatePlan(
                Optional.empty(), ranges, collectInputs(pinned, source -> source.findObjectsReadBy(ranges)), Map.of());
    }

    /** The table's objects that the new rows replace. */
    List<DataObject> getReplacedObjects(Propagation pinned, TimeRanges ranges) {
        return isAppend()
                ? List.of()
                : pinned.directory().getWorkingContents().objects().findOverlapping(ranges);
    }

    long countRowsRead() {
        return Stream.concat(inputs.values().stream(), superseded.values().stream())
                .mapToLong(DataObject::countRows)
                .sum();
    }

    UpdateMethod getMethod() {
        return increment.isEmpty() ? UpdateMethod.RECOMPUTE : isAppend() ? UpdateMethod.APPEND : UpdateMethod.MERGE;
    }

    private boolean isAppend() {
        return increment.filter(IncrementalPlan.Append.class::isInstance).isPresent();
    }

    private static RangeUpdatePlan ofIncrement(
            Propagation pinned, TimeRanges ranges, SourceDeltas deltas, IncrementalPlan increment) {
        Function<Function<SourceDeltas.SourceDelta, List<DataObject>>, Map<String, List<DataObject>>> selectObjects =
                part -> collectInputs(
                        pinned,
                        source -> increment.sources().contains(source.table().name())
                                ? part.apply(deltas.getDelta(source))
                                : source.findObjectsReadBy(ranges));
        boolean hasSupersededRows = deltas.bySource().values().stream()
                .anyMatch(delta -> !delta.superseded().isEmpty());
        return new RangeUpdatePlan(
                Optional.of(increment),
                ranges,
                selectObjects.apply(SourceDeltas.SourceDelta::added),
                hasSupersededRows ? selectObjects.apply(SourceDeltas.SourceDelta::superseded) : Map.of());
    }

    private static Map<String, List<DataObject>> collectInputs(
            Propagation pinned, Function<PinnedSource, List<DataObject>> objects) {
        return pinned.getInputs().stream()
                .collect(Collectors.toMap(source -> source.table().name(), objects));
    }
}
