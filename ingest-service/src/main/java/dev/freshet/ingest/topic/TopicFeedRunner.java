package dev.freshet.ingest.topic;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.freshet.ingest.feed.CommitOutcomes;
import dev.freshet.ingest.feed.FeedRunner;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.TopicSource;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.TopicOffsets;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.feed.PreparedLoad;
import dev.freshet.model.time.Times;
import dev.freshet.model.topic.PartitionOffsets;
import dev.freshet.model.topic.TopicMetadata;
import dev.freshet.model.topic.TopicReconciler;
import dev.freshet.model.topic.TopicWatermarks;
import dev.freshet.runtime.ExponentialBackoff;
import dev.freshet.runtime.Threads;
import dev.freshet.service.kafka.KafkaCluster;
import dev.freshet.store.log.CommitOutcome;
import dev.freshet.store.log.TableLog;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Loads this replica's partitions of one table's topic. One thread owns its state, and repeats three steps: compare the
 * stored offsets with the broker's metadata, if that is due; read a batch; commit it.
 */
final class TopicFeedRunner implements FeedRunner {
    private static final System.Logger LOG = System.getLogger(TopicFeedRunner.class.getName());
    private static final ExponentialBackoff BACKOFF =
            new ExponentialBackoff(Duration.ofMillis(200), Duration.ofSeconds(10));
    private static final Duration METADATA_INTERVAL = Duration.ofSeconds(10);
    private static final Duration IDLE_POLL_TIMEOUT = Duration.ofSeconds(1);
    private static final Duration DRAIN_POLL_TIMEOUT = Duration.ofMillis(20);

    /** A batch stops reading a backlog after this long, even if it is not full. */
    private static final Duration MAX_DRAIN_TIME = Duration.ofSeconds(1);

    /** A scan that completes once the table has loaded {@code metadata}'s end offsets. */
    private record PendingScan(TopicMetadata metadata, CompletableFuture<Long> result) {}

    private final TopicFeeds.Environment environment;
    private final Table table;
    private final Feed feed;
    private final TopicSource source;
    private final TableLog log;
    private final InstantSource clock;
    private final Thread thread;
    private final Semaphore signal = new Semaphore(0);
    private final Queue<CompletableFuture<Long>> scanRequests = new ConcurrentLinkedQueue<>();
    private final Queue<PendingScan> pendingScans = new ConcurrentLinkedQueue<>();
    private volatile @Nullable TopicConsumer consumer;
    private volatile boolean isClosed;

    // Confined to the thread.
    private @Nullable TopicRecordDecoder decoder;
    private Instant nextReconcileAt = Times.BEGINNING;
    private Instant lastCommitAt = Times.BEGINNING;
    private List<Integer> ownedPartitions = List.of();
    private long maxBatchBytes;
    private int failureCount;

    /** Another replica's fault may concern only its own partitions, so a runner clears only its own or an inherited one. */
    private boolean mayClearFault = true;

    TopicFeedRunner(TopicFeeds.Environment environment, Table table) {
        this.environment = environment;
        this.table = table;
        this.feed = table.findFeed().orElseThrow();
        this.source = feed.topic().orElseThrow();
        this.log = environment.context().warehouse().getLog(table);
        this.clock = environment.context().clock();
        this.maxBatchBytes = environment.options().maxBatchBytes();
        this.thread = Threads.newSupervisedThread("topic-" + table.name(), this::runLoop);
    }

    @Override
    public Table getTable() {
        return table;
    }

    @Override
    public void start() {
        thread.start();
    }

    @Override
    public CompletableFuture<Long> scan() {
        CompletableFuture<Long> result = new CompletableFuture<>();
        scanRequests.add(result);
        if (isClosed) {
            result.cancel(false);
        }
        wakeUp();
        return result;
    }

    @Override
    public void onCommit(Directory directory) {
        directory
                .findTopicOffsets()
                .ifPresent(offsets -> pendingScans.removeIf(scan -> hasLoaded(offsets, scan.metadata())
                        && (scan.result().complete(directory.version())
                                || scan.result().isDone())));
    }

    @Override
    public void close() {
        isClosed = true;
        wakeUp();
        endScans(scan -> scan.cancel(false));
    }

    void awaitTermination(Duration timeout) {
        Uninterruptibles.joinUninterruptibly(thread, timeout);
    }

    boolean isTerminated() {
        return isClosed && !thread.isAlive();
    }

    private void wakeUp() {
        signal.release();
        TopicConsumer current = consumer;
        if (current != null) {
            current.wakeUp();
        }
    }

    private void runLoop() {
        while (!isClosed) {
            try {
                signal.drainPermits();
                runStep();
            } catch (RuntimeException e) {
                closeConsumer();
                nextReconcileAt = Times.BEGINNING;
                recordFailure(e);
                awaitSignal(BACKOFF.getDelay(failureCount));
            }
        }
        closeConsumer();
        endScans(scan -> scan.cancel(false));
    }

    private void runStep() {
        KafkaCluster cluster = environment.clusters().getCluster(source.topic());
        TopicClient client = new TopicClient(cluster, source);
        if ((!scanRequests.isEmpty() || !clock.instant().isBefore(nextReconcileAt)) && !reconcileOffsets(client)) {
            return;
        }
        Directory base = log.getCached();
        if (base.getWorkingContents().revision() > table.revision()) {
            // The supervisor is about to replace this runner.
            awaitSignal(IDLE_POLL_TIMEOUT);
            return;
        }
        TopicOffsets offsets = base.findTopicOffsets().orElseThrow();
        List<PartitionOffsets> partitions =
                offsets.partitions().stream().filter(this::isOwned).toList();
        List<Integer> partitionNumbers =
                partitions.stream().map(PartitionOffsets::partition).toList();
        mayClearFault |= !partitionNumbers.equals(ownedPartitions);
        ownedPartitions = partitionNumbers;
        if (table.paused() || partitions.isEmpty()) {
            closeConsumer();
            recordSuccess();
            awaitSignal(IDLE_POLL_TIMEOUT);
        } else if (!loadNextBatch(cluster, client, base, partitions)
                && partitions.stream().allMatch(partition -> partition.getLag() == 0)) {
            recordSuccess();
        }
        if (!pendingScans.isEmpty()) {
            onCommit(log.fetchLatest());
        }
    }

    /** Returns false if a concurrent commit invalidated the comparison, which must then be repeated. */
    private boolean reconcileOffsets(TopicClient client) {
        // Later requests need later end offsets.
        int scanCount = scanRequests.size();
        if (log.getCached().getWorkingContents().revision() < table.revision()) {
            CommitOutcomes.requireKnown(log.commit(head -> PreparedLoad.proposeRevision(table, head)));
        }
        Directory base = log.getCached();
        Optional<TopicMetadata> metadata = client.fetchMetadata(base);
        TopicReconciler.Reconciliation reconciliation = client.reconcile(table, base, metadata);
        if (reconciliation.loss().isPresent()) {
            if (!log.fetchLatest().ingestState().equals(base.ingestState())) {
                return false;
            }
            throw new FreshetException(
                    ErrorCode.CANNOT_UPDATE,
                    reconciliation.loss().get() + " Run `freshet skip " + table.getOwnerName()
                            + "` to continue without them.");
        }
        List<Change> changes = new ArrayList<>(reconciliation.changes());
        if (metadata.isPresent()) {
            changes.addAll(recordLag(base.preview(changes), metadata.get(), scanCount > 0));
            changes.addAll(TopicWatermarks.computeChanges(
                    table,
                    base.preview(changes),
                    metadata.get().endOffsets(),
                    environment.options().idleTimeout(),
                    clock.instant()));
        }
        if (!changes.isEmpty() && base.getWorkingContents().revision() == table.revision()) {
            CommitProposal proposal = new CommitProposal(Commit.Kind.EDGE, changes, Optional.empty());
            if (CommitOutcomes.requireKnown(log.commit(
                            head -> head.version() == base.version() ? Optional.of(proposal) : Optional.empty()))
                    instanceof CommitOutcome.Conflict) {
                return false;
            }
            if (reconciliation.changes().stream().anyMatch(Change.OpenTopic.class::isInstance)) {
                closeConsumer();
            }
        }
        nextReconcileAt = clock.instant().plus(METADATA_INTERVAL);
        for (int index = 0; index < scanCount; index++) {
            Optional.ofNullable(scanRequests.poll()).ifPresent(scan -> startScan(scan, metadata));
        }
        return true;
    }

    /** A load records the lag of the partitions that it reads. This records it while no load does. */
    private List<Change> recordLag(Directory directory, TopicMetadata metadata, boolean isScan) {
        if (!table.paused() && failureCount == 0) {
            return List.of();
        }
        List<PartitionOffsets> changed = directory.findTopicOffsets().orElseThrow().partitions().stream()
                .filter(partition -> (isScan || isOwned(partition))
                        && metadata.getEndOffset(partition.partition()) > partition.endOffset())
                .map(partition -> partition.withProgress(
                        partition.nextOffset(), metadata.getEndOffset(partition.partition()), partition.lastRecord()))
                .toList();
        return changed.isEmpty() ? List.of() : List.of(new Change.RecordOffsets(changed));
    }

    private void startScan(CompletableFuture<Long> scan, Optional<TopicMetadata> metadata) {
        Directory directory = log.getCached();
        if (metadata.isEmpty() || hasLoaded(directory.findTopicOffsets().orElseThrow(), metadata.get())) {
            // Pending first, so that the scan fails if the fault cannot be cleared.
            metadata.ifPresent(known -> pendingScans.add(new PendingScan(known, scan)));
            recordSuccess();
            scan.complete(log.getCached().version());
        } else if (table.paused()) {
            scan.completeExceptionally(new FreshetException(ErrorCode.CANNOT_UPDATE, "It is paused."));
        } else {
            pendingScans.add(new PendingScan(metadata.get(), scan));
        }
    }

    private boolean hasLoaded(TopicOffsets offsets, TopicMetadata metadata) {
        return offsets.identity().id().equals(Optional.of(metadata.id()))
                && metadata.endOffsets().entrySet().stream()
                        .allMatch(end -> offsets.findPartition(end.getKey())
                                .filter(partition -> partition.revision() >= table.revision()
                                        && partition.nextOffset() >= end.getValue())
                                .isPresent());
    }

    /** Returns whether there was anything to load. */
    private boolean loadNextBatch(
            KafkaCluster cluster, TopicClient client, Directory base, List<PartitionOffsets> partitions) {
        if (decoder == null) {
            decoder = new TopicRecordDecoder(feed, cluster);
        }
        TopicConsumer current = consumer;
        if (current == null) {
            current = new TopicConsumer(cluster, source.topic().name());
            consumer = current;
        }
        current.seekTo(partitions);
        TopicBatch batch = new TopicBatch(base, decoder, clock.instant());
        current.pollInto(batch, scanRequests.isEmpty() ? IDLE_POLL_TIMEOUT : Duration.ZERO);
        if (batch.isEmpty()) {
            return false;
        }
        Instant arrivedAt = clock.instant();
        Instant settledAt = lastCommitAt.plus(feed.settle());
        while (clock.instant().isBefore(settledAt)
                && scanRequests.isEmpty()
                && pendingScans.isEmpty()
                && !current.hasLag()
                && hasCapacity(batch)) {
            current.pollInto(batch, DRAIN_POLL_TIMEOUT);
        }
        environment.loadPermits().acquireUninterruptibly();
        try {
            Instant drainDeadline = clock.instant().plus(MAX_DRAIN_TIME);
            while (current.hasLag() && hasCapacity(batch) && clock.instant().isBefore(drainDeadline)) {
                current.pollInto(batch, DRAIN_POLL_TIMEOUT);
            }
            commitBatch(client, batch, current.getEndOffsets(), arrivedAt);
        } finally {
            environment.loadPermits().release();
        }
        return true;
    }

    private boolean hasCapacity(TopicBatch batch) {
        return batch.getByteCount() < maxBatchBytes && !isClosed;
    }

    private void commitBatch(
            TopicClient client, TopicBatch batch, Map<Integer, Long> ownEndOffsets, Instant arrivedAt) {
        Optional<TopicDescription> description = client.describeIfSame(
                batch.getBase().findTopicOffsets().orElseThrow().identity());
        if (description.isEmpty()) {
            closeConsumer();
            nextReconcileAt = Times.BEGINNING;
            return;
        }
        // The safe edge must not pass unread records of any partition, including those that other replicas read.
        Map<Integer, Long> allEndOffsets =
                feed.lateness().isPresent() || !batch.getKeyChanges().isEmpty()
                        ? client.fetchEndOffsets(description.get())
                        : ownEndOffsets;
        boolean isCommitted = environment
                .loader()
                .loadBatch(
                        table,
                        batch,
                        allEndOffsets,
                        arrivedAt,
                        directory -> TopicWatermarks.computeChanges(
                                table,
                                directory,
                                allEndOffsets,
                                environment.options().idleTimeout(),
                                clock.instant()));
        if (isCommitted) {
            lastCommitAt = clock.instant();
            maxBatchBytes = Math.min(environment.options().maxBatchBytes(), maxBatchBytes + maxBatchBytes / 16 + 1);
            environment
                    .meters()
                    .counter("freshet.ingest.records", "table", table.name())
                    .increment((double) batch.getRecordCount());
            recordSuccess();
        }
    }

    private boolean isOwned(PartitionOffsets partition) {
        return environment.ownsKey().test(table.id() + "/" + partition.partition());
    }

    private void recordSuccess() {
        if (mayClearFault && log.getCached().marks().feedError().isPresent()) {
            commitFault(Optional.empty());
        }
        mayClearFault = false;
        failureCount = 0;
    }

    /** A first transient failure is only retried. Any other becomes the table's fault, and fails the waiting scans. */
    private void recordFailure(RuntimeException failure) {
        failureCount++;
        ErrorCode.Category category = failure instanceof FreshetException known
                ? known.code().category()
                : failure instanceof KafkaException ? ErrorCode.Category.TRANSIENT : ErrorCode.Category.INTERNAL;
        if (category == ErrorCode.Category.RESOURCE && maxBatchBytes > 1) {
            maxBatchBytes /= 4;
        }
        if (isClosed || (failureCount == 1 && category.isRetryable())) {
            return;
        }
        String cause = failure instanceof KafkaException kafka
                ? KafkaCluster.describeFailure(source.topic(), kafka)
                : failure instanceof FreshetException
                        ? String.valueOf(failure.getMessage())
                        : ErrorCode.INTERNAL.description();
        mayClearFault = true;
        try {
            if (!log.getCached().marks().feedError().equals(Optional.of(cause))) {
                LOG.log(
                        System.Logger.Level.WARNING,
                        "Cannot load table '" + table.name() + "': " + cause,
                        category == ErrorCode.Category.INTERNAL ? failure : null);
                commitFault(Optional.of(cause));
            }
        } catch (FreshetException e) {
            LOG.log(System.Logger.Level.DEBUG, "Cannot record the fault of table '" + table.name() + "'.", e);
        }
        endScans(scan -> scan.completeExceptionally(new FreshetException(ErrorCode.CANNOT_UPDATE, cause)));
    }

    private void commitFault(Optional<String> cause) {
        CommitOutcomes.requireKnown(log.commit(head -> head.marks().feedError().equals(cause)
                ? Optional.empty()
                : Optional.of(CommitProposal.of(Commit.Kind.EDGE, new Change.SetFeedError(cause)))));
    }

    private void endScans(Consumer<CompletableFuture<Long>> end) {
        for (CompletableFuture<Long> scan = scanRequests.poll(); scan != null; scan = scanRequests.poll()) {
            end.accept(scan);
        }
        for (PendingScan scan = pendingScans.poll(); scan != null; scan = pendingScans.poll()) {
            end.accept(scan.result());
        }
    }

    private void awaitSignal(Duration timeout) {
        var unused = Uninterruptibles.tryAcquireUninterruptibly(signal, timeout);
    }

    private void closeConsumer() {
        TopicConsumer current = consumer;
        consumer = null;
        if (current != null) {
            current.close();
        }
    }
}
