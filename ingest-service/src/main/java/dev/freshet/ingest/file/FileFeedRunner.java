package dev.freshet.ingest.file;

import dev.freshet.ingest.feed.CommitOutcomes;
import dev.freshet.ingest.feed.FeedRunner;
import dev.freshet.ingest.feed.IngestContext;
import dev.freshet.ingest.file.FeedStateMachine.Activity;
import dev.freshet.ingest.file.load.BatchLoader;
import dev.freshet.ingest.file.load.FileObservation;
import dev.freshet.landing.FeedSource;
import dev.freshet.landing.LandedFile;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.FileRecordIndex;
import dev.freshet.model.directory.FileRecords;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.feed.PreparedLoad;
import dev.freshet.model.time.Times;
import dev.freshet.store.log.TableLog;
import dev.freshet.store.object.FileErrors;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Passes events to a feed's {@link FeedStateMachine} on the event loop, and runs its activities on worker threads. */
final class FileFeedRunner implements FeedRunner {
    private static final System.Logger LOG = System.getLogger(FileFeedRunner.class.getName());

    /** From this many unchanged files in a batch, their new signatures are committed, so that a restart does not reread them. */
    private static final int MIN_COMMITTED_SIGNATURE_COUNT = 50;

    /** During a backlog, records are archived in large segments, which need no merging and rarely invalidate other replicas' loads. */
    private static final int MAX_RECENT_RECORD_COUNT_IN_BACKLOG = 30_000;

    /** Only an event loop that was shut down takes this long to respond. */
    private static final Duration EVENT_LOOP_TIMEOUT = Duration.ofMinutes(1);

    private final Table table;
    private final FilePattern pattern;
    private final DoubleSupplier priority;
    private final IngestContext context;
    private final TableLog log;
    private final FileFeedThreads threads;
    private final FileFeeds feeds;
    private final FeedScanner scanner;
    private final BatchLoader loader;
    private final FeedStatusWriter statusWriter;
    private volatile int pendingFileCount;
    private volatile String lastLoggedFault = "";

    // Only the event loop uses the following fields.
    private final FeedStateMachine machine;
    private final Set<Activity> runningActivities = EnumSet.noneOf(Activity.class);
    private @Nullable ScheduledFuture<?> timer;
    private Instant timerDueAt = Times.END;

    FileFeedRunner(
            Table table,
            DoubleSupplier priority,
            IngestContext context,
            FeedSource source,
            FileFeedThreads threads,
            FileFeeds feeds) {
        Feed feed = table.findFeed().orElseThrow();
        this.table = table;
        this.pattern = FilePattern.parse(feed.files());
        this.priority = priority;
        this.context = context;
        this.log = context.warehouse().getLog(table);
        this.threads = threads;
        this.feeds = feeds;
        this.scanner = new FeedScanner(table, pattern, context, source, feeds::isFeedFile);
        this.loader = new BatchLoader(context, source, threads.getFetchPool());
        this.statusWriter = new FeedStatusWriter(table, context);
        this.machine = new FeedStateMachine(
                table,
                pattern,
                source.landing().getDirectory().isPresent() ? feed.settle() : Duration.ZERO,
                context.clock());
    }

    @Override
    public Table getTable() {
        return table;
    }

    @Override
    public void start() {
        postEvent(() -> {});
    }

    @Override
    public CompletableFuture<Long> scan() {
        CompletableFuture<Long> result = new CompletableFuture<>();
        postEvent(() -> machine.onScanRequested(result));
        return result;
    }

    @Override
    public void onCommit(Directory directory) {
        postEvent(() -> machine.onCommit(directory));
    }

    @Override
    public void close() {
        feeds.removeRunner(this);
        postEvent(machine::close);
    }

    FilePattern getPattern() {
        return pattern;
    }

    int getPendingFileCount() {
        return pendingFileCount;
    }

    void onFileChanged(String path, Optional<String> uploadedSignature) {
        if (pattern.matches(path)) {
            postEvent(() -> machine.onFileChanged(path, uploadedSignature));
        }
    }

    void onDirectoryChanged(String directory) {
        postEvent(() -> machine.onDirectoryChanged(directory));
    }

    /** It may read the log up to {@code version}, so that the probe that follows finds the offered files loaded. */
    void onOfferEnded(String shardKey, long version) {
        log.getAtLeast(version);
        postEvent(() -> machine.onOfferEnded(shardKey));
    }

    private void postEvent(Runnable event) {
        threads.getEventLoop().execute(() -> {
            event.run();
            startDueActivities();
        });
    }

    /** Runs {@code request} on the event loop, and waits for its result. For worker threads. */
    private <T> T callMachine(Supplier<T> request) {
        return CompletableFuture.supplyAsync(request, this::postEvent)
                .orTimeout(EVENT_LOOP_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private void startDueActivities() {
        Instant now = context.clock().instant();
        Instant nextDueAt = Times.END;
        for (Activity activity : Activity.values()) {
            Instant dueAt = runningActivities.contains(activity) ? Times.END : machine.getDueTime(activity);
            if (dueAt.isAfter(now)) {
                nextDueAt = Times.min(nextDueAt, dueAt);
            } else {
                runningActivities.add(activity);
                threads.submitActivity(activity, () -> runActivity(activity), priority.getAsDouble());
            }
        }
        pendingFileCount = machine.getPendingFileCount();
        if (!nextDueAt.equals(timerDueAt)) {
            resetTimer(nextDueAt, now);
        }
    }

    private void resetTimer(Instant dueAt, Instant now) {
        if (timer != null) {
            timer.cancel(false);
        }
        timerDueAt = dueAt;
        timer = dueAt.equals(Times.END)
                ? null
                : threads.getEventLoop()
                        .schedule(this::onTimer, Duration.between(now, dueAt).toMillis() + 1, TimeUnit.MILLISECONDS);
    }

    private void onTimer() {
        timerDueAt = Times.END;
        startDueActivities();
    }

    private void runActivity(Activity activity) {
        Runnable resultEvent;
        try {
            resultEvent = switch (activity) {
                case PROBE -> probePaths();
                case LIST -> listFiles();
                case LOAD -> loadFiles();
                case REPORT -> reportFiles();
            };
        } catch (RuntimeException | OutOfMemoryError e) {
            String fault = describeFailure(e);
            resultEvent = switch (activity) {
                case PROBE -> machine::onProbeFailed;
                case LIST -> () -> machine.onListingFailed(fault);
                case LOAD -> () -> machine.onLoadFailed(fault);
                case REPORT -> machine::onReportFailed;
            };
        }
        Runnable event = resultEvent;
        postEvent(() -> {
            runningActivities.remove(activity);
            event.run();
        });
    }

    private Runnable probePaths() {
        FeedScanner.ProbeResult result = scanner.probePaths(callMachine(machine::beginProbe));
        return () -> machine.onProbed(result);
    }

    private Runnable listFiles() {
        boolean hasAllNotifications = callMachine(machine::beginListing) && scanner.awaitNotifications();
        FeedScanner.ListingResult result =
                scanner.listFiles(callMachine(() -> machine.takeListingRequest(hasAllNotifications)));
        Duration minPause = feeds.getMinListingPause(result.isWatched());
        return () -> machine.onListed(result, minPause);
    }

    private Runnable loadFiles() {
        if (log.getCached().getWorkingContents().revision() > table.revision()) {
            // Reading the catalog makes the supervisor replace this runner.
            context.warehouse().getCatalogLog().fetchLatest();
            return machine::close;
        }
        if (log.getCached().getWorkingContents().revision() < table.revision()) {
            CommitOutcomes.requireKnown(log.commit(head -> PreparedLoad.proposeRevision(table, head)));
        }
        List<FileObservation> batch = callMachine(machine::beginLoad);
        if (!batch.isEmpty()) {
            loadBatch(batch);
        }
        statusWriter.commitProgress(callMachine(machine::beginProgressCommit), () -> callMachine(machine::getProgress));
        archiveRecordsIfDue();
        Directory head = log.getCached();
        return () -> machine.onLoadEnded(head);
    }

    /** A view's records are read with its rows, and records that await reloading decide when a lowered floor is complete. */
    private void archiveRecordsIfDue() {
        Directory head = log.getCached();
        FileRecordIndex records = head.getFileState().recentRecords();
        if (records.size() >= feeds.getMaxRecentRecordCount()
                && records.stream().noneMatch(FileRecord::view)
                && table.findFeed().orElseThrow().load()
                && !callMachine(() -> machine.isReloading(head)
                        || ((machine.hasOpenOffers()
                                        || machine.getPendingFileCount() >= feeds.getMaxRecentRecordCount())
                                && records.size() < MAX_RECENT_RECORD_COUNT_IN_BACKLOG))) {
            context.fileRecords().archiveRecords(log);
        }
    }

    private void loadBatch(List<FileObservation> batch) {
        try {
            offerBacklog();
            BatchLoader.Result result =
                    loader.loadBatch(table, pattern, batch, () -> callMachine(machine::summarizePendingFiles));
            if (result instanceof BatchLoader.Result.Done done) {
                feeds.onFilesCommitted(table, done.committed());
                recordUnchangedFiles(done.unchanged().stream()
                        .filter(file -> !file.signature().equals(file.record().signature()))
                        .toList());
            } else if (result instanceof BatchLoader.Result.Conflict) {
                log.fetchLatest();
            }
            postEvent(() -> machine.onBatchEnded(result));
        } catch (RuntimeException | OutOfMemoryError e) {
            String fault = describeFailure(e);
            postEvent(() -> machine.onBatchFailed(fault));
        }
    }

    private void offerBacklog() {
        List<String> shardKeys = feeds.getBacklogExchange().listRemoteKeys(table);
        Map<String, List<String>> offers =
                shardKeys.isEmpty() ? Map.of() : callMachine(() -> machine.createOffers(shardKeys));
        if (!offers.isEmpty()) {
            feeds.getBacklogExchange().sendOffers(table, offers);
        }
    }

    private void recordUnchangedFiles(List<BatchLoader.UnchangedFile> files) {
        if (files.size() < MIN_COMMITTED_SIGNATURE_COUNT) {
            files.forEach(scanner::recordUnchanged);
            return;
        }
        log.commit(head -> {
            FileRecords records = context.fileRecords().openRecords(head);
            List<FileRecord> updated = files.stream()
                    .filter(file -> records.findById(file.record().id()).equals(Optional.of(file.record())))
                    .map(BatchLoader.UnchangedFile::toUpdatedRecord)
                    .toList();
            return Optional.of(new CommitProposal(
                    Commit.Kind.EDGE, head.getFileState().buildChanges(updated, records), Optional.empty()));
        });
    }

    private Runnable reportFiles() {
        Optional<List<LandedFile>> files = callMachine(machine::beginReport);
        files.ifPresent(statusWriter::writeReport);
        long version = log.getCached().version();
        return () -> machine.onReported(files.map(List::size).orElse(0), version);
    }

    /** Returns the message for users, and logs it unless it repeats the previous one. */
    private String describeFailure(Throwable failure) {
        boolean isDiskFull = FileErrors.isDiskFull(failure);
        boolean isExpected =
                isDiskFull || (failure instanceof FreshetException error && error.code() != ErrorCode.INTERNAL);
        String fault = isDiskFull
                ? "No space left on device, in the data directory or the store. Loading resumes when there is space."
                : isExpected
                        ? String.valueOf(failure.getMessage())
                        : "Loading fails with " + failure.getClass().getName() + "; the server's log has the details.";
        if (!fault.equals(lastLoggedFault)) {
            lastLoggedFault = fault;
            LOG.log(System.Logger.Level.WARNING, table.name() + ": " + fault, isExpected ? null : failure);
        }
        return fault;
    }
}
