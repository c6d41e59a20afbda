package dev.freshet.store.log;

import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.propagation.SourceDeltas;
import dev.freshet.model.time.Times;
import dev.freshet.store.format.ConditionalLog;
import dev.freshet.store.object.ObjectStore;
import dev.freshet.store.object.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/**
 * A table's partition directory in the store: a numbered log of commits, with checkpoints. Safe for any number of
 * threads and processes; readers never wait for a writer.
 *
 * <p>Garbage collection deletes old entries, so a process that was paused could take a gap for the end of the log, or
 * write into it. An entry is retained for far longer than {@link #LEASE}, so a process that confirmed the end within
 * the lease is safe. Any other checks afterwards that no checkpoint is newer than its version, since only entries
 * before a checkpoint are deleted.
 */
public final class TableLog implements SourceDeltas.CommitHistory {
    /** See the class comment. Garbage collection must retain entries for several times this long. */
    public static final Duration LEASE = Duration.ofMinutes(2);

    /** However short the time-travel window, an entry outlives a lease under the largest clock skew that S3 accepts. */
    public static final Duration MIN_RETENTION = Duration.ofHours(2);

    private static final System.Logger LOG = System.getLogger(TableLog.class.getName());

    /** A directory, and an instant at which it was confirmed to be the newest. */
    private record Head(Directory directory, Instant confirmedAt) {}

    private final String tableId;
    private final ConditionalLog<Commit> entries;
    private final ConditionalLog<Checkpoint> checkpoints;
    private final LogHistory history;
    private final InstantSource clock;
    private final Executor background;
    private final LogListener listener;
    private final AtomicReference<Head> head;
    private final Object writeLock = new Object();

    /** Guarded by {@link #writeLock}. */
    private boolean isLastOutcomeUnknown;

    public TableLog(ObjectStore store, String tableId, InstantSource clock, Executor background, LogListener listener) {
        this.tableId = tableId;
        this.entries = new ConditionalLog<>(store, "tables/" + tableId + "/log/", Commit.class);
        this.checkpoints = new ConditionalLog<>(store, "tables/" + tableId + "/checkpoints/", Checkpoint.class);
        this.history = new LogHistory(tableId, entries, checkpoints);
        this.clock = clock;
        this.background = background;
        this.listener = listener;
        this.head = new AtomicReference<>(new Head(Directory.empty(tableId), Instant.MIN));
    }

    /** The newest version in the store. It costs one request, and one more for each commit that is not cached. */
    public Directory fetchLatest() {
        return catchUp().directory();
    }

    /** The newest version that this process has cached. Only the first call reads the store. */
    public Directory getCached() {
        return getAtLeast(0);
    }

    /** As {@link #getCached}, but reads the store unless it has done so within the {@link #LEASE}. */
    public Directory getWithinLease() {
        Head cached = getHead();
        return holdsLease(cached) ? cached.directory() : fetchLatest();
    }

    /** As {@link #getCached}, but reads the store if the cached version is below {@code version}. */
    public Directory getAtLeast(long version) {
        Head cached = getHead();
        return cached.directory().version() < version || cached.confirmedAt().equals(Instant.MIN)
                ? fetchLatest()
                : cached.directory();
    }

    /**
     * Applies a commit that another process has written, and returns whether its version is now cached. It never reads
     * the store, so a commit that arrives out of order is left for {@link #fetchLatest}.
     */
    public boolean applyRemoteCommit(Commit commit) {
        Head cached = getHead();
        if (cached.confirmedAt().equals(Instant.MIN)
                || commit.version() > cached.directory().version() + 1) {
            return false;
        }
        if (commit.version() > cached.directory().version()) {
            Directory after = cached.directory().apply(commit);
            history.cacheVersion(commit, after);
            advanceHead(new Head(after, cached.confirmedAt()));
        }
        return true;
    }

    /** An earlier version. Throws {@code version_gone} if it has been garbage-collected. */
    public Directory getVersion(long version) {
        Directory newest = getAtLeast(version);
        return newest.version() == version ? newest : history.getVersion(version, newest);
    }

    /**
     * The version that was the newest at {@code instant}. Throws {@code version_gone} if it has been garbage-collected.
     */
    public Directory getAsOf(Instant instant) {
        Directory newest = fetchLatest();
        return newest.committedAt().isAfter(instant) ? history.getAsOf(instant, newest) : newest;
    }

    /** The version that readers and dependents see while {@code directory} is the newest. */
    public Directory getReadable(Directory directory) {
        return directory.marks().releasedVersion().map(this::getVersion).orElse(directory);
    }

    @Override
    public Optional<Directory> findRetainedVersion(long version) {
        return version < getCached().marks().fence() ? Optional.empty() : Optional.of(getVersion(version));
    }

    @Override
    public List<Commit> readCommits(long after, long upTo) {
        return history.readCommits(Math.max(after, getAtLeast(upTo).marks().fence() - 1), upTo);
    }

    /**
     * Commits the proposal that {@code decide} makes for the newest directory. After a conflict with another writer,
     * {@code decide} is called again, so it must check that its work is still valid and return empty otherwise.
     */
    public CommitOutcome commit(Function<Directory, Optional<CommitProposal>> decide) {
        synchronized (writeLock) {
            // A conditional write detects a stale base by itself, so the store is read only to confirm a rejection.
            Head base = getHead();
            boolean isBaseFresh = isLastOutcomeUnknown || !holdsLease(base);
            if (isBaseFresh) {
                base = catchUp();
            }
            while (true) {
                Directory before = base.directory();
                Optional<CommitProposal> proposal = decide.apply(before);
                Optional<String> rejection = proposal.isEmpty()
                        ? Optional.of("there is nothing to commit on version " + before.version())
                        : before.findConflict(proposal.get().changes());
                CommitOutcome outcome = rejection.isPresent()
                        ? new CommitOutcome.Conflict(rejection.get())
                        : append(base, proposal.orElseThrow());
                isLastOutcomeUnknown = outcome instanceof CommitOutcome.Unknown;
                if (!(outcome instanceof CommitOutcome.Conflict) || (rejection.isPresent() && isBaseFresh)) {
                    return outcome;
                }
                base = catchUp();
                isBaseFresh = true;
                if (rejection.isPresent() && base.directory().version() == before.version()) {
                    return outcome;
                }
            }
        }
    }

    /** Deletes the checkpoints and entries that no version from the fence on needs. */
    public void deleteExpiredEntries() {
        Instant cutoff = clock.instant().minus(MIN_RETENTION);
        NavigableSet<Long> numbers = checkpoints.listNumbers();
        numbers.headSet(fetchLatest().marks().fence(), true).descendingSet().stream()
                .filter(number -> entries.read(number)
                        .filter(commit -> commit.committedAt().isBefore(cutoff))
                        .isPresent())
                .findFirst()
                .ifPresent(oldestRetained -> {
                    numbers.headSet(oldestRetained).forEach(checkpoints::delete);
                    entries.listNumbers().headSet(oldestRetained).forEach(entries::delete);
                });
    }

    private CommitOutcome append(Head base, CommitProposal proposal) {
        Instant now = clock.instant();
        Commit commit = new Commit(
                base.directory().version() + 1,
                UUID.randomUUID().toString(),
                Times.max(now, base.directory().committedAt()),
                proposal.kind(),
                proposal.changes(),
                proposal.work());
        try {
            boolean written = entries.append(commit.version(), commit);
            if (!holdsLease(base) && checkpoints.findLastNumber() >= commit.version()) {
                return new CommitOutcome.Unknown("garbage collection may have deleted version " + commit.version());
            }
            if (!written) {
                return new CommitOutcome.Conflict("another writer committed version " + commit.version());
            }
        } catch (StoreException e) {
            return new CommitOutcome.Unknown(e.getMessage());
        }
        Directory after = base.directory().apply(commit);
        history.cacheVersion(commit, after);
        advanceHead(new Head(after, now));
        listener.onCommitted(after);
        if (Checkpoint.isDue(after)) {
            background.execute(() -> writeCheckpoint(after));
        }
        return new CommitOutcome.Committed(after);
    }

    private void writeCheckpoint(Directory directory) {
        try {
            checkpoints.create(directory.version(), Checkpoint.of(directory));
        } catch (StoreException e) {
            LOG.log(System.Logger.Level.WARNING, "A checkpoint of {0} was skipped: {1}", tableId, e.getMessage());
        }
    }

    private Head catchUp() {
        Head start = getHead();
        Directory base =
                start.confirmedAt().equals(Instant.MIN) ? readNewestCheckpoint(start.directory()) : start.directory();
        while (true) {
            Instant requestedAt = clock.instant();
            List<Commit> missed = entries.readAfter(base.version());
            Directory directory = holdsLease(start) ? base : readNewestCheckpoint(base);
            if (directory.version() == base.version()) {
                for (Commit commit : missed) {
                    directory = directory.apply(commit);
                    history.cacheVersion(commit, directory);
                }
                return advanceHead(new Head(directory, requestedAt));
            }
            base = directory;
        }
    }

    /** The newest checkpoint, unless {@code cached} is at least as new. */
    private Directory readNewestCheckpoint(Directory cached) {
        long newest = checkpoints.findLastNumber();
        return newest <= cached.version()
                ? cached
                : checkpoints
                        .read(newest)
                        .map(found -> found.toDirectory(tableId))
                        .orElseGet(() -> readNewestCheckpoint(cached));
    }

    private Head advanceHead(Head found) {
        Head before = head.getAndUpdate(
                cached -> found.directory().version() >= cached.directory().version() ? found : cached);
        if (found.directory().version() > before.directory().version()) {
            listener.onAdvanced(found.directory());
        }
        return found.directory().version() >= before.directory().version() ? found : before;
    }

    private boolean holdsLease(Head cached) {
        Instant now = clock.instant();
        return cached.confirmedAt().isAfter(now.minus(LEASE))
                && !cached.confirmedAt().isAfter(now);
    }

    private Head getHead() {
        return Objects.requireNonNull(head.get());
    }
}
