package dev.freshet.model.topic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.model.directory.Directory;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TopicWatermarksTest {
    private static final Instant NOW = Instant.parse("2025-01-01T13:00:00Z");
    private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(1);

    @Test
    void followsSlowestPartitionUntilItIsIdle() {
        Directory directory =
                createDirectory(createPartition(0, "12:00", NOW), createPartition(1, "10:00", NOW.minusSeconds(30)));

        assertThat(findSafeEdge(directory, Map.of(0, 5L, 1, 5L), NOW)).contains(parseTime("09:50"));
        assertThat(findSafeEdge(directory, Map.of(0, 5L, 1, 5L), NOW.plusSeconds(40)))
                .contains(parseTime("11:50"));
        assertThat(findSafeEdge(directory, Map.of(0, 5L, 1, 5L), NOW.plusSeconds(3600)))
                .contains(parseTime("11:50"));
    }

    @Test
    void waitsForUnreadRecordsOfIdleOrUnknownPartition() {
        Directory directory =
                createDirectory(createPartition(0, "12:00", NOW), PartitionOffsets.startingAt(1, 1, 0, 0));

        assertThat(findSafeEdge(directory, Map.of(0, 5L, 1, 0L), NOW)).contains(parseTime("11:50"));
        assertThat(findSafeEdge(directory, Map.of(0, 5L, 1, 1L), NOW)).isEmpty();
        assertThat(findSafeEdge(directory, Map.of(0, 5L, 1, 0L, 2, 0L), NOW)).isEmpty();
    }

    private static Optional<Instant> findSafeEdge(Directory directory, Map<Integer, Long> endOffsets, Instant now) {
        return directory
                .preview(TopicWatermarks.computeChanges(
                        TopicTables.createTable(1), directory, endOffsets, IDLE_TIMEOUT, now))
                .marks()
                .safeEdge();
    }

    private static Directory createDirectory(PartitionOffsets... partitions) {
        return TopicTables.createDirectory(List.of(partitions));
    }

    private static PartitionOffsets createPartition(int partition, String newestRow, Instant loadedAt) {
        return PartitionOffsets.startingAt(partition, 1, 0, 5)
                .withProgress(
                        5,
                        5,
                        Optional.of(new PartitionOffsets.LastRecord(
                                loadedAt, loadedAt, Optional.of(parseTime(newestRow)), Optional.empty())));
    }

    private static Instant parseTime(String time) {
        return Instant.parse("2025-01-01T" + time + ":00Z");
    }
}
