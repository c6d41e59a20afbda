package dev.freshet.model.topic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.UpdateMethod;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TopicLoadTest {
    private final Directory base = TopicTables.createDirectory(
            List.of(PartitionOffsets.startingAt(0, 1, 0, 9), PartitionOffsets.startingAt(1, 1, 0, 9)));

    @Test
    void commitsOnlyBatchThatContinuesStoredOffset() {
        Directory head = commit(createLoad(0, 5, false), base);

        assertThat(createLoad(0, 7, false).decide(head, directory -> List.of()))
                .as("a second replica's batch of the same partition")
                .isEmpty();
        assertThat(commit(createLoad(1, 3, false), head)
                        .findTopicOffsets()
                        .orElseThrow()
                        .partitions())
                .extracting(PartitionOffsets::nextOffset)
                .containsExactly(5L, 3L);
    }

    @Test
    void rejectsTruncationAfterConcurrentLoadOfAnotherPartition() {
        assertThat(createLoad(1, 3, true).decide(commit(createLoad(0, 5, false), base), directory -> List.of()))
                .isEmpty();
    }

    @Test
    void rejectsBatchOfSkippedTopicOrEarlierRevision() {
        TopicIdentity identity = base.findTopicOffsets().orElseThrow().identity();
        Directory reopened = base.preview(List.of(
                new Change.OpenTopic(identity.createSuccessor(identity.topic(), Optional.of("other"))),
                new Change.RecordOffsets(base.findTopicOffsets().orElseThrow().partitions())));
        Directory rebuilt = base.preview(
                List.of(new Change.BeginRevision(2, TopicTables.createTable(2).schema())));

        assertThat(createLoad(0, 5, false).decide(reopened, directory -> List.of()))
                .isEmpty();
        assertThat(createLoad(0, 5, false).decide(rebuilt, directory -> List.of()))
                .isEmpty();
    }

    private static Directory commit(TopicLoad load, Directory head) {
        return head.preview(
                load.decide(head, directory -> List.of()).orElseThrow().changes());
    }

    private TopicLoad createLoad(int partition, long nextOffset, boolean truncates) {
        PartitionOffsets offsets =
                PartitionOffsets.startingAt(partition, 1, 0, 9).withProgress(nextOffset, 9, Optional.empty());
        return new TopicLoad(
                TopicTables.createTable(1),
                base,
                List.of(offsets),
                new Change.ReplaceObjects(List.of(), List.of()),
                TimeRanges.NONE,
                Optional.empty(),
                Times.END,
                truncates,
                new Commit.WorkStatistics(TimeRanges.NONE, 0, 0, Duration.ZERO, Duration.ZERO, UpdateMethod.LOAD));
    }
}
