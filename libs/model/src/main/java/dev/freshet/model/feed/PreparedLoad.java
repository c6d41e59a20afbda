package dev.freshet.model.feed;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.ReleaseGate;
import dev.freshet.model.directory.Watermarks;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * A load into a raw table that is ready to commit, and the pure decision whether it is still valid.
 *
 * <p>The rows and the records of their files commit together, and only if those records are unchanged since {@code base}.
 * That makes loading exactly-once despite crashes, lost responses and other replicas. It also prevents an old content from
 * overwriting a newer one, provided that {@code base} was pinned before the files were read.
 *
 * @param files the new records; those that {@code base} lacks take the next {@link FileIds}
 * @param swap removes every object that holds a removed row
 * @param changed the partitions whose rows differ afterwards
 * @param oldestRow the time of the oldest row that was read, or the end of time
 * @param otherChanges store {@code files}, and raise the load's notices
 */
public record PreparedLoad(
        Table table,
        Directory base,
        List<FileRecord> files,
        Change.ReplaceObjects swap,
        TimeRanges changed,
        Instant oldestRow,
        Optional<Commit.WorkStatistics> work,
        List<Change> otherChanges) {

    /** The commit that begins and publishes the table's revision, unless that is done. Its files are then due again. */
    public static Optional<CommitProposal> proposeRevision(Table table, Directory head) {
        if (head.getWorkingContents().revision() >= table.revision()) {
            return Optional.empty();
        }
        List<Change> changes = new ArrayList<>();
        changes.add(new Change.BeginRevision(table.revision(), table.schema()));
        changes.add(new Change.Publish());
        boolean isSchemaChanged =
                head.published().revision() > 0 && !head.published().schema().equals(table.schema());
        if (isSchemaChanged) {
            changes.addAll(ReleaseGate.getRequiredChanges(table, head));
            changes.add(new Change.Stamp(TimeRanges.ALL));
        }
        return Optional.of(
                new CommitProposal(isSchemaChanged ? Commit.Kind.UPDATE : Commit.Kind.EDGE, changes, Optional.empty()));
    }

    /** Whether the load is valid on {@code head}. It may still conflict with a compaction; then only {@code swap} must be recomputed. */
    public boolean isValidOn(Directory head) {

        boolean rejectsLateRows = table.findFeed().orElseThrow().late() == Feed.LateRowPolicy.REJECT;
        return head.getWorkingContents().revision() == table.revision()
                && head.getFileState().canCommit(files, base.getFileState())
                && head.marks().erasure().equals(base.marks().erasure())
                && !hasPassedOldestRow(head, Watermarks::floor)
                && !head.marks().floor().isBefore(base.marks().floor())
                && !(rejectsLateRows
                        && hasPassedOldestRow(head, marks -> marks.safeEdge().orElse(Times.BEGINNING)));
    }

    /** The commit to make on {@code head}, or empty if the files must be examined again. */
    public Optional<CommitProposal> buildProposal(Directory head, PendingInput pending) {
        if (!isValidOn(head) || swap.findConflict(head).isPresent()) {
            return Optional.empty();
        }
        List<Change> changes = new ArrayList<>();
        if (!swap.removed().isEmpty() || !swap.added().isEmpty()) {
            changes.add(swap);
        }
        if (!changed.isEmpty()) {
            changes.addAll(ReleaseGate.getRequiredChanges(table, head));
            changes.add(new Change.Stamp(changed));
        }
        changes.addAll(otherChanges);
        changes.addAll(pending.buildChanges(table, swap.applyTo(head)));
        return Optional.of(new CommitProposal(Commit.Kind.LOAD, changes, work));
    }

    /** Whether {@code limit}, against which the rows were validated, has since advanced past the oldest of them. */
    private boolean hasPassedOldestRow(Directory head, Function<Watermarks, Instant> limit) {
        Instant now = limit.apply(head.marks());
        return now.isAfter(limit.apply(base.marks())) && now.isAfter(oldestRow);
    }
}
