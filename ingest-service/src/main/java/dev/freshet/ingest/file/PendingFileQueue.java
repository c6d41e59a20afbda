package dev.freshet.ingest.file;

import com.google.common.collect.Collections2;
import dev.freshet.ingest.file.load.FileObservation;
import dev.freshet.landing.LandedFile;
import dev.freshet.model.feed.PendingInput;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The files of one feed that wait to be loaded, and the batch in progress. It selects the next batch, and limits the safe
 * edge meanwhile. No I/O; not thread-safe.
 */
final class PendingFileQueue {
    /** The size of a batch's files as landed. About one second of work, so that propagation overlaps a backfill. */
    static final long MAX_BATCH_BYTES = 64L << 20;

    /** A queue that has been non-empty for this long, while its files load promptly, is a steady stream and not a backlog. */
    private static final Duration STEADY_STATE_DELAY = Duration.ofMinutes(1);

    /**
     * One pending path.
     *
     * @param sequence increases with {@code queuedAt}
     * @param maxSafeEdge the value that the safe edge could have had at {@code queuedAt}
     */
    private record Entry(
            long sequence, FileObservation observation, Instant queuedAt, Instant readyAt, Instant maxSafeEdge) {
        Entry update(FileObservation newObservation, Instant newReadyAt) {
            return new Entry(sequence, newObservation, queuedAt, newReadyAt, maxSafeEdge);
        }

        String getPath() {
            return observation.path();
        }

        boolean isReady(Instant now) {
            return !readyAt.isAfter(now);
        }
    }

    private final Duration settle;
    private final int maxBatchFileCount;
    private final Predicate<String> isGrowingLog;
    private final NavigableMap<Long, Entry> entriesBySequence = new TreeMap<>();
    private final Map<String, Entry> entriesByPath = new HashMap<>();
    private final Map<String, Entry> loadingEntries = new HashMap<>();

    private long lastSequence;

    /** Entries after this sequence number arrived since the last batch of the backlog. */
    private long lastBacklogSequence;

    private boolean hasBacklog;
    private boolean wasLastBatchLive;
    private int batchFileCount;
    private Instant nonEmptySince = Times.BEGINNING;
    private Instant reachableSafeEdge = Times.BEGINNING;
    private Optional<Instant> punctuation = Optional.empty();

    /** A file is ready once it has not changed for {@code settle}. A growing log waits at most twice that. */
    PendingFileQueue(Duration settle, int maxBatchFileCount, Predicate<String> isGrowingLog) {
        this.settle = settle;
        this.maxBatchFileCount = maxBatchFileCount;
        this.batchFileCount = maxBatchFileCount;
        this.isGrowingLog = isGrowingLog;
    }

    /** Queues a file that may still be written. A path that is already queued keeps its position. */
    void add(FileObservation observation, Instant now) {
        Entry queued = entriesByPath.get(observation.path());
        if (queued != null && queued.observation().equals(observation)) {
            return;
        }
        Instant readyAt = Times.min(
                        now, observation.file().map(LandedFile::changedAt).orElse(now))
                .plus(settle);
        if (queued != null && isGrowingLog.test(observation.path())) {
            readyAt = Times.min(readyAt, queued.queuedAt().plus(settle.multipliedBy(2)));
        }
        enqueue(observation, readyAt, now);
    }

    /** Queues a file that is known to be complete, and so need not settle. */
    void addComplete(FileObservation observation, Instant now) {
        enqueue(observation, now, now);
    }

    void remove(String path) {
        Entry entry = entriesByPath.remove(path);
        if (entry != null) {
            entriesBySequence.remove(entry.sequence());
        }
    }

    /** The observation under which {@code path} is queued, apart from the batch in progress. */
    Optional<FileObservation> findQueued(String path) {
        return Optional.ofNullable(entriesByPath.get(path)).map(Entry::observation);
    }

    boolean contains(String path) {
        return entriesByPath.containsKey(path) || loadingEntries.containsKey(path);
    }

    Set<String> getLoadingPaths() {
        return Set.copyOf(loadingEntries.keySet());
    }

    /**
     * Starts a batch, sorted by path. During a backlog, every second batch holds the files that arrived since the previous
     * one, if they fit, so that a backfill does not delay live data.
     */
    List<FileObservation> takeBatch(Instant now) {
        List<Entry> batch = new ArrayList<>();
        boolean isLive = hasBacklog
                && !wasLastBatchLive
                && fillBatch(
                        batch,
                        entriesBySequence.tailMap(lastBacklogSequence, false).values(),
                        now)
                && !batch.isEmpty();
        if (!isLive) {
            batch.clear();
            hasBacklog = !fillBatch(batch, entriesBySequence.values(), now);
        }
        if (!wasLastBatchLive) {
            lastBacklogSequence = findLastReadySequence(now);
        }
        wasLastBatchLive = isLive;
        for (Entry entry : batch) {
            remove(entry.getPath());
            loadingEntries.put(entry.getPath(), entry);
        }
        return batch.stream()
                .map(Entry::observation)
                .sorted(Comparator.comparing(FileObservation::path))
                .toList();
    }

    /** Ends the batch. {@code postponedPaths} return to their former positions. */
    void completeBatch(Set<String> postponedPaths) {
        loadingEntries.keySet().retainAll(postponedPaths);
        requeueBatch();
        batchFileCount = Math.min(maxBatchFileCount, batchFileCount * 2);
    }

    /** Returns each file of the batch to its former position. */
    void requeueBatch() {
        for (Entry entry : loadingEntries.values()) {
            Entry newer = entriesByPath.get(entry.getPath());
            putEntry(newer == null ? entry : entry.update(newer.observation(), newer.readyAt()));
        }
        loadingEntries.clear();
    }

    /** As {@link #requeueBatch}, and limits the next batch to half as many files. */
    void requeueOversizedBatch() {
        batchFileCount = Math.max(1, loadingEntries.size() / 2);
        requeueBatch();
    }

    /**
     * Selects a batch from the end of the backlog, without {@code excludedPaths}, for another replica. The files stay queued. It
     * leaves out the batch that {@link #takeBatch} would take next.
     */
    List<String> selectBacklogTail(int maxFileCount, Set<String> excludedPaths, Instant now) {
        List<Entry> nextBatch = new ArrayList<>();
        if (!hasBacklog || fillBatch(nextBatch, entriesBySequence.values(), now)) {
            return List.of();
        }
        long firstSequence = nextBatch.get(nextBatch.size() - 1).sequence();
        Collection<Entry> candidates = entriesBySequence
                .subMap(firstSequence, false, Math.max(firstSequence, lastBacklogSequence), true)
                .descendingMap()
                .values();
        List<Entry> batch = new ArrayList<>();
        fillBatch(
                batch,
                Collections2.filter(
                        candidates,
                        entry -> entry.observation().file().isPresent() && !excludedPaths.contains(entry.getPath())),
                now);
        return batch.stream().limit(maxFileCount).map(Entry::getPath).sorted().toList();
    }

    /** Keeps {@code path} out of batches until {@code time} at least. */
    void deferUntil(String path, Instant time) {
        Entry entry = entriesByPath.get(path);
        if (entry != null) {
            putEntry(entry.update(entry.observation(), Times.max(time, entry.readyAt())));
        }
    }

    /** Ends the delay that {@link #deferUntil} set. */
    void makeReady(String path, Instant now) {
        Entry entry = entriesByPath.get(path);
        if (entry != null) {
            putEntry(entry.update(entry.observation(), now));
        }
    }

    /** Accepts a punctuation. Every file that landed before it was committed must have been queued. */
    void setPunctuation(Optional<Instant> time) {
        punctuation = time;
        time.ifPresent(this::raiseReachableSafeEdge);
    }

    /** Files that are queued from now on allow the safe edge to reach {@code time}. */
    void raiseReachableSafeEdge(Instant time) {
        reachableSafeEdge = Times.max(reachableSafeEdge, time);
    }

    /**
     * The limits that the files outside the current batch impose. Their rows are unknown, so the safe edge stays at the
     * value that it could have had when the first of them arrived. It thus advances even if the queue is never empty.
     */
    PendingInput summarize(Instant now) {
        if (entriesBySequence.isEmpty()) {
            return new PendingInput(Times.END, punctuation, false, now);
        }
        Entry first = entriesBySequence.firstEntry().getValue();
        boolean isSteady = now.isAfter(nonEmptySince.plus(STEADY_STATE_DELAY).plus(settle.multipliedBy(2)))
                && now.isBefore(first.queuedAt().plus(STEADY_STATE_DELAY).plus(settle));
        return new PendingInput(first.maxSafeEdge(), punctuation, hasBacklog || !isSteady, now);
    }

    /** When the next file is ready: a time not after {@code now} if one is, or {@link Times#END} if none is queued. */
    Instant getNextReadyTime(Instant now) {
        Instant next = Times.END;
        for (Entry entry : entriesBySequence.values()) {
            next = Times.min(next, entry.readyAt());
            if (entry.isReady(now)) {
                break;
            }
        }
        return next;
    }

    /** The sequence number of the last path that was queued. */
    long getLastSequence() {
        return lastSequence;
    }

    /** The paths that were queued up to {@code sequence} and are not loaded yet. Valid between batches. */
    Stream<String> streamPathsUpTo(long sequence) {
        return entriesBySequence.headMap(sequence, true).values().stream().map(Entry::getPath);
    }

    int size() {
        return entriesBySequence.size() + loadingEntries.size();
    }

    /** The files, loading or queued, that were queued at or before {@code time}. */
    Stream<LandedFile> streamFilesQueuedBy(Instant time) {
        return Stream.concat(loadingEntries.values().stream(), entriesBySequence.values().stream())
                .filter(entry -> !entry.queuedAt().isAfter(time))
                .map(entry -> entry.observation().file())
                .filter(Optional::isPresent)
                .map(Optional::get);
    }

    private void enqueue(FileObservation observation, Instant readyAt, Instant now) {
        Entry queued = entriesByPath.get(observation.path());
        Entry loading = loadingEntries.get(observation.path());
        if (queued != null) {
            putEntry(queued.update(observation, readyAt));
        } else if (loading == null || !loading.observation().equals(observation)) {
            nonEmptySince = size() == 0 ? now : nonEmptySince;
            putEntry(new Entry(++lastSequence, observation, now, readyAt, reachableSafeEdge));
        }
    }

    private void putEntry(Entry entry) {
        remove(entry.getPath());
        entriesByPath.put(entry.getPath(), entry);
        entriesBySequence.put(entry.sequence(), entry);
    }

    /** Adds the ready {@code candidates} to the empty {@code batch}, and returns whether all of them fit. */
    private boolean fillBatch(List<Entry> batch, Collection<Entry> candidates, Instant now) {
        long byteCount = 0;
        for (Entry entry : candidates) {
            if (entry.isReady(now)) {
                byteCount += entry.observation().file().map(LandedFile::bytes).orElse(0L);
                if (!batch.isEmpty() && (batch.size() == batchFileCount || byteCount > MAX_BATCH_BYTES)) {
                    return false;
                }
                batch.add(entry);
            }
        }
        return true;
    }

    /** Files that still settle behind the last ready one count as live when they become ready. */
    private long findLastReadySequence(Instant now) {
        return entriesBySequence.descendingMap().values().stream()
                .filter(entry -> entry.isReady(now))
                .map(Entry::sequence)
                .findFirst()
                .orElse(lastSequence);
    }
}
