package dev.freshet.store.cache;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Decides which files the cache keeps: all pinned ones, then the most recently used. Thread-safe. */
final class CacheSpace {
    private final Path directory;
    private final long capacityBytes;
    private final Map<String, CacheEntry> entries = new HashMap<>();
    private final Map<String, Integer> pinCounts = new HashMap<>();

    /** The unpinned entries, least recently used first. */
    private final Map<String, CacheEntry> unpinnedEntries = new LinkedHashMap<>();

    private long usedBytes;
    private long unpinnedBytes;

    CacheSpace(Path directory, long capacityBytes) {
        this.directory = directory;
        this.capacityBytes = capacityBytes;
    }

    /**
     * Reserves space for all of the files or for none, so that two readers cannot deadlock with half each.
     *
     * @param sizes bytes by file name
     * @return the entries by file name, or empty if the space was not free within {@code timeout}
     */
    synchronized Optional<Map<String, CacheEntry>> pin(Map<String, Long> sizes, Duration timeout)
            throws InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (!hasCapacityFor(sizes)) {
            long remainingNanos = deadline - System.nanoTime();
            if (remainingNanos <= 0) {
                return Optional.empty();
            }
            TimeUnit.NANOSECONDS.timedWait(this, remainingNanos);
        }
        return tryPin(sizes);
    }

    /** As {@link #pin}, without waiting. */
    synchronized Optional<Map<String, CacheEntry>> tryPin(Map<String, Long> sizes) {
        if (!hasCapacityFor(sizes)) {
            return Optional.empty();
        }
        Map<String, CacheEntry> pinned = new HashMap<>();
        sizes.forEach((name, bytes) -> {
            CacheEntry entry = entries.get(name);
            if (entry == null) {
                entry = new CacheEntry(directory.resolve(name), bytes);
                entries.put(name, entry);
                usedBytes += bytes;
            } else if (unpinnedEntries.remove(name) != null) {
                unpinnedBytes -= entry.bytes();
            }
            pinCounts.merge(name, 1, Integer::sum);
            pinned.put(name, entry);
        });
        shrinkTo(capacityBytes);
        return Optional.of(pinned);
    }

    /** Pins the entry of {@code name} if there is one. It needs no additional space. */
    synchronized Optional<Map<String, CacheEntry>> pinIfPresent(String name) {
        return Optional.ofNullable(entries.get(name)).flatMap(entry -> tryPin(Map.of(name, entry.bytes())));
    }

    synchronized boolean contains(String name) {
        return entries.containsKey(name);
    }

    synchronized void unpin(Map<String, CacheEntry> pinned) {
        pinned.forEach((name, entry) -> {
            if (pinCounts.merge(name, -1, Integer::sum) == 0) {
                pinCounts.remove(name);
                unpinnedEntries.put(name, entry);
                unpinnedBytes += entry.bytes();
            }
        });
        notifyAll();
    }

    /** Evicts unpinned entries until at most {@code bytes} are used, or none is left. */
    synchronized void shrinkTo(long bytes) {
        Iterator<Map.Entry<String, CacheEntry>> oldestFirst =
                unpinnedEntries.entrySet().iterator();
        while (usedBytes > bytes && oldestFirst.hasNext()) {
            Map.Entry<String, CacheEntry> oldest = oldestFirst.next();
            CacheEntry entry = oldest.getValue();
            entries.remove(oldest.getKey());
            oldestFirst.remove();
            usedBytes -= entry.bytes();
            unpinnedBytes -= entry.bytes();
            entry.delete();
        }
    }

    synchronized long getUsedBytes() {
        return usedBytes;
    }

    private boolean hasCapacityFor(Map<String, Long> sizes) {
        long unpinned = sizes.entrySet().stream()
                .filter(size -> !pinCounts.containsKey(size.getKey()))
                .mapToLong(Map.Entry::getValue)
                .sum();
        return usedBytes - unpinnedBytes + unpinned <= capacityBytes;
    }
}
