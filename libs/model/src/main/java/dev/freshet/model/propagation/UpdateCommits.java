package dev.freshet.model.propagation;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.RangeFailure;
import dev.freshet.model.directory.ReleaseGate;
import dev.freshet.model.directory.TableContents;
import dev.freshet.model.time.TimeRanges;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Decides what an update may commit, on a directory that may have changed since the sources were pinned. */
public final class UpdateCommits {
    private UpdateCommits() {}

    /** Opens the table's revision. */
    public static Optional<CommitProposal> proposeBegin(Propagation pinned) {
        Table table = pinned.table();
        Directory head = pinned.directory();
        List<Change> changes = new ArrayList<>(ReleaseGate.getRequiredChanges(table, head));
        changes.add(new Change.BeginRevision(table.revision(), table.schema()));
        updateSourceFloors(pinned).ifPresent(changes::add);
        return Optional.of(new CommitProposal(Commit.Kind.BUILD, changes, Optional.empty()));
    }

    /** Commits computed rows with the vector of the pins, unless another commit has modified their ranges. */
    public static Optional<CommitProposal> proposeComputed(Propagation pinned, UpdateResult result, Directory head) {
        Directory base = pinned.directory();
        boolean isUnmodified = pinned.withDirectory(head).hasBegun()
                && head.marks().floor().equals(base.marks().floor())
                && head.getWorkingContents()
                        .state()
                        .equals(base.getWorkingContents().state())
                && head.getWorkingContents()
                        .objects()
                        .findOverlapping(result.ranges())
                        .equals(base.getWorkingContents().objects().findOverlapping(result.ranges()));
        if (!isUnmodified) {
            return Optional.empty();
        }
        List<Change> changes = new ArrayList<>(ReleaseGate.getRequiredChanges(pinned.table(), head));
        changes.add(new Change.MarkComputed(result.ranges(), pinned.getVector()));
        if (!result.changedRanges().isEmpty()) {
            changes.addAll(result.edit().toChanges());
            changes.add(new Change.Stamp(result.changedRanges()));
        }
        result.stateChange().ifPresent(changes::add);
        return head.findConflict(changes).isPresent()
                ? Optional.empty()
                : Optional.of(appendMetadataChanges(pinned.withDirectory(head), changes, Optional.of(result.work())));
    }

    /** Drops the operator state that {@code pinned} has, unless another commit has changed it. */
    public static Optional<CommitProposal> proposeDropState(Propagation pinned, Directory head) {
        return Optional.of(CommitProposal.of(Commit.Kind.EDGE, new Change.DropState()))
                .filter(proposal -> head.getWorkingContents()
                        .state()
                        .equals(pinned.directory().getWorkingContents().state()));
    }

    /** Records why ranges failed, unless the directory already has the same failures. */
    public static Optional<CommitProposal> proposeFailed(Propagation current, Map<String, TimeRanges> failures) {
        Directory head = current.directory();
        List<Change> changes = new ArrayList<>();
        failures.forEach((message, ranges) -> changes.add(new Change.MarkFailed(
                ranges.intersect(current.findStaleRanges()), new RangeFailure(message, current.getVector()))));
        Propagation after = current.withDirectory(head.preview(changes));
        boolean isNewFailure = !after.findFailingRanges().equals(current.findFailingRanges())
                || !after.findError().equals(current.findError());
        return isNewFailure
                ? Optional.of(new CommitProposal(Commit.Kind.FAILURE, changes, Optional.empty()))
                : Optional.empty();
    }

    /** Publishes a finished draft or moves the safe edge, if either is due with no range to compute. */
    public static Optional<CommitProposal> proposeMetadataCommit(Propagation current) {
        return current.hasBegun() && current.needsMetadataCommit()
                ? Optional.of(appendMetadataChanges(
                        current,
                        ReleaseGate.getRequiredChanges(current.table(), current.directory()),
                        Optional.empty()))
                : Optional.empty();
    }

    private static CommitProposal appendMetadataChanges(
            Propagation current, List<Change> initialChanges, Optional<Commit.WorkStatistics> work) {
        Directory head = current.directory();
        List<Change> changes = new ArrayList<>(initialChanges);
        TimeRanges expiredChanges = current.findExpiredChanges();
        if (!expiredChanges.isEmpty()) {
            changes.add(new Change.MarkComputed(expiredChanges, current.getVector()));
            changes.add(new Change.Stamp(expiredChanges));
        }
        updateSourceFloors(current).ifPresent(changes::add);
        Propagation after = current.withDirectory(head.preview(changes));
        boolean isPublishing = after.canPublish();
        if (isPublishing) {
            changes.add(new Change.Publish());
            changes.add(new Change.Stamp(
                    findDifferences(head.published(), after.directory().getWorkingContents())));
        }
        changes.add(new Change.AdvanceVectors(after.findSettledRanges(), after.getVector()));
        boolean isVisible = isPublishing || head.draft().isEmpty();
        Optional<Instant> safeEdge = after.computeSafeEdge();
        if (isVisible && !safeEdge.equals(head.marks().safeEdge())) {
            changes.add(new Change.SetSafeEdge(safeEdge));
        }
        Commit.Kind kind = !isVisible
                ? Commit.Kind.BUILD
                : isPublishing || work.isPresent() || !expiredChanges.isEmpty() ? Commit.Kind.UPDATE : Commit.Kind.EDGE;
        return new CommitProposal(kind, changes, work);
    }

    private static TimeRanges findDifferences(TableContents published, TableContents draft) {
        return published.schema().equals(draft.schema())
                ? draft.stamps().getByTime().getCoveredRanges()
                : TimeRanges.ALL;
    }

    private static Optional<Change> updateSourceFloors(Propagation pinned) {
        Map<String, Instant> floors = pinned.getInitialFloors();
        return floors.equals(pinned.directory().marks().expiry().sourceFloors())
                ? Optional.empty()
                : Optional.of(new Change.SetSourceFloors(floors));
    }
}
