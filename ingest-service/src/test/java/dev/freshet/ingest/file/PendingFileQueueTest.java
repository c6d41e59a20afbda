package dev.freshet.ingest.file;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.ingest.file.load.FileObservation;
import dev.freshet.landing.LandedFile;
import dev.freshet.model.feed.PendingInput;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PendingFileQueueTest {
    private static final Instant START = Instant.parse("2025-01-01T00:00:00Z");
    private static final Duration SETTLE = Duration.ofSeconds(1);

    private final PendingFileQueue queue = new PendingFileQueue(SETTLE, 100, path -> false);
    private Instant now = START;

    @Test
    void restartsSettlingAfterChange() {
        addFile("a", 1);
        now = now.plusMillis(900);
        addFile("a", 2);

        assertThat(queue.takeBatch(now.plusMillis(999))).isEmpty();
        assertThat(queue.takeBatch(now.plus(SETTLE))).hasSize(1);
    }

    @Test
    void settlesFileWithFutureChangeTimeByLocalClock() {
        queue.add(FileObservation.of(new LandedFile("a", "1", 1, now.plusSeconds(3_600))), now);

        assertThat(queue.getNextReadyTime(now)).isEqualTo(now.plus(SETTLE));
    }

    @Test
    void alternatesBoundedBackfillBatchesWithLiveFiles() {
        IntStream.range(0, 6).forEach(i -> addFile("old" + i, PendingFileQueue.MAX_BATCH_BYTES / 2));

        assertThat(loadNextBatch()).containsExactly("old0", "old1");
        addFile("live1", 1);
        assertThat(loadNextBatch()).containsExactly("live1");
        assertThat(queue.summarize(now).hasBacklog()).isTrue();
        addFile("live2", 1);
        assertThat(loadNextBatch()).containsExactly("old2", "old3");
        assertThat(loadNextBatch()).containsExactly("live2");
        assertThat(loadNextBatch()).containsExactly("old4", "old5");
        assertThat(queue.summarize(now)).isEqualTo(PendingInput.none(now));
    }

    @Test
    void advancesSafeEdgeAndFloorWhileQueueIsNeverEmpty() {
        addFile("file0", 1);
        for (int i = 1; i <= 100; i++) {
            now = now.plus(SETTLE);
            addFile("file" + i, 1);
            assertThat(queue.takeBatch(now)).hasSize(1);
            queue.completeBatch(Set.of());
            queue.raiseReachableSafeEdge(START.plusMillis(i));
        }

        assertThat(queue.summarize(now))
                .isEqualTo(new PendingInput(START.plusMillis(99), Optional.empty(), false, now));
    }

    @Test
    void keepsFileThatChangedDuringItsLoad() {
        addFile("a", 1);
        queue.takeBatch(now.plus(SETTLE));
        addFile("a", 2);
        long sequence = queue.getLastSequence();
        queue.completeBatch(Set.of());

        assertThat(queue.streamPathsUpTo(sequence)).containsExactly("a");
        loadNextBatch();
        addFile("b", 1);
        assertThat(queue.streamPathsUpTo(sequence)).isEmpty();
    }

    @Test
    void halvesOversizedBatch() {
        IntStream.range(0, 4).forEach(i -> addFile("file" + i, 1));
        queue.takeBatch(now.plus(SETTLE));
        queue.requeueOversizedBatch();

        assertThat(loadNextBatch()).containsExactly("file0", "file1");
    }

    private void addFile(String path, long bytes) {
        queue.add(FileObservation.of(new LandedFile(path, "size " + bytes, bytes, now)), now);
    }

    private List<String> loadNextBatch() {
        now = now.plus(SETTLE);
        List<String> paths =
                queue.takeBatch(now).stream().map(FileObservation::path).toList();
        queue.completeBatch(Set.of());
        return paths;
    }
}
