package dev.freshet.store.log;

import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.store.format.ConditionalLog;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.LongStream;

/** Reads earlier versions of one table's log, and caches the newest {@link #MAX_CACHED_VERSIONS}. Thread-safe. */
final class LogHistory {
    private static final int MAX_CACHED_VERSIONS = 16;

    private record Step(Commit commit, Directory result) {}

    private final String tableId;
    private final ConditionalLog<Commit> entries;
    private final ConditionalLog<Checkpoint> checkpoints;
    private final NavigableMap<Long, Step> cachedVersions = new ConcurrentSkipListMap<>();
    private volatile Directory lastRebuilt;

    LogHistory(String tableId, ConditionalLog<Commit> entries, ConditionalLog<Checkpoint> checkpoints) {
        this.tableId = tableId;
        this.entries = entries;
        this.checkpoints = checkpoints;
        this.lastRebuilt = Directory.empty(tableId);
    }

    void cacheVersion(Commit commit, Directory result) {
        cachedVersions.put(commit.version(), new Step(commit, result));
        cachedVersions.headMap(commit.version() - MAX_CACHED_VERSIONS, true).clear();
    }

    List<Commit> readCommits(long after, long upTo) {
        return LongStream.rangeClosed(after + 1, upTo)
                .mapToObj(this::findCommit)
                .flatMap(Optional::stream)
                .toList();
    }

    Directory getVersion(long version, Directory newest) {
        if (version < newest.marks().fence() || version > newest.version()) {
            throw createVersionGoneError();
        }
        Step step = cachedVersions.get(version);
        if (step != null) {
            return step.result();
        }
        Directory directory = findReplayStart(version);
        while (directory.version() < version) {
            directory = directory.apply(
                    findCommit(directory.version() + 1).orElseThrow(LogHistory::createVersionGoneError));
        }
        lastRebuilt = directory;
        return directory;
    }

    /** Commit times are monotonic within a log, so the version is found by binary search. */
    Directory getAsOf(Instant instant, Directory newest) {
        long notAfter = Math.max(0, newest.marks().fence() - 1);
        long after = newest.version();
        while (after - notAfter > 1) {
            long middle = (notAfter + after) >>> 1;
            if (findCommit(middle)
                    .orElseThrow(LogHistory::createVersionGoneError)
                    .committedAt()
                    .isAfter(instant)) {
                after = middle;
            } else {
                notAfter = middle;
            }
        }
        return getVersion(notAfter, newest);
    }

    private Directory findReplayStart(long version) {
        Directory rebuilt = lastRebuilt;
        if (rebuilt.version() == version) {
            return rebuilt;
        }
        Long checkpoint = checkpoints.listNumbers().floor(version);
        if (rebuilt.version() <= version && (checkpoint == null || checkpoint <= rebuilt.version())) {
            return rebuilt;
        }
        return checkpoint == null
                ? Directory.empty(tableId)
                : checkpoints
                        .read(checkpoint)
                        .orElseThrow(LogHistory::createVersionGoneError)
                        .toDirectory(tableId);
    }

    private Optional<Commit> findCommit(long version) {
        return Optional.ofNullable(cachedVersions.get(version))
                .map(Step::commit)
                .or(() -> entries.read(version));
    }

    private static FreshetException createVersionGoneError() {
        return new FreshetException(
                ErrorCode.VERSION_GONE,
                "The requested version of the table is before the time-travel window (freshet.time-travel) and is no longer kept.");
    }
}
