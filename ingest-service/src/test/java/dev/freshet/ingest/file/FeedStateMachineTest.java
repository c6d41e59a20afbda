package dev.freshet.ingest.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.ingest.file.FeedStateMachine.Activity;
import dev.freshet.ingest.file.load.BatchLoader;
import dev.freshet.ingest.file.load.FileObservation;
import dev.freshet.landing.LandedFile;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.time.Times;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Interleavings of events that threads produce only rarely. */
class FeedStateMachineTest {
    private static final Duration LISTING_PAUSE = Duration.ofHours(1);
    private static final BatchLoader.Result DONE = new BatchLoader.Result.Done(List.of(), List.of(), Set.of());
    private static Table table;

    private Instant now = Instant.parse("2025-01-01T00:00:00Z");
    private Directory directory = Directory.empty(table.id());
    private final FeedStateMachine machine =
            new FeedStateMachine(table, FilePattern.parse("polls/**"), Duration.ZERO, () -> now);
    private final CompletableFuture<Long> scan = new CompletableFuture<>();

    @BeforeAll
    static void compileTable(@TempDir Path home) throws IOException {
        try (TestReplica replica = new TestReplica(home)) {
            replica.defineTable();
            table = replica.getTable();
        }
    }

    @Test
    void loadsNothingBeforeFirstListing() {
        machine.onFileChanged("polls/a", Optional.empty());
        machine.beginProbe();
        machine.onProbed(new FeedScanner.ProbeResult(List.of(observeFile("polls/a")), List.of(), false, false));

        assertThat(machine.getDueTime(Activity.LOAD)).isEqualTo(Times.END);
        runListing();
        assertThat(machine.beginLoad()).hasSize(1);
    }

    @Test
    void completesScanAfterListingLoadAndReport() {
        machine.onScanRequested(scan);
        runListing(observeFile("polls/a"));
        machine.beginLoad();
        machine.onBatchEnded(new BatchLoader.Result.Conflict());
        commitProgress();
        runReport();
        assertThat(scan).isNotDone();

        assertThat(machine.beginLoad()).hasSize(1);
        machine.onBatchEnded(DONE);
        commitProgress();
        assertThat(scan).isNotDone();
        runReport();
        assertThat(scan).isCompleted();
    }

    @Test
    void keepsPathThatListingQueuedDuringOlderProbe() {
        runListing();
        machine.onFileChanged("polls/a", Optional.empty());
        machine.beginProbe();
        machine.onScanRequested(scan);
        FileObservation deletion = new FileObservation("polls/a", Optional.empty());
        runListing(deletion);
        machine.onProbed(new FeedScanner.ProbeResult(List.of(), List.of("polls/a"), false, false));

        assertThat(machine.beginLoad()).containsExactly(deletion);
    }

    @Test
    void passesUnprobedNotificationsToListingOfScan() {
        runListing();
        machine.onFileChanged("polls/probing", Optional.empty());
        machine.beginProbe();
        machine.onFileChanged("polls/notified", Optional.empty());
        machine.onScanRequested(scan);

        assertThat(machine.beginListing()).isTrue();
        assertThat(machine.takeListingRequest(true).paths())
                .containsExactlyInAnyOrder("polls/probing", "polls/notified");
    }

    @Test
    void listsAgainForScanWhenFilesWereMarkedForReloading() {
        machine.onScanRequested(scan);
        runListing();
        directory = directory.preview(List.of(new Change.RecordFiles(
                List.of(FileRecord.createUnread("polls/a", 0, now).markForReload()))));
        commitProgress();
        runReport();
        assertThat(scan).isNotDone();

        assertThat(runListing().isFull()).isTrue();
        commitProgress();
        runReport();
        assertThat(scan).isCompletedWithValue(directory.version());
    }

    @Test
    void reportsFaultAndFailsScanAfterThreeFailedBatches() {
        machine.onScanRequested(scan);
        runListing(observeFile("polls/a"));
        for (int attempt = 0; attempt < 3; attempt++) {
            assertThat(scan).isNotDone();
            assertThat(machine.beginLoad()).hasSize(1);
            machine.onBatchFailed("The disk is full.");
            commitProgress();
            assertThat(machine.getDueTime(Activity.LOAD)).isEqualTo(now.plusMillis(50L << attempt));
            now = machine.getDueTime(Activity.LOAD);
        }

        assertThat(machine.getProgress().fault()).contains("The disk is full.");
        assertThatThrownBy(scan::join).hasMessageContaining("The disk is full.");
    }

    @Test
    void cancelsScansAndStartsNothingOnceClosed() {
        machine.onScanRequested(scan);
        runListing(observeFile("polls/a"));

        machine.close();

        assertThat(scan).isCancelled();
        assertThat(Activity.values()).extracting(machine::getDueTime).containsOnly(Times.END);
    }

    private FileObservation observeFile(String path) {
        return FileObservation.of(new LandedFile(path, "1", 1, now));
    }

    private FeedScanner.ListingRequest runListing(FileObservation... dueFiles) {
        machine.beginListing();
        FeedScanner.ListingRequest request = machine.takeListingRequest(false);
        machine.onListed(
                new FeedScanner.ListingResult(
                        List.of(dueFiles),
                        Optional.of(new FeedScanner.FullListing(directory, Optional.empty(), Optional.empty())),
                        true),
                LISTING_PAUSE);
        return request;
    }

    private void commitProgress() {
        machine.beginProgressCommit();
        machine.onLoadEnded(directory);
    }

    private void runReport() {
        machine.onReported(machine.beginReport().orElseThrow().size(), directory.version());
    }
}
