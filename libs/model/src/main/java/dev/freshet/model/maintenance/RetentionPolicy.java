package dev.freshet.model.maintenance;

import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.OperatorState;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.propagation.StatePolicy;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;

/** Decides how far a table's floor may rise: to its {@code keep}, but never past rows that a reader needs. */
public final class RetentionPolicy {
    /** Moving the floor rewrites the objects that span it, so it moves by at least {@code keep} divided by this. */
    private static final int STEPS_PER_WINDOW = 32;

    private RetentionPolicy() {}

    /** The next floor, if it expires at least one row. */
    static Optional<Instant> findDueFloor(Table table, PendingRangeResolver resolver) {
        Directory directory = resolver.getDirectory(table);
        Instant oldest = directory
                .published()
                .objects()
                .findExtent()
                .map(TimeRange::start)
                .orElse(Times.END);
        Duration step = table.definition().keep().orElse(Duration.ZERO).dividedBy(STEPS_PER_WINDOW);
        Predicate<Instant> expiresRows = floor -> floor.isAfter(oldest)
                && !floor.isBefore(Times.plus(directory.marks().floor(), step));
        return expiresRows.test(getWindowStart(table, directory))
                ? Optional.of(computeMaxFloor(table, resolver)).filter(expiresRows)
                : Optional.empty();
    }

    /**
     * The highest floor at which every reader can still compute its pending ranges, and every range that a row inside
     * the window can change. A monthly table thus retains the current month's source rows.
     */
    static Instant computeMaxFloor(Table table, PendingRangeResolver resolver) {
        Instant windowStart = getWindowStart(table, resolver.getDirectory(table));
        Instant floor = Times.min(windowStart, resolver.findPendingRanges(table).getStart());
        return table.getPartitioning()
                .floor(Times.min(
                        floor,
                        findRequiredRanges(table, TimeRanges.from(windowStart), resolver)
                                .getStart()));
    }

    /** Where {@code keep} puts the floor: that far before the newest row that is not ahead of the clock. */
    public static Instant getWindowStart(Table table, Directory directory) {
        return table.definition()
                .keep()
                .flatMap(keep -> directory
                        .published()
                        .findNewestRow(directory.committedAt())
                        .map(newest -> Times.minus(newest, keep)))
                .map(table.getPartitioning()::floor)
                .orElse(Times.BEGINNING);
    }

    /**
     * The time of {@code table} that its readers need for their pending work and for any change in {@code changeable}.
     * A reader with {@code keep} also needs the sources of the expired rows that its own readers recompute.
     */
    private static TimeRanges findRequiredRanges(Table table, TimeRanges changeable, PendingRangeResolver resolver) {
        TimeRanges required = TimeRanges.NONE;
        for (Table reader : resolver.getReaders(table)) {
            Optional<OperatorState> state = findRetainingState(reader, table, resolver);
            if (state.isPresent()) {
                long version = state.get().vector().getVersion(table.id());
                required = required.union(
                        resolver.getDirectory(table).published().stamps().findChangedSince(version));
                continue;
            }
            Bounds bounds = reader.findSource(table.name()).orElseThrow().bounds();
            TimeRanges changeableRanges = reader.getPartitioning()
                    .roundOutward(bounds.getAffectedRanges(changeable))
                    .union(resolver.findPendingRanges(reader));
            if (reader.definition().keep().isPresent() && !reader.readsItself()) {
                Propagation propagation = resolver.getPropagation(reader);
                changeableRanges = changeableRanges.union(propagation.findExpiredChanges());
                TimeRanges recomputed =
                        findRequiredRanges(reader, changeableRanges, resolver).minus(propagation.findFrozenRanges());
                // A table that reads all earlier time holds the reader's floor, and recomputes nothing.
                changeableRanges =
                        Times.isLimit(recomputed.getStart()) ? changeableRanges : changeableRanges.union(recomputed);
            }
            required = required.union(bounds.getSourceRanges(changeableRanges));
        }
        return required;
    }

    /**
     * The state of {@code reader}, if it needs no row of {@code table} that it has already applied. A reader with {@code keep}
     * and dependents needs them all, because those dependents recompute its expired rows.
     */
    private static Optional<OperatorState> findRetainingState(
            Table reader, Table table, PendingRangeResolver resolver) {
        Propagation propagation = resolver.getPropagation(reader);
        boolean isRecomputed = reader.definition().keep().isPresent()
                && !resolver.getReaders(reader).isEmpty();
        return propagation
                .directory()
                .getWorkingContents()
                .state()
                .filter(state -> state.retains(table.id())
                        && !isRecomputed
                        && propagation.hasBegun()
                        && state.coverage().contains(StatePolicy.restrictCoverage(propagation, TimeRanges.ALL)));
    }
}
