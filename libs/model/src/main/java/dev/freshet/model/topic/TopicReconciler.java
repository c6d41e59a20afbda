package dev.freshet.model.topic;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.TopicSource;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.Notice;
import dev.freshet.model.directory.TopicOffsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Decides how a table's stored offsets follow its definition and the broker's metadata. Pure. */
public final class TopicReconciler {
    private static final int MAX_LISTED_LOSSES = 8;

    /**
     * The changes that let the table go on.
     *
     * @param loss describes the records that can no longer be read. If it is present, {@code changes} skip them, and only an operator's command may commit those
     */
    public record Reconciliation(List<Change> changes, Optional<String> loss) {}

    private final Table table;
    private final TopicSource source;
    private final List<Change> changes = new ArrayList<>();
    private final List<String> losses = new ArrayList<>();

    private TopicReconciler(Table table) {
        this.table = table;
        this.source = table.findFeed().flatMap(Feed::topic).orElseThrow();
    }

    /**
     * Compares {@code directory} with {@code metadata}, which must have been fetched after {@code directory} was pinned.
     *
     * @param metadata empty if the topic does not exist
     * @param startOffsets gives the first offset of each partition under the definition's {@code start}; called only for a new table
     */
    public static Reconciliation reconcile(
            Table table,
            Directory directory,
            Optional<TopicMetadata> metadata,
            Supplier<Map<Integer, Long>> startOffsets) {
        TopicReconciler reconciler = new TopicReconciler(table);
        directory
                .findTopicOffsets()
                .ifPresentOrElse(
                        offsets -> reconciler.reconcileTopic(offsets, metadata),
                        () -> reconciler.openTopic(
                                new TopicIdentity(reconciler.source.topic(), metadata.map(TopicMetadata::id), 0),
                                metadata,
                                metadata.isPresent() ? startOffsets.get() : Map.of()));
        return new Reconciliation(List.copyOf(reconciler.changes), reconciler.describeLosses());
    }

    private void reconcileTopic(TopicOffsets offsets, Optional<TopicMetadata> metadata) {
        TopicIdentity identity = offsets.identity();
        Optional<String> id = metadata.map(TopicMetadata::id);
        if (identity.id().equals(id) && (id.isPresent() || identity.topic().equals(source.topic()))) {
            metadata.ifPresent(existing -> reconcilePartitions(offsets, existing));
            return;
        }
        if (identity.topic().equals(source.topic()) && identity.id().isPresent()) {
            String unread = offsets.partitions().stream()
                    .limit(MAX_LISTED_LOSSES)
                    .map(partition ->
                            "partition " + partition.partition() + " from offset " + partition.getLoadedOffset())
                    .collect(Collectors.joining(", "));
            losses.add("it was " + (id.isPresent() ? "recreated" : "deleted") + ", so any records of " + unread
                    + (offsets.partitions().size() > MAX_LISTED_LOSSES ? " and of its other partitions" : "")
                    + " are lost");
        }
        openTopic(identity.createSuccessor(source.topic(), id), metadata, Map.of());
    }

    private void openTopic(TopicIdentity identity, Optional<TopicMetadata> metadata, Map<Integer, Long> startOffsets) {
        changes.add(new Change.OpenTopic(identity));
        changes.add(new Change.Notify(
                Notice.TOPIC_MISSING,
                metadata.isPresent()
                        ? Optional.empty()
                        : Optional.of(
                                "Topic '" + source.topic().name() + "' does not exist yet, so it counts as empty.")));
        metadata.ifPresent(existing -> changes.add(new Change.RecordOffsets(existing.endOffsets().keySet().stream()
                .sorted()
                .map(partition -> PartitionOffsets.startingAt(
                        partition,
                        table.revision(),
                        startOffsets.getOrDefault(partition, existing.getEarliestOffset(partition)),
                        existing.getEndOffset(partition)))
                .toList())));
    }

    private void reconcilePartitions(TopicOffsets offsets, TopicMetadata metadata) {
        List<PartitionOffsets> changed = new ArrayList<>();
        for (int partition : new TreeSet<>(metadata.endOffsets().keySet())) {
            Optional<PartitionOffsets> stored = offsets.findPartition(partition);
            // Every record of an added partition is newer than the table, whatever `start` says.
            PartitionOffsets reconciled = reconcilePartition(
                    stored.orElse(PartitionOffsets.startingAt(
                            partition, table.revision(), 0, metadata.getEndOffset(partition))),
                    metadata);
            if (!stored.equals(Optional.of(reconciled))) {
                changed.add(reconciled);
            }
        }
        if (offsets.partitions().stream().anyMatch(partition -> partition.revision() < table.revision())) {
            changes.add(new Change.SetTopicRejects(List.of()));
        }
        if (!changed.isEmpty()) {
            changes.add(new Change.RecordOffsets(changed));
        }
    }

    private PartitionOffsets reconcilePartition(PartitionOffsets stored, TopicMetadata metadata) {
        int partition = stored.partition();
        long earliestOffset = metadata.getEarliestOffset(partition);
        long endOffset = metadata.getEndOffset(partition);
        if (endOffset < stored.getLoadedOffset()) {
            losses.add("partition " + partition + " was truncated to offset " + endOffset + " after offset "
                    + (stored.getLoadedOffset() - 1) + " had been loaded");
            return new PartitionOffsets(
                    partition, table.revision(), endOffset, endOffset, 0, endOffset, stored.lastRecord());
        }
        if (earliestOffset > stored.getLoadedOffset()) {
            losses.add("offsets " + stored.getLoadedOffset() + " to " + (earliestOffset - 1) + " of partition "
                    + partition + " were deleted before they were loaded");
        }
        PartitionOffsets offsets =
                stored.revision() < table.revision() ? stored.rewind(table.revision(), endOffset) : stored;
        return earliestOffset > offsets.nextOffset()
                ? offsets.withProgress(earliestOffset, endOffset, offsets.lastRecord())
                : offsets;
    }

    private Optional<String> describeLosses() {
        if (losses.isEmpty()) {
            return Optional.empty();
        }
        String more = losses.size() > MAX_LISTED_LOSSES
                ? "; and the same in " + (losses.size() - MAX_LISTED_LOSSES) + " more partitions"
                : "";
        return Optional.of("Topic '" + source.topic().name() + "': "
                + losses.stream().limit(MAX_LISTED_LOSSES).collect(Collectors.joining("; ")) + more + ".");
    }
}
