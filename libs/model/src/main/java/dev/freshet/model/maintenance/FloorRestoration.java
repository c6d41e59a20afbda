package dev.freshet.model.maintenance;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.ExpiryState;
import dev.freshet.model.directory.FileIds;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.FileRecords;
import dev.freshet.model.directory.Notice;
import dev.freshet.model.directory.ReleaseGate;
import dev.freshet.model.directory.Watermarks;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides how a table's floor moves back when it is above the window that {@code keep} retains: after {@code keep} was
 * raised or removed, or the rows that anchored the window were taken out.
 *
 * <p>An expiry whose preceding version is still retained is undone from that version's objects. Otherwise the floor is
 * lowered without rows, which are then reloaded or recomputed; until they are, dependents treat the time as expired.
 */
public final class FloorRestoration {
    private final Table table;
    private final Directory head;

    /** {@code head} is the newest version of {@code table}. */
    public FloorRestoration(Table table, Directory head) {
        this.table = table;
        this.head = head;
    }

    /** Whether the floor is above the retained window. */
    public boolean isFloorTooHigh() {
        return !Times.isLimit(head.marks().floor())
                && RetentionPolicy.getWindowStart(table, head)
                        .isBefore(head.marks().floor());
    }

    /** The version that preceded the last expiry, if garbage collection has not given it up. */
    public Optional<Long> findVersionBeforeExpiry() {
        return head.marks()
                .expiry()
                .lastVersion()
                .map(version -> version - 1)
                .filter(version -> version >= head.marks().fence());
    }

    /** The time whose rows an undo takes from {@code before}. */
    public TimeRanges getRestoredRanges(Directory before) {
        return TimeRanges.between(before.marks().floor(), head.marks().floor());
    }

    /** The {@link FileIds#getFileNumber}s of the files whose rows in {@code before} were since retracted or replaced. */
    public NavigableSet<Long> findSupersededPaths(Directory before, Function<Directory, FileRecords> fileRecords) {
        FileRecords records = fileRecords.apply(head);
        return fileRecords.apply(before).stream()
                .filter(earlier ->
                        !keepsRows(earlier, records.findById(earlier.id()).orElseThrow()))
                .map(earlier -> FileIds.getFileNumber(earlier.id()))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The commit that undoes the expiry which followed {@code before}, given new objects with the expired rows. */
    public CommitProposal buildUndo(
            Directory before, List<DataObject> objects, Function<Directory, FileRecords> fileRecords) {
        FileRecords records = fileRecords.apply(head);
        FileRecords earlierRecords = fileRecords.apply(before);
        TimeRanges restored = getRestoredRanges(before);
        List<FileRecord> reloaded = new ArrayList<>();
        for (FileRecord file : streamLoadedFiles(records)
                .filter(loaded -> loaded.rejected() > 0 || loaded.view())
                .toList()) {
            FileRecord earlier = earlierRecords.findById(file.id()).orElse(null);
            boolean hasNewRejects = file.rejected() > 0 && !file.equals(earlier);
            if (hasNewRejects && earlier != null && earlier.contentHash().equals(file.contentHash())) {
                // The same content was read again under the higher floor, and gets its earlier rows back.
                reloaded.add(earlier.moveTo(file.path()).markForReload());
            } else if (hasNewRejects
                    || (file.view() && file.range().filter(restored::overlaps).isPresent())) {
                reloaded.add(file.markForReload());
            }
        }
        ExpiryState expiry = before.marks().expiry();
        List<Change> changes = buildChanges(
                restored,
                reloaded,
                records,
                new Change.RestoreFloor(before.marks().floor(), expiry.lastVersion(), expiry.incompleteBefore()));
        changes.add(new Change.ReplaceObjects(List.of(), objects));
        return buildStamped(changes, restored);
    }

    /** The commit that lowers the floor without rows, and makes the files or ranges that had them due. */
    public CommitProposal buildLowering(FileRecords records) {
        Instant floor = RetentionPolicy.getWindowStart(table, head);
        TimeRanges restored = TimeRanges.between(floor, head.marks().floor());
        List<FileRecord> reloaded = streamLoadedFiles(records)
                .filter(file -> file.rejected() > 0
                        || file.range().filter(restored::overlaps).isPresent())
                .map(FileRecord::markForReload)
                .toList();
        Change restore = new Change.RestoreFloor(
                floor, Optional.empty(), Optional.of(head.marks().getCompleteFrom()));
        return new CommitProposal(
                Commit.Kind.EXPIRY, buildChanges(restored, reloaded, records, restore), Optional.empty());
    }

    /**
     * The commit that tells dependents of time whose rows have all come back since {@link #buildLowering}, if there is any.
     *
     * @param uncomputed for a derived table, its frozen and stale ranges
     */
    Optional<CommitProposal> buildCompletion(Supplier<TimeRanges> uncomputed) {
        Watermarks marks = head.marks();
        TimeRanges incomplete = TimeRanges.between(marks.floor(), marks.getCompleteFrom());
        if (incomplete.isEmpty()) {
            return Optional.empty();
        }
        Optional<Instant> missingBefore = (table.findFeed().isPresent()
                        ? head.getFileState().findUnreloadedRanges()
                        : uncomputed.get())
                .intersect(incomplete)
                .findSpan()
                .map(TimeRange::end);
        TimeRanges completed = incomplete.intersect(TimeRanges.from(missingBefore.orElse(marks.floor())));
        Change restore = new Change.RestoreFloor(marks.floor(), marks.expiry().lastVersion(), missingBefore);
        return completed.isEmpty() ? Optional.empty() : Optional.of(buildStamped(List.of(restore), completed));
    }

    private boolean keepsRows(FileRecord earlier, FileRecord file) {
        boolean appends = table.findFeed().map(Feed::onChange).equals(Optional.of(Feed.OnChange.APPEND));
        return file.state() != FileRecord.State.RETRACTED
                && file.state() != FileRecord.State.DUPLICATE
                && (file.contentHash().equals(earlier.contentHash()) || (appends && file.rows() >= earlier.rows()));
    }

    private static Stream<FileRecord> streamLoadedFiles(FileRecords records) {
        return records.stream().filter(file -> file.state() == FileRecord.State.LOADED && !file.isSuperseded());
    }

    private List<Change> buildChanges(
            TimeRanges restored, List<FileRecord> reloaded, FileRecords records, Change restore) {
        List<Change> changes =
                new ArrayList<>(List.of(restore, new Change.Notify(Notice.MASS_EXPIRY, Optional.empty())));
        changes.addAll(
                table.findFeed().isPresent()
                        ? head.getFileState().buildChanges(reloaded, records)
                        : List.of(new Change.Invalidate(table.getPartitioning().roundOutward(restored))));
        return changes;
    }

    /** Dependents advanced their vectors over the ranges while those were frozen, so the ranges count as changed. */
    private CommitProposal buildStamped(List<Change> changes, TimeRanges ranges) {
        List<Change> stamped = new ArrayList<>(ReleaseGate.getRequiredChanges(table, head));
        stamped.addAll(changes);
        stamped.add(new Change.Stamp(table.getPartitioning().roundOutward(ranges)));
        return new CommitProposal(Commit.Kind.EXPIRY, stamped, Optional.empty());
    }
}
