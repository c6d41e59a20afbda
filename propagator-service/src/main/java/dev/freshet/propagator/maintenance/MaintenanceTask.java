package dev.freshet.propagator.maintenance;

import dev.freshet.bus.message.JobEnded;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.Notice;
import dev.freshet.model.directory.ObjectIndex;
import dev.freshet.model.feed.LandedObjects;
import dev.freshet.model.maintenance.FloorRestoration;
import dev.freshet.model.maintenance.MaintenancePlanner;
import dev.freshet.model.schema.Column;
import dev.freshet.model.time.Durations;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.propagator.update.RowWriter;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.TableLog;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;

/** Runs one step that {@code MaintenancePlanner} chooses. Not thread-safe. */
public final class MaintenanceTask {
    private final Warehouse warehouse;
    private final Table table;
    private final TableLog log;
    private final RowWriter rows;

    public MaintenanceTask(Warehouse warehouse, Table table, RowWriter rows) {
        this.warehouse = warehouse;
        this.table = table;
        this.log = warehouse.getLog(table);
        this.rows = rows;
    }

    public JobEnded.Result run() {
        Directory base = log.fetchLatest();
        Optional<MaintenancePlanner.MaintenanceStep> step = findNextStep(base);
        if (step.isEmpty()) {
            return JobEnded.Result.DONE;
        }
        if (step.get() instanceof MaintenancePlanner.ExpireRows expire) {
            expireRows(base, expire.floor());
        } else if (step.get() instanceof MaintenancePlanner.LowerFloor) {
            lowerFloor(base);
        } else if (step.get() instanceof MaintenancePlanner.Compact compact) {
            compactObjects(base, compact.objects());
        } else {
            log.commit(head -> findNextStep(head)
                    .flatMap(currentStep -> currentStep instanceof MaintenancePlanner.CoalesceStamps merge
                            ? Optional.of(CommitProposal.of(Commit.Kind.ROLLUP, new Change.MergeStamps(merge.ranges())))
                            : currentStep instanceof MaintenancePlanner.CompleteRestoration completion
                                    ? Optional.of(completion.proposal())
                                    : Optional.empty()));
        }
        return JobEnded.Result.MORE;
    }

    /** The floor is validated again at commit time, since a late row or a new dependent may need the rows by then. */
    private void expireRows(Directory base, Instant floor) {
        TimeRanges expired = TimeRanges.before(floor);
        List<DataObject> expiredObjects = findExpirableObjects(base, expired);
        List<DataObject> remainingObjects = expiredObjects.stream()
                .filter(object -> !expired.contains(object.range()))
                .flatMap(object ->
                        rows
                                .rewriteObjects(table, base, List.of(object), expired.complement(), new TreeSet<>())
                                .stream())
                .toList();
        log.commit(head -> {
            Catalog catalog = warehouse.getCatalogLog().fetchLatest();
            boolean isAllowed = isCurrent(catalog)
                    && findExpirableObjects(head, expired).equals(expiredObjects)
                    && !MaintenancePlanner.computeMaxFloor(catalog, table, createDirectoryLoader(head))
                            .isBefore(floor);
            List<Change> changes = new ArrayList<>(
                    List.of(buildReplacement(expiredObjects, remainingObjects), new Change.Expire(floor)));
            describeMassExpiry(
                            head, floor, DataObject.countRows(expiredObjects) - DataObject.countRows(remainingObjects))
                    .ifPresent(message -> changes.add(new Change.Notify(Notice.MASS_EXPIRY, Optional.of(message))));
            return isAllowed
                    ? Optional.of(new CommitProposal(Commit.Kind.EXPIRY, changes, Optional.empty()))
                    : Optional.empty();
        });
    }

    /** A message if the expiry removes most rows and more time than the table retains, which regular expiry never does. */
    private Optional<String> describeMassExpiry(Directory head, Instant floor, long expiredRowCount) {
        ObjectIndex objects = head.published().objects();
        Duration keep = table.definition().keep().orElseThrow();
        Instant oldest = table.getPartitioning()
                .floor(objects.findExtent().map(TimeRange::start).orElse(floor));
        boolean isJump = Duration.between(oldest, floor)
                        .compareTo(Collections.max(
                                List.of(keep, table.getPartitioning().getMaxPartitionLength())))
                > 0;
        return isJump && expiredRowCount * 2 > objects.getRowCount()
                ? Optional.of(
                        "`keep: %s` expired %d of %d rows at once, all before %s. If a row with a wrong time caused it, retract or correct that row; the rows then come back within freshet.time-travel."
                                .formatted(Durations.format(keep), expiredRowCount, objects.getRowCount(), floor))
                : Optional.empty();
    }

    /** The commit is decided again on the newest version: files may have been retracted while the rows were copied. */
    private void lowerFloor(Directory base) {
        FloorRestoration planned = new FloorRestoration(table, base);
        Optional<Directory> before = planned.findVersionBeforeExpiry()
                .map(log::getVersion)
                .filter(earlier -> getTimeColumnId(earlier).equals(getTimeColumnId(base)));
        List<DataObject> objects =
                before.map(earlier -> copyExpiredRows(base, planned, earlier)).orElse(List.of());
        log.commit(head -> {
            FloorRestoration restoration = new FloorRestoration(table, head);
            boolean isUnchanged = findNextStep(head).equals(Optional.of(new MaintenancePlanner.LowerFloor()))
                    && head.marks().expiry().equals(base.marks().expiry())
                    && before.map(earlier -> restoration.findSupersededPaths(earlier, warehouse::openFileRecords))
                            .equals(before.map(
                                    earlier -> planned.findSupersededPaths(earlier, warehouse::openFileRecords)));
            return isUnchanged
                    ? Optional.of(
                            before.map(earlier -> restoration.buildUndo(earlier, objects, warehouse::openFileRecords))
                                    .orElseGet(() -> restoration.buildLowering(warehouse.openFileRecords(head))))
                    : Optional.empty();
        });
    }

    private List<DataObject> copyExpiredRows(Directory base, FloorRestoration restoration, Directory before) {
        TimeRanges ranges = restoration.getRestoredRanges(before);
        List<DataObject> objects = findExpirableObjects(before, ranges).stream()
                .filter(object -> !LandedObjects.isLanded(object))
                .toList();
        return objects.isEmpty()
                ? List.of()
                : rows.rewriteObjects(
                        table,
                        base,
                        objects,
                        ranges,
                        restoration.findSupersededPaths(before, warehouse::openFileRecords));
    }

    private static Optional<Integer> getTimeColumnId(Directory directory) {
        return directory.published().schema().findTimeColumn().map(Column::id);
    }

    /** Rows with a NULL time never expire. A file that is read in the landing area stays until all its rows have expired. */
    private static List<DataObject> findExpirableObjects(Directory directory, TimeRanges expired) {
        return directory.published().objects().findOverlapping(expired).stream()
                .filter(object -> !object.hasNullTime())
                .filter(object -> expired.contains(object.range()) || !LandedObjects.isLanded(object))
                .toList();
    }

    private void compactObjects(Directory base, List<DataObject> objects) {
        List<DataObject> merged = rows.rewriteObjects(table, base, objects, TimeRanges.ALL, new TreeSet<>());
        log.commit(head -> Optional.of(CommitProposal.of(Commit.Kind.ROLLUP, buildReplacement(objects, merged)))
                .filter(proposal -> head.getWorkingContents().revision() == table.revision())
                // An object whose deletion vector has grown meanwhile would get its deleted rows back.
                .filter(proposal -> objects.stream()
                        .allMatch(object -> head.getWorkingContents()
                                .objects()
                                .find(object.key())
                                .equals(Optional.of(object)))));
    }

    private Optional<MaintenancePlanner.MaintenanceStep> findNextStep(Directory head) {
        Catalog catalog = warehouse.getCatalogLog().fetchLatest();
        return isCurrent(catalog)
                ? MaintenancePlanner.findNextStep(catalog, table, createDirectoryLoader(head))
                : Optional.empty();
    }

    private boolean isCurrent(Catalog catalog) {
        return catalog.findTableById(table.id()).equals(Optional.of(table));
    }

    private Function<Table, Directory> createDirectoryLoader(Directory head) {
        return other ->
                other.id().equals(table.id()) ? head : warehouse.getLog(other).fetchLatest();
    }

    private static Change buildReplacement(List<DataObject> removed, List<DataObject> added) {
        return new Change.ReplaceObjects(removed.stream().map(DataObject::key).toList(), added);
    }
}
