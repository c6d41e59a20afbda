package dev.freshet.model.maintenance;

import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.SourceVector;
import dev.freshet.model.directory.Stamps;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.time.TimeRangeEntry;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Decides the next maintenance step of a table: moving its floor back, expiry, rollup and compaction, then merging old
 * stamps. Only the first changes what a dependent must compute.
 */
public final class MaintenancePlanner {
    /** One bounded piece of work. */
    public sealed interface MaintenanceStep {}

    /** Lower the floor; see {@link FloorRestoration}. */
    public record LowerFloor() implements MaintenanceStep {}

    /** Commit that rows below an earlier floor have all come back. */
    public record CompleteRestoration(CommitProposal proposal) implements MaintenanceStep {}

    /** Raise the floor, and remove the rows before it. */
    public record ExpireRows(Instant floor) implements MaintenanceStep {}

    /** Rewrite these adjacent objects as one. */
    public record Compact(List<DataObject> objects) implements MaintenanceStep {}

    /** Keep one stamp for each of these ranges. */
    public record CoalesceStamps(TimeRanges ranges) implements MaintenanceStep {}

    /** Without {@code rollup}, this many of the newest partitions keep their own stamps. */
    private static final int UNMERGED_PARTITION_COUNT = 256;

    private static final int MIN_STAMPS_SAVED = 64;

    private final Table table;
    private final Directory directory;
    private final PendingRangeResolver resolver;

    private MaintenancePlanner(Catalog catalog, Table table, Function<Table, Directory> directories) {
        this.table = table;
        this.resolver = new PendingRangeResolver(catalog, directories);
        this.directory = resolver.getDirectory(table);
    }

    /** Whether there is a step to run. {@code directories} gives the newest known version of any table. */
    public static boolean isDue(Catalog catalog, Table table, Function<Table, Directory> directories) {
        return findNextStep(catalog, table, directories).isPresent();
    }

    public static Optional<MaintenanceStep> findNextStep(
            Catalog catalog, Table table, Function<Table, Directory> directories) {
        MaintenancePlanner planner = new MaintenancePlanner(catalog, table, directories);
        return planner.canMaintain()
                ? planner.planRestoration()
                        .or(planner::planExpiry)
                        .or(planner::planCompaction)
                        .or(planner::planStampMerge)
                : Optional.empty();
    }

    /** Whether the next step changes what the table or its dependents must hold, so that it must not be delayed. */
    public static boolean isRestorationDue(Catalog catalog, Table table, Function<Table, Directory> directories) {
        MaintenancePlanner planner = new MaintenancePlanner(catalog, table, directories);
        return planner.canMaintain() && planner.planRestoration().isPresent();
    }

    /** The highest floor that the table may have now. */
    public static Instant computeMaxFloor(Catalog catalog, Table table, Function<Table, Directory> directories) {
        MaintenancePlanner planner = new MaintenancePlanner(catalog, table, directories);
        return planner.canMaintain() ? RetentionPolicy.computeMaxFloor(table, planner.resolver) : Times.BEGINNING;
    }

    private boolean canMaintain() {
        return !table.paused()
                && directory.draft().isEmpty()
                && directory.published().revision() == table.revision();
    }

    private Optional<MaintenanceStep> planRestoration() {
        FloorRestoration restoration = new FloorRestoration(table, directory);
        if (restoration.isFloorTooHigh()) {
            return Optional.of(new LowerFloor());
        }
        return restoration
                .buildCompletion(() -> {
                    Propagation propagation = resolver.getPropagation(table);
                    return propagation.findFrozenRanges().union(propagation.findStaleRanges());
                })
                .map(CompleteRestoration::new);
    }

    private Optional<MaintenanceStep> planExpiry() {
        return RetentionPolicy.findDueFloor(table, resolver).map(ExpireRows::new);
    }

    private Optional<MaintenanceStep> planCompaction() {
        return CompactionPlanner.selectObjects(table, directory, () -> resolver.findPendingRanges(table))
                .map(Compact::new);
    }

    /** The merged stamp is the maximum, and no current dependent's vector is below it, so no range becomes stale. */
    private Optional<MaintenanceStep> planStampMerge() {
        Stamps stamps = directory.published().stamps();
        Optional<Instant> leadingEdge = directory.published().findNewestRow(directory.committedAt());
        if (leadingEdge.isEmpty() || stamps.getByTime().size() <= MIN_STAMPS_SAVED) {
            return Optional.empty();
        }
        Duration unmergedLength = table.definition()
                .rollup()
                .map(Definition.Rollup::after)
                .orElse(table.definition().partition().multipliedBy(UNMERGED_PARTITION_COUNT));
        TimeRanges candidates = TimeRanges.between(
                stamps.getByTime().getCoveredRanges().getStart(),
                table.getPartitioning().floor(Times.minus(leadingEdge.get(), unmergedLength)));
        long minAppliedVersion = directory.marks().releasedVersion().orElse(directory.version());
        for (Table reader : resolver.getReaders(table)) {
            Propagation propagation = resolver.getPropagation(reader);
            candidates = candidates.minus(reader.findSource(table.name())
                    .orElseThrow()
                    .bounds()
                    .getSourceRanges(propagation.findStaleRanges()));
            for (TimeRangeEntry<SourceVector> run : propagation
                    .directory()
                    .getWorkingContents()
                    .vectors()
                    .findWithin(propagation.findSettledRanges())) {
                minAppliedVersion = Math.min(minAppliedVersion, run.value().getVersion(table.id()));
            }
        }
        TimeRanges mergeable = new TimeRanges(
                table
                        .getPartitioning()
                        .roundInward(candidates.minus(stamps.findChangedSince(minAppliedVersion)))
                        .stream()
                        .filter(range ->
                                stamps.getByTime().findOverlapping(range).size() > 1)
                        .toList());
        int savedStampCount = stamps.getByTime().findWithin(mergeable).size()
                - mergeable.ranges().size();
        return savedStampCount >= MIN_STAMPS_SAVED ? Optional.of(new CoalesceStamps(mergeable)) : Optional.empty();
    }
}
