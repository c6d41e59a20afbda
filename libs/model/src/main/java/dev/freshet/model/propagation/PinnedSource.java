package dev.freshet.model.propagation;

import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.Watermarks;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A source of a derived table, at the one version that an update reads and records.
 *
 * @param recomputation for a derived source with expired rows, its own pinned sources, which can supply those rows
 */
public record PinnedSource(Table table, Bounds bounds, Directory directory, Optional<Propagation> recomputation) {
    /**
     * Pins a source.
     *
     * @param propagation pins the source's own sources; it is called only if the source has rows to recompute
     */
    public static PinnedSource of(Table table, Bounds bounds, Directory directory, Supplier<Propagation> propagation) {
        boolean isRecomputable = table.findDerivation().isPresent()
                && !table.readsItself()
                && !Times.isLimit(directory.marks().floor())
                && bounds.toShift().before().isPresent();
        return new PinnedSource(
                table, bounds, directory, isRecomputable ? Optional.of(propagation.get()) : Optional.empty());
    }

    /** Whether the source has published the revision that its dependents were analysed against, or nothing yet. */
    public boolean isReady() {
        long revision = directory.published().revision();
        return (revision == 0 || revision == table.revision())
                && recomputation.map(Propagation::isReady).orElse(true);
    }

    /** The objects that the derived ranges read. */
    public List<DataObject> findObjectsReadBy(TimeRanges derived) {
        return directory.published().objects().findOverlapping(bounds.getSourceRanges(derived));
    }

    /**
     * The derived time that reads rows which expired at or after {@code initialFloor} and cannot be recomputed. It is
     * empty for a table that reads all earlier time, which holds the source's floor instead.
     */
    TimeRanges findFrozenRanges(Instant initialFloor) {
        if (bounds.toShift().before().isEmpty()) {
            return TimeRanges.NONE;
        }
        Watermarks marks = directory.marks();
        TimeRanges missing = TimeRanges.between(initialFloor, marks.getCompleteFrom());
        TimeRanges recomputable = recomputation
                .map(own -> TimeRanges.before(marks.floor()).minus(own.findFrozenRanges()))
                .orElse(TimeRanges.NONE);
        return missing.minus(recomputable)
                .findSpan()
                .map(lost -> bounds.getAffectedRanges(TimeRanges.before(lost.end())))
                .orElse(TimeRanges.NONE);
    }
}
