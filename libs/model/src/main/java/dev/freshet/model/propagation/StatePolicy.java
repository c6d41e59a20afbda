package dev.freshet.model.propagation;

import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Derivation;
import dev.freshet.model.definition.RefreshPolicy;
import dev.freshet.model.directory.OperatorState;
import dev.freshet.model.time.TimeRanges;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides when a table is maintained by key, from {@link OperatorState}, and when by time. All decisions are pure
 * functions of the pinned directories.
 *
 * <p>State is built when updating by time reads far more rows than changed. It is also built, whatever it costs, if that
 * lets a source with {@code keep} expire rows that the table would otherwise need for ever.
 *
 * @param minRowCount an update that reads fewer rows than this costs less than the statements of an update by key
 * @param minCostRatio how many rows an update by time must read for each changed row before state is built
 */
public record StatePolicy(long minRowCount, double minCostRatio) {
    public static final StatePolicy DEFAULT = new StatePolicy(10_000, 8);

    /** Maintains by key every table that allows it, whatever that costs. */
    public static final StatePolicy ALWAYS = new StatePolicy(0, 0);

    /** Up to this many source rows, a table without bounds builds state instead of recomputing. Above it, a backfill stays one statement. */
    private static final long MAX_EAGER_ROW_COUNT = 1_000_000;

    /** A row that is read by key costs about this many rows of a scan. */
    private static final int LOOKUP_ROW_COST = 2;

    private static final double BACKFILL_GROWTH_RATIO = 1.2;

    /** Building may read this many times the rows of the update that it replaces. */
    private static final int MAX_BUILD_COST_RATIO = 8;

    /** State of this many times the rows that its coverage reads is mostly of time that has expired. */
    private static final int MAX_STATE_RATIO = 16;

    /** Why the definition of {@code table} rules out maintenance by key, whatever its SQL is. */
    public static Optional<String> findObstacle(Table table, List<Table> sources) {
        Derivation derivation = table.findDerivation().orElseThrow();
        if (table.readsItself()) {
            return Optional.of("a table that reads itself");
        }
        if (!derivation.reads().isEmpty()) {
            return Optional.of("a reads override");
        }
        if (derivation.refresh() instanceof RefreshPolicy.Safe) {
            return Optional.of("refresh: safe");
        }
        if (sources.stream()
                .anyMatch(
                        source -> source.findFeed().filter(feed -> !feed.load()).isPresent())) {
            return Optional.of("a source with load: false");
        }
        // The engine's column of row positions cannot be read beside a stored column of the same name.
        return Stream.concat(Stream.of(table), sources.stream())
                        .anyMatch(each ->
                                each.schema().findColumn("file_row_number").isPresent())
                ? Optional.of("a column named file_row_number")
                : Optional.empty();
    }

    /**
     * Whether state must stand in for the rows that {@code source} lets expire. A derived source is never retained, because
     * its expired rows can still change.
     */
    public static boolean needsRetention(Table source, Bounds bounds) {
        return source.findFeed().isPresent()
                && source.definition().keep().isPresent()
                && source.schema().time().isPresent()
                && bounds.toShift().before().isEmpty();
    }

    /** The names of the sources that the table's state retains, or should. */
    public static Set<String> findRetainedSources(Propagation pinned) {
        Optional<OperatorState> fixed =
                pinned.directory().getWorkingContents().state().filter(state -> holdsExpiredRows(pinned));
        return pinned.sources().stream()
                .filter(source -> fixed.map(
                                state -> state.retains(source.table().id()))
                        .orElseGet(() -> needsRetention(source.table(), source.bounds())))
                .map(source -> source.table().name())
                .collect(Collectors.toUnmodifiableSet());
    }

    /** Whether the table's state reflects source rows that have expired, so that it cannot be rebuilt. */
    public static boolean holdsExpiredRows(Propagation pinned) {
        return pinned.directory()
                .getWorkingContents()
                .state()
                .filter(state ->
                        pinned.sources().stream().anyMatch(source -> state.holdsExpiredRowsOf(source.directory())))
                .isPresent();
    }

    /** The part of {@code ranges} that can be maintained by key: it is maintained, and needs no expired row. */
    public static TimeRanges restrictCoverage(Propagation pinned, TimeRanges ranges) {
        TimeRanges incomplete = TimeRanges.unionOf(pinned.sources().stream()
                .filter(source -> source.bounds().toShift().before().isPresent())
                .map(source -> source.bounds()
                        .getAffectedRanges(
                                TimeRanges.before(source.directory().marks().getCompleteFrom()))));
        return ranges.intersect(pinned.findMaintainedRanges())
                .minus(pinned.table().getPartitioning().roundOutward(incomplete));
    }

    /** Whether {@code coverage} reads all rows of every source. Rows with a NULL time are maintained by key only then. */
    public static boolean readsAllRows(Propagation pinned, TimeRanges coverage) {
        return pinned.sources().stream()
                .allMatch(source -> source.bounds().getSourceRanges(coverage).equals(TimeRanges.ALL));
    }

    /**
     * The coverage of the state to build in place of an update of {@code due} by time; empty if none is to be built.
     *
     * @param incrementRowCount the rows that an append or a merge would read, if one applies
     */
    public TimeRanges planBuild(Propagation pinned, TimeRanges due, Supplier<OptionalDouble> incrementRowCount) {
        if (findObstacle(
                        pinned.table(),
                        pinned.sources().stream().map(PinnedSource::table).toList())
                .isPresent()) {
            return TimeRanges.NONE;
        }
        boolean isUnbounded = isUnbounded(pinned);
        TimeRanges coverage = restrictCoverage(
                pinned, isUnbounded || pinned.hasNullTimes() ? TimeRanges.ALL : TimeRanges.from(due.getStart()));
        if (!coverage.overlaps(due) || (pinned.hasNullTimes() && !readsAllRows(pinned, coverage))) {
            return TimeRanges.NONE;
        }
        if (!findRetainedSources(pinned).isEmpty()) {
            return coverage;
        }
        InputEstimate recomputation = InputEstimate.of(pinned, pinned.hasNullTimes() ? TimeRanges.ALL : due);
        double minCost = Math.max((double) minRowCount, minCostRatio * recomputation.newRowCount());
        boolean isEager = isUnbounded
                && recomputation.rowCount() >= minRowCount
                && InputEstimate.of(pinned, coverage).rowCount() <= MAX_EAGER_ROW_COUNT;
        boolean isWorthwhile = recomputation.rowCount() >= minCost
                && InputEstimate.of(pinned, coverage).rowCount()
                        <= Math.max((double) minRowCount, MAX_BUILD_COST_RATIO * recomputation.rowCount());
        return (isEager || isWorthwhile) && incrementRowCount.get().orElse(minCost) >= minCost
                ? coverage
                : TimeRanges.NONE;
    }

    /**
     * Whether state that retains no source should be dropped: the update has moved on to partitions that hold little but
     * the change, or the state has outgrown what it covers.
     */
    public boolean isObsolete(Propagation pinned, OperatorState state, TimeRanges coverage, TimeRanges due) {
        if (coverage.isEmpty() || equals(ALWAYS)) {
            return coverage.isEmpty();
        }
        if (state.countRows()
                > minRowCount
                        + MAX_STATE_RATIO
                                * InputEstimate.of(pinned, coverage).rowCount()
                                * state.objects().size()) {
            return true;
        }
        if (!pinned.sources().stream()
                .allMatch(source -> source.bounds().toShift().isLimited())) {
            return false;
        }
        InputEstimate recomputation = InputEstimate.of(pinned, due);
        return recomputation.rowCount() < minCostRatio / 4 * recomputation.newRowCount()
                && due.getStart().isAfter(coverage.getStart());
    }

    /** The most rows that the lookups of an update by key may read before recomputing {@code due} is cheaper. */
    public long getMaxRowsRead(Propagation pinned, TimeRanges due) {
        TimeRanges recomputed = pinned.hasNullTimes() ? TimeRanges.ALL : due;
        return equals(ALWAYS)
                ? Long.MAX_VALUE
                : Math.max(
                        minRowCount, (long) InputEstimate.of(pinned, recomputed).rowCount() / LOOKUP_ROW_COST);
    }

    /** Whether a source has grown so much since {@code state} that it is being backfilled, which says nothing of later changes. */
    public static boolean isBackfilling(
            Propagation pinned, OperatorState state, Function<Table, SourceDeltas.CommitHistory> logs) {
        return pinned.sources().stream()
                .anyMatch(source -> logs.apply(source.table())
                        .findRetainedVersion(
                                state.vector().getVersion(source.table().id()))
                        .filter(earlier ->
                                source.directory().published().objects().getRowCount()
                                        > BACKFILL_GROWTH_RATIO
                                                * earlier.published().objects().getRowCount())
                        .isPresent());
    }

    /** Whether a row may depend on source rows any distance away in time. A source without a time column is a lookup table. */
    private static boolean isUnbounded(Propagation pinned) {
        return pinned.table().schema().time().isEmpty()
                || pinned.sources().stream()
                        .anyMatch(source -> source.table().schema().time().isPresent()
                                && !source.bounds().toShift().isLimited());
    }
}
