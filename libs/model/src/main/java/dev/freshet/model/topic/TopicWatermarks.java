package dev.freshet.model.topic;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.TopicOffsets;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Derives a topic table's safe edge and backlog marks from its offsets. Pure. */
public final class TopicWatermarks {
    private TopicWatermarks() {}

    /**
     * The changes that bring the marks of {@code directory} up to date. The safe edge trails the newest row of the slowest
     * active partition by {@code lateness}, and never goes back. A partition is active if it has unread records, or had a
     * record within {@code idleTimeout}.
     *
     * @param endOffsets the recent last stable offset of every partition; it is read only if the table has {@code lateness}
     */
    public static List<Change> computeChanges(
            Table table, Directory directory, Map<Integer, Long> endOffsets, Duration idleTimeout, Instant now) {
        TopicOffsets offsets = directory.findTopicOffsets().orElseThrow();
        List<Change> changes = new ArrayList<>();
        Optional<Duration> lateness = table.findFeed().flatMap(Feed::lateness);
        if (lateness.isPresent() && offsets.partitions().size() >= endOffsets.size()) {
            Instant edge = Times.minus(findWatermark(offsets, endOffsets, now.minus(idleTimeout)), lateness.get());
            if (edge.isAfter(directory.marks().safeEdge().orElse(Times.BEGINNING))) {
                changes.add(new Change.SetSafeEdge(Optional.of(edge)));
            }
        }
        boolean hasLag = offsets.getLag() > 0;
        if (hasLag != directory.marks().hasBacklog()) {
            changes.add(new Change.SetBacklog(hasLag));
            changes.add(new Change.SetWaitingSince(hasLag ? Optional.of(now) : Optional.empty()));
        }
        return changes;
    }

    private static Instant findWatermark(TopicOffsets offsets, Map<Integer, Long> endOffsets, Instant activeSince) {
        Instant slowestActive = Times.END;
        Instant newest = Times.BEGINNING;
        for (PartitionOffsets partition : offsets.partitions()) {
            Instant newestRow = partition
                    .lastRecord()
                    .flatMap(PartitionOffsets.LastRecord::newestRow)
                    .orElse(Times.BEGINNING);
            newest = Times.max(newest, newestRow);
            if (endOffsets.getOrDefault(partition.partition(), 0L) > partition.nextOffset()
                    || partition
                            .lastRecord()
                            .filter(last -> last.loadedAt().isAfter(activeSince))
                            .isPresent()) {
                slowestActive = Times.min(slowestActive, newestRow);
            }
        }
        return Times.min(slowestActive, newest);
    }
}
