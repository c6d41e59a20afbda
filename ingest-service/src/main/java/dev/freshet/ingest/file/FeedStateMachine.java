package dev.freshet.ingest.file;

import dev.freshet.ingest.file.load.BatchLoader;
import dev.freshet.ingest.file.load.FileObservation;
import dev.freshet.ingest.file.load.FileRules;
import dev.freshet.ingest.file.load.RotatedLogs;
import dev.freshet.landing.LandedFile;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.feed.PendingInput;
import dev.freshet.model.time.Times;
import dev.freshet.runtime.ExponentialBackoff;
import dev.freshet.tables.feed.WaitingFileStore;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * All mutable state of one feed of files, and the decisions about it. It does no I/O, and one thread calls it.
 *
 * <p>The caller starts each {@link Activity} at its {@link #getDueTime}, at most one of each kind at a time, and passes the
 * result to the matching {@code on...} method. A scan waits for a listing, then for the load of the files that were queued
 * by then, then for a report.
 */
final class FeedStateMachine {
    enum Activity {
        /** Reads the metadata of single paths, after notifications. */
        PROBE,
        /** Lists changed directories, or the whole feed. */
        LIST,
        /** Loads one batch, if any is ready, and commits the safe edge, the backlog flag and the fault. */
        LOAD,
        /** Publishes the list of waiting files. */
        REPORT
    }

    /**
     * What a load commits besides rows.
     *
     * @param pending empty until the first listing, because any file may be waiting
     * @param fault why the feed cannot be listed or loaded
     * @param unmatchedFiles describes the files that the last full listing skipped
     */
    record Progress(Optional<PendingInput> pending, Optional<String> fault, Optional<String> unmatchedFiles) {}

    /** The scan waits for the queue up to {@code sequence}. Its listing was compared with {@code listedVersion} of the table. With a {@code fault}, it fails once the other files are loaded. */
    private record Scan(long sequence, long listedVersion, Optional<String> fault, CompletableFuture<Long> result) {}

    private static final int MAX_BATCH_FILE_COUNT = 2_000;

    /** Each file costs one run of the extractor. */
    private static final int MAX_EXTRACTED_BATCH_FILE_COUNT = 64;

    /** The feed is reported as failing after this many consecutive failed loads. */
    private static final int FAULT_THRESHOLD = 3;

    private static final ExponentialBackoff BACKOFF =
            new ExponentialBackoff(Duration.ofMillis(50), Duration.ofSeconds(12));

    /** Lets the rest of a batch load ahead of a file that keeps changing. */
    private static final Duration CHANGED_FILE_DELAY = Duration.ofMillis(100);

    /** Longer than the default {@code settle}, so that a feed without a backlog never commits the backlog flag. */
    private static final Duration BACKLOG_FLAG_DELAY = Duration.ofMillis(1_200);

    /** Files that wait for less are not reported. Longer than the default {@code settle}, for the same reason. */
    private static final Duration MIN_REPORTED_WAIT = Duration.ofMillis(1_500);

    private static final Duration REPORT_INTERVAL = Duration.ofSeconds(1);

    private final Table table;
    private final FilePattern pattern;
    private final InstantSource clock;
    private final Duration minReportedWait;
    private final PendingFileQueue queue;
    private final BacklogOffers offers;
    private final DiscoverySchedule discovery = new DiscoverySchedule();
    private final FileRetries retries = new FileRetries();

    private final List<CompletableFuture<Long>> requestedScans = new ArrayList<>();
    private final List<CompletableFuture<Long>> listingScans = new ArrayList<>();
    private final List<Scan> loadingScans = new ArrayList<>();
    private final List<Scan> committingScans = new ArrayList<>();
    private final List<CompletableFuture<Long>> loadedScans = new ArrayList<>();
    private final List<CompletableFuture<Long>> reportingScans = new ArrayList<>();

    /** The queue's observations of the paths that are being probed, at the start of the probe. */
    private final Map<String, FileObservation> observationsBeforeProbe = new HashMap<>();

    /** The table version and punctuation that the last full listing started from; the version is -1 before the first. */
    private long listedVersion = -1;

    private Optional<Instant> listedPunctuation = Optional.empty();
    private long newestVersion;
    private Optional<Instant> newestPunctuation = Optional.empty();
    private Instant newestFloor = Times.BEGINNING;

    /** The last version that made files due although they did not change. A listing of an earlier version misses them. */
    private long lastReloadVersion;

    private long reloadVersionAtBatchStart;
    private int progressFailureCount;
    private Instant lastReportAt = Times.BEGINNING;
    private Optional<String> listingFault = Optional.empty();
    private Optional<String> loadingFault = Optional.empty();
    private Optional<String> missingDirectoryFault = Optional.empty();
    private Optional<String> unmatchedFiles = Optional.empty();
    private int batchFailureCount;
    private Instant retryAt = Times.BEGINNING;

    /** When a load has to commit the {@link Progress}, even if no file is ready. */
    private Instant progressDueAt = Times.END;

    private Instant reportDueAt = Times.END;
    private boolean isClosed;

    FeedStateMachine(Table table, FilePattern pattern, Duration settle, InstantSource clock) {
        Feed feed = table.findFeed().orElseThrow();
        this.table = table;
        this.pattern = pattern;
        this.clock = clock;
        this.minReportedWait =
                table.paused() || settle.compareTo(MIN_REPORTED_WAIT) > 0 ? Duration.ZERO : MIN_REPORTED_WAIT;
        this.queue = new PendingFileQueue(
                settle,
                feed.extract().isPresent() ? MAX_EXTRACTED_BATCH_FILE_COUNT : MAX_BATCH_FILE_COUNT,
                path -> FileRules.isLineAppendable(feed) && !RotatedLogs.hasCompressionExtension(path));
        this.offers = new BacklogOffers(queue);
    }

    /** When {@code activity} should start, unless it is running; {@link Times#END} if it has nothing to do. */
    Instant getDueTime(Activity activity) {
        if (isClosed) {
            return Times.END;
        }
        return switch (activity) {
            case PROBE -> discovery.getProbeTime();
            case LIST -> requestedScans.isEmpty() ? discovery.getListingTime() : Times.BEGINNING;
            case LOAD ->
                Times.min(
                        progressDueAt,
                        canLoad() ? Times.max(retryAt, queue.getNextReadyTime(clock.instant())) : Times.END);
            case REPORT -> loadedScans.isEmpty() ? reportDueAt : Times.BEGINNING;
        };
    }

    int getPendingFileCount() {
        return queue.size();
    }

    /** {@code uploadedSignature} identifies a version of the file that is complete. */
    void onFileChanged(String path, Optional<String> uploadedSignature) {
        discovery.addPath(path, uploadedSignature);
    }

    void onDirectoryChanged(String directory) {
        if (pattern.getPrefix().startsWith(directory)) {
            discovery.requestFullListing();
        } else if (pattern.mayMatchUnder(directory.substring(0, directory.length() - 1))) {
            discovery.addDirectory(directory);
        }
    }

    void onScanRequested(CompletableFuture<Long> result) {
        if (isClosed) {
            result.cancel(false);
        } else {
            requestedScans.add(result);
        }
    }

    /**
     * A punctuation covers the files that landed before it, so it takes effect after a full listing. A full listing also
     * finds the files that a commit has marked for reloading.
     */
    void onCommit(Directory directory) {
        if (directory.version() <= newestVersion) {
            return;
        }
        long reloadVersion = directory.marks().floor().isBefore(newestFloor)
                ? directory.version()
                : Math.max(lastReloadVersion, directory.getFileState().lastReloadVersion());
        newestFloor = directory.marks().floor();
        if (reloadVersion > lastReloadVersion
                || !directory.marks().punctuation().equals(newestPunctuation)) {
            discovery.requestFullListing();
        }
        newestVersion = directory.version();
        newestPunctuation = directory.marks().punctuation();
        lastReloadVersion = reloadVersion;
    }

    /** Returns the paths to probe. */
    List<String> beginProbe() {
        List<String> paths = discovery.beginProbe();
        observationsBeforeProbe.clear();
        paths.forEach(path -> queue.findQueued(path).ifPresent(queued -> observationsBeforeProbe.put(path, queued)));
        return paths;
    }

    void onProbed(FeedScanner.ProbeResult result) {
        for (FileObservation observation : result.dueFiles()) {
            boolean needsListing = result.needsListing() || observation.file().isEmpty();
            if (needsListing && !queue.contains(observation.path())) {
                discovery.requestFullListing();
            } else if (observation.file().filter(discovery::isUploaded).isPresent()) {
                queue.addComplete(observation, clock.instant());
            } else {
                queue.add(observation, clock.instant());
            }
        }
        for (String path : result.currentPaths()) {
            Optional<FileObservation> queued = queue.findQueued(path);
            if (queued.isPresent() && queued.get().equals(observationsBeforeProbe.get(path))) {
                queue.remove(path);
                progressDueAt = Times.BEGINNING;
            } else if (queued.isPresent()) {
                // A listing queued the path during the probe, and may have seen a later state.
                discovery.addPath(path, Optional.empty());
            }
        }
        if (result.hasUntrustedDeletions()) {
            discovery.requestFullListing();
        }
        discovery.endProbe();
        onQueueChanged();
    }

    void onProbeFailed() {
        discovery.endProbe();
        discovery.requestFullListing();
    }

    /** Starts a listing, and returns whether it would have to be full only for the sake of scans. */
    boolean beginListing() {
        listingScans.addAll(requestedScans);
        requestedScans.clear();
        return !listingScans.isEmpty() && !needsFullListing();
    }

    /** {@code hasAllNotifications} says that every change before {@link #beginListing} has been passed to this machine. */
    FeedScanner.ListingRequest takeListingRequest(boolean hasAllNotifications) {
        boolean hasScans = !listingScans.isEmpty();
        boolean isFull = needsFullListing() || (hasScans && !hasAllNotifications);
        return new FeedScanner.ListingRequest(
                isFull,
                discovery.beginListing(isFull, clock.instant()),
                hasScans && !isFull ? discovery.getUnprobedPaths() : Set.of(),
                queue.getLoadingPaths(),
                listedPunctuation);
    }

    /** {@code minPause} is the shortest time until the next full listing. */
    void onListed(FeedScanner.ListingResult result, Duration minPause) {
        Instant now = clock.instant();
        result.dueFiles().forEach(observation -> queue.add(observation, now));
        result.fullListing().ifPresent(listing -> {
            Directory directory = listing.base();
            missingDirectoryFault = listing.missingDirectoryFault();
            unmatchedFiles = listing.unmatchedFiles();
            listedVersion = directory.version();
            listedPunctuation = directory.marks().punctuation();
            listingFault = Optional.empty();
            queue.setPunctuation(listedPunctuation);
            discovery.endFullListing(minPause, result.isWatched(), now);
            progressDueAt = Times.BEGINNING;
        });
        if (!listingScans.isEmpty()) {
            retries.requestRetries().forEach(path -> queue.makeReady(path, now));
        }
        endListing();
    }

    void onListingFailed(String fault) {
        listingFault = Optional.of(fault);
        discovery.endFailedListing(clock.instant());
        progressDueAt = Times.BEGINNING;
        endListing();
    }

    /** Starts a load. The batch is empty if no file is ready, or if the landing area cannot be listed. */
    List<FileObservation> beginLoad() {
        Instant now = clock.instant();
        reloadVersionAtBatchStart = lastReloadVersion;
        return canLoad() && !retryAt.isAfter(now) ? queue.takeBatch(now) : List.of();
    }

    /** Returns the batches to offer to other replicas, by shard key. Call it after {@link #beginLoad}. */
    Map<String, List<String>> createOffers(List<String> shardKeys) {
        return canLoad() ? offers.createOffers(shardKeys, clock.instant()) : Map.of();
    }

    /** The probe of the offered paths removes those that the other replica has loaded. */
    void onOfferEnded(String shardKey) {
        offers.closeOffer(shardKey).stream()
                .filter(queue::contains)
                .forEach(path -> discovery.addPath(path, Optional.empty()));
    }

    boolean hasOpenOffers() {
        return offers.hasOpenOffers();
    }

    /** The limits that the files outside the current batch impose on its commit. */
    PendingInput summarizePendingFiles() {
        return queue.summarize(clock.instant());
    }

    void onBatchEnded(BatchLoader.Result result) {
        Instant now = clock.instant();
        // A listing skips the files of the batch, so they are examined again if one may have been marked for reloading.
        if (result instanceof BatchLoader.Result.Done done && reloadVersionAtBatchStart == lastReloadVersion) {
            queue.completeBatch(done.postponedPaths());
        } else if (result instanceof BatchLoader.Result.TooLarge) {
            queue.requeueOversizedBatch();
        } else {
            queue.requeueBatch();
        }
        if (result instanceof BatchLoader.Result.Changed changed) {
            for (String path : changed.paths().stream().filter(queue::contains).toList()) {
                queue.deferUntil(path, now.plus(CHANGED_FILE_DELAY));
                discovery.addPath(path, Optional.empty());
            }
        } else if (result instanceof BatchLoader.Result.Deferred deferred) {
            deferred.causes()
                    .forEach((path, cause) -> queue.deferUntil(path, now.plus(retries.recordFailure(path, cause))));
        }
        batchFailureCount = 0;
        loadingFault = Optional.empty();
        onQueueChanged();
    }

    /** Requeues the batch, to be retried with exponential backoff. */
    void onBatchFailed(String fault) {
        queue.requeueBatch();
        retryAt = computeRetryTime(batchFailureCount++);
        if (batchFailureCount >= FAULT_THRESHOLD) {
            loadingFault = Optional.of(fault);
        }
    }

    /** Returns what the load has to commit. Scans whose files are loaded complete once that is done. */
    Progress beginProgressCommit() {
        progressDueAt = Times.END;
        if (queue.size() == 0) {
            batchFailureCount = 0;
            loadingFault = Optional.empty();
        }
        if (listingFault.isEmpty()) {
            loadingScans.stream().filter(this::isLoaded).forEach(committingScans::add);
            loadingScans.removeAll(committingScans);
        }
        return getProgress();
    }

    /** A closed machine commits nothing, because another runner may own the feed. */
    Progress getProgress() {
        if (isClosed) {
            return new Progress(Optional.empty(), Optional.empty(), Optional.empty());
        }
        return new Progress(
                listedVersion < 0 ? Optional.empty() : Optional.of(summarizePendingFiles()),
                findFault(),
                unmatchedFiles);
    }

    /** Whether files that {@code head} marks for reloading may still be loaded. */
    boolean isReloading(Directory head) {
        onCommit(head);
        return listedVersion < lastReloadVersion
                || head.getFileState().recentRecords().stream()
                        .anyMatch(file -> file.revision() == FileRecord.RELOAD_REVISION && queue.contains(file.path()));
    }

    /** {@code head} includes the batch and the progress. */
    void onLoadEnded(Directory head) {
        onCommit(head);
        progressFailureCount = 0;
        getProgress()
                .pending()
                .ifPresent(pending -> queue.raiseReachableSafeEdge(pending.computeUnblockedEdge(table, head)));
        for (Scan scan : committingScans) {
            // A listing of a version before the last reload mark has missed the marked files.
            if (scan.listedVersion() < lastReloadVersion) {
                requestedScans.add(scan.result());
            } else if (scan.fault().isPresent()) {
                scan.result()
                        .completeExceptionally(new FreshetException(
                                ErrorCode.CANNOT_UPDATE, scan.fault().get()));
            } else {
                loadedScans.add(scan.result());
            }
        }
        committingScans.clear();
        // A fault that arose during this load is committed by the next one, before it fails any scan.
        if (!progressDueAt.equals(Times.BEGINNING)) {
            failBlockedScans(listingFault.or(() -> loadingFault));
        }
    }

    /** The table's log could not be read or written. The load is repeated with exponential backoff. */
    void onLoadFailed(String fault) {
        loadingScans.addAll(committingScans);
        committingScans.clear();
        progressDueAt = computeRetryTime(progressFailureCount++);
        retryAt = Times.max(retryAt, progressDueAt);
        if (progressFailureCount >= FAULT_THRESHOLD) {
            failBlockedScans(Optional.of(fault));
        }
    }

    /** Returns the files to report as waiting; empty once closed, because another runner may own the report. */
    Optional<List<LandedFile>> beginReport() {
        reportingScans.addAll(loadedScans);
        loadedScans.clear();
        reportDueAt = Times.END;
        lastReportAt = clock.instant();
        return isClosed
                ? Optional.empty()
                : Optional.of(queue.streamFilesQueuedBy(clock.instant().minus(minReportedWait))
                        .limit(WaitingFileStore.MAX_FILE_COUNT)
                        .toList());
    }

    /** {@code version} is the table's newest after the report of {@code fileCount} files. */
    void onReported(int fileCount, long version) {
        reportingScans.forEach(scan -> scan.complete(version));
        reportingScans.clear();
        if (fileCount > 0 || queue.size() > 0) {
            reportDueAt = clock.instant().plus(REPORT_INTERVAL);
        }
    }

    void onReportFailed() {
        reportingScans.forEach(scan -> scan.cancel(false));
        reportingScans.clear();
        reportDueAt = clock.instant().plus(REPORT_INTERVAL);
    }

    /** Cancels all scans. Results of the activities in progress are still accepted. */
    void close() {
        isClosed = true;
        Stream.of(loadingScans, committingScans)
                .flatMap(List::stream)
                .forEach(scan -> scan.result().cancel(false));
        Stream.of(requestedScans, listingScans, loadedScans, reportingScans)
                .flatMap(List::stream)
                .forEach(scan -> scan.cancel(false));
    }

    private void endListing() {
        if (!listingScans.isEmpty()) {
            listingScans.forEach(result ->
                    loadingScans.add(new Scan(queue.getLastSequence(), listedVersion, missingDirectoryFault, result)));
            listingScans.clear();
            retryAt = Times.BEGINNING;
            progressDueAt = Times.BEGINNING;
        }
        onQueueChanged();
    }

    private void onQueueChanged() {
        Instant now = clock.instant();
        retries.retainPaths(queue::contains);
        reportDueAt = Times.min(reportDueAt, Times.max(now.plus(minReportedWait), lastReportAt.plus(REPORT_INTERVAL)));
        if (table.definition().keep().isPresent() && queue.size() > 0) {
            // Expiry must soon learn that a file waits, however long the file takes to settle.
            progressDueAt = Times.min(progressDueAt, now.plus(BACKLOG_FLAG_DELAY));
        }
    }

    /** Fails the scans that waiting cannot complete. */
    private void failBlockedScans(Optional<String> feedFault) {
        List<Scan> blocked = loadingScans.stream()
                .filter(scan -> feedFault.isPresent()
                        || (!isLoaded(scan)
                                && (table.paused()
                                        || queue.streamPathsUpTo(scan.sequence())
                                                .allMatch(retries::isBlocked))))
                .toList();
        loadingScans.removeAll(blocked);
        String reason = feedFault.or(retries::findFault).orElse("The table is paused, and files are waiting.");
        blocked.forEach(
                scan -> scan.result().completeExceptionally(new FreshetException(ErrorCode.CANNOT_UPDATE, reason)));
    }

    private Instant computeRetryTime(int earlierFailureCount) {
        return clock.instant().plus(BACKOFF.getDelay(earlierFailureCount + 1));
    }

    private boolean isLoaded(Scan scan) {
        return queue.streamPathsUpTo(scan.sequence()).findAny().isEmpty();
    }

    private Optional<String> findFault() {
        return listingFault.or(() -> loadingFault).or(retries::findFault).or(() -> missingDirectoryFault);
    }

    private boolean needsFullListing() {
        return discovery.isFullListingDue(clock.instant())
                || listingFault.isPresent()
                || listedVersion < lastReloadVersion;
    }

    private boolean canLoad() {
        return listedVersion >= 0 && listingFault.isEmpty() && !table.paused() && !isClosed;
    }
}
