package dev.freshet.model.topic;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.ReleaseGate;
import dev.freshet.model.directory.TopicOffsets;
import dev.freshet.model.directory.Watermarks;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * A batch of records that is ready to commit, and the pure decision whether it still may. The rows commit together with
 * the offsets, and only if the batch continues the stored offsets. That makes loading exactly-once across crashes, lost
 * responses and replicas.
 *
 * @param base the version at whose offsets the batch starts
 * @param offsets the new offsets of the partitions that the batch read
 * @param rejects the table's objects of rejects after the commit, if the batch has rejects
 * @param oldestRow the time of the oldest row that was read, or {@link Times#END}
 * @param truncates whether {@code swap} removes the rows of other partitions, as they were in {@code base}
 */
public record TopicLoad(
        Table table,
        Directory base,
        List<PartitionOffsets> offsets,
        Change.ReplaceObjects swap,
        TimeRanges changed,
        Optional<List<DataObject>> rejects,
        Instant oldestRow,
        boolean truncates,
        Commit.WorkStatistics work) {

    /**
     * The commit to make on {@code head}, or empty if the records must be read again.
     *
     * @param marks gives the changes of the marks that follow from a directory with the new offsets
     */
    public Optional<CommitProposal> decide(Directory head, Function<Directory, List<Change>> marks) {
        if (!isValidOn(head)) {
            return Optional.empty();
        }
        List<Change> changes = new ArrayList<>();
        if (!changed.isEmpty()) {
            changes.add(swap);
            changes.addAll(ReleaseGate.getRequiredChanges(table, head));
            changes.add(new Change.Stamp(changed));
        }
        changes.add(new Change.RecordOffsets(offsets));
        rejects.ifPresent(objects -> changes.add(new Change.SetTopicRejects(objects)));
        changes.addAll(marks.apply(head.preview(changes)));
        return Optional.of(
                changed.isEmpty() && rejects.isEmpty()
                        ? new CommitProposal(Commit.Kind.EDGE, changes, Optional.empty())
                        : new CommitProposal(Commit.Kind.LOAD, changes, Optional.of(work)));
    }

    private boolean isValidOn(Directory head) {
        TopicOffsets before = base.findTopicOffsets().orElseThrow();
        TopicOffsets current = head.findTopicOffsets().orElseThrow();
        boolean rejectsLateRows = table.findFeed().orElseThrow().late() == Feed.LateRowPolicy.REJECT;
        return head.getWorkingContents().revision() == table.revision()
                && current.identity().equals(before.identity())
                && (truncates ? current.partitions() : offsets)
                        .stream().allMatch(partition -> isAtSameOffset(before, current, partition.partition()))
                && current.getTruncations().equals(before.getTruncations())
                && (rejects.isEmpty() || current.rejects().equals(before.rejects()))
                && swap.findConflict(head).isEmpty()
                && !head.marks().floor().isBefore(base.marks().floor())
                && !hasPassedOldestRow(head, Watermarks::floor)
                && !(rejectsLateRows
                        && hasPassedOldestRow(head, marks -> marks.safeEdge().orElse(Times.BEGINNING)));
    }

    private static boolean isAtSameOffset(TopicOffsets before, TopicOffsets current, int partition) {
        Function<PartitionOffsets, List<Long>> getPosition = stored -> List.of(stored.revision(), stored.nextOffset());
        return before.findPartition(partition)
                .map(getPosition)
                .equals(current.findPartition(partition).map(getPosition));
    }

    /** Whether a limit that the rows were checked against has since moved past one of them. */
    private boolean hasPassedOldestRow(Directory head, Function<Watermarks, Instant> limit) {
        Instant current = limit.apply(head.marks());
        return current.isAfter(limit.apply(base.marks())) && current.isAfter(oldestRow);
    }
}
