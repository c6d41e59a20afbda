package dev.freshet.model.directory;

import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRangeMap;
import dev.freshet.model.time.TimeRanges;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A table's rows under one revision of its definition. Stamps and vectors are separate from objects, so that moving
 * rows between objects invalidates nothing.
 *
 * @param revision 0 until the table's first commit
 * @param vectors for a derived table; a range without one has never been computed
 * @param state for a derived table that is maintained by key
 */
public record TableContents(
        long revision,
        Schema schema,
        Stamps stamps,
        TimeRangeMap<SourceVector> vectors,
        TimeRangeMap<RangeFailure> failures,
        ObjectIndex objects,
        Optional<OperatorState> state) {
    public static final TableContents EMPTY = begin(0, Schema.EMPTY, ObjectIndex.EMPTY);

    static TableContents begin(long revision, Schema schema, ObjectIndex objects) {
        return new TableContents(
                revision, schema, Stamps.EMPTY, TimeRangeMap.empty(), TimeRangeMap.empty(), objects, Optional.empty());
    }

    /** The time of the newest row. */
    public Optional<Instant> findLeadingEdge() {
        return schema.time().flatMap(time -> objects.findExtent()).map(TimeRange::getLastInstant);
    }

    /** As {@link #findLeadingEdge}, without the rows that are ahead of {@code now}. Retention and the safe edge follow this. */
    public Optional<Instant> findNewestRow(Instant now) {
        return schema.time().flatMap(time -> objects.findNewestRow(now));
    }

    TableContents withStamps(Stamps newValue) {
        return new TableContents(revision, schema, newValue, vectors, failures, objects, state);
    }

    TableContents withVectors(TimeRangeMap<SourceVector> newValue) {
        return new TableContents(revision, schema, stamps, newValue, failures, objects, state);
    }

    TableContents withFailures(TimeRangeMap<RangeFailure> newValue) {
        return new TableContents(revision, schema, stamps, vectors, newValue, objects, state);
    }

    TableContents withObjects(ObjectIndex newValue) {
        return new TableContents(revision, schema, stamps, vectors, failures, newValue, state);
    }

    TableContents withState(Optional<OperatorState> changed) {
        return new TableContents(revision, schema, stamps, vectors, failures, objects, changed);
    }

    /** The state's rows no longer match the table's in {@code ranges}. */
    TableContents withoutStateCoverage(TimeRanges ranges) {
        return withState(state.map(current -> current.withoutCoverageOf(ranges)));
    }

    /** The objects of the rows and of the state. */
    Stream<DataObject> streamObjects() {
        return Stream.concat(objects.getAll().stream(), state.stream().flatMap(OperatorState::streamObjects));
    }
}
