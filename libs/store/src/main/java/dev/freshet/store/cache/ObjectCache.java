package dev.freshet.store.cache;

import com.google.common.collect.Range;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.Durations;
import dev.freshet.runtime.FifoMap;
import dev.freshet.runtime.Threads;
import dev.freshet.store.object.ObjectStore;
import dev.freshet.store.object.StoreException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Local copies of a remote store's objects, in a directory of bounded size that one process owns. They survive a
 * restart. Each is verified against its object's checksum before its first use, and again after its file is modified.
 * Thread-safe.
 */
public final class ObjectCache implements LocalObjects {
    private static final System.Logger LOG = System.getLogger(ObjectCache.class.getName());

    /** The limit applies to each caller, so that a small update never queues behind the downloads of a large query. */
    private static final int PARALLEL_DOWNLOADS = 8;

    private static final Duration SPACE_TIMEOUT = Duration.ofSeconds(10);

    /**
     * A read that would download more than this is streamed the first time, which fetches only its columns. The objects are cached
     * when they are read again, so that one large scan does not evict the working set.
     */
    private static final long MAX_FIRST_READ_BYTES = 64L << 20;

    private static final int MAX_STREAMED_KEYS = 100_000;

    private final Map<String, Boolean> streamedKeys = Collections.synchronizedMap(new FifoMap<>(MAX_STREAMED_KEYS));
    private final ObjectStore store;
    private final Path directory;
    private final long capacityBytes;
    private final Duration spaceTimeout;
    private final LongSupplier freeDiskBytes;
    private final CacheSpace space;
    private final Executor downloadExecutor = Executors.newCachedThreadPool(Threads.named("download"));

    /** Reuses the files that an earlier process left in {@code directory}. */
    public ObjectCache(ObjectStore store, Path directory, long capacityBytes) {
        this(store, directory, capacityBytes, SPACE_TIMEOUT, directory.toFile()::getUsableSpace);
    }

    ObjectCache(
            ObjectStore store, Path directory, long capacityBytes, Duration spaceTimeout, LongSupplier freeDiskBytes) {
        this.store = store;
        this.directory = directory.toAbsolutePath().normalize();
        this.capacityBytes = capacityBytes;
        this.spaceTimeout = spaceTimeout;
        this.freeDiskBytes = freeDiskBytes;
        this.space = new CacheSpace(this.directory, capacityBytes);
        indexExistingFiles();
    }

    @Override
    public Path getDirectory() {
        return directory;
    }

    /** The bytes that are used or reserved. */
    public long getUsedBytes() {
        return space.getUsedBytes();
    }

    @Override
    public Lease fetch(List<DataObject> objects) {
        return populateLease(objects, pin(objects));
    }

    @Override
    public Optional<Lease> tryFetch(List<DataObject> objects) {
        Map<String, Long> sizes = getSizes(objects);
        if (sizes.values().stream().mapToLong(Long::longValue).sum() > capacityBytes) {
            return Optional.empty();
        }
        List<DataObject> unseen = objects.stream()
                .filter(object -> !space.contains(getFileName(object)) && !streamedKeys.containsKey(object.key()))
                .toList();
        if (unseen.stream().mapToLong(DataObject::bytes).sum() > MAX_FIRST_READ_BYTES) {
            unseen.forEach(object -> streamedKeys.put(object.key(), true));
            return Optional.empty();
        }
        return space.tryPin(sizes).map(pinned -> populateLease(objects, pinned));
    }

    @Override
    public Lease fetchParts(List<DataObject> objects, Function<Path, List<Range<Long>>> selectRanges) {
        Map<String, Path> files = new ConcurrentHashMap<>();
        Queue<Runnable> releases = new ConcurrentLinkedQueue<>();
        Runnable releaseAll = () -> {
            for (Runnable release = releases.poll(); release != null; release = releases.poll()) {
                release.run();
            }
        };
        Object selectionLock = new Object();
        try {
            runInParallel(objects, object -> {
                Optional<Map<String, CacheEntry>> pinned = space.pinIfPresent(getFileName(object));
                // The name has no size prefix, so the next start deletes a file that a crash has left.
                CacheEntry entry = pinned.map(entries -> entries.get(getFileName(object)))
                        .orElseGet(() -> new CacheEntry(
                                directory.resolve("part_" + UUID.randomUUID() + ".parquet"), object.bytes()));
                releases.add(() -> pinned.ifPresentOrElse(space::unpin, entry::delete));
                files.put(object.key(), entry.file());
                if (pinned.isPresent()
                        || !tryDownloadParts(object, entry.file(), file -> {
                            synchronized (selectionLock) {
                                return selectRanges.apply(file);
                            }
                        })) {
                    populateEntry(entry, object);
                }
            });
            return new Lease(
                    objects.stream()
                            .map(object -> Objects.requireNonNull(files.get(object.key())))
                            .toList(),
                    releaseAll);
        } catch (RuntimeException e) {
            releaseAll.run();
            throw e;
        }
    }

    private boolean tryDownloadParts(DataObject object, Path file, Function<Path, List<Range<Long>>> selectRanges) {
        try {
            boolean isDownloaded = PartialDownload.tryDownload(store, object, file, selectRanges);
            if (!isDownloaded) {
                Files.deleteIfExists(file);
            }
            return isDownloaded;
        } catch (IOException e) {
            throw createDiskError(e);
        }
    }

    private Lease populateLease(List<DataObject> objects, Map<String, CacheEntry> pinned) {
        AtomicBoolean released = new AtomicBoolean();
        Function<DataObject, CacheEntry> entryOf = object -> Objects.requireNonNull(pinned.get(getFileName(object)));
        Lease lease =
                new Lease(objects.stream().map(entryOf).map(CacheEntry::file).toList(), () -> {
                    if (!released.getAndSet(true)) {
                        space.unpin(pinned);
                    }
                });
        try {
            runInParallel(
                    objects.stream()
                            .filter(object -> !entryOf.apply(object).isVerified())
                            .toList(),
                    object -> populateEntry(entryOf.apply(object), object));
            return lease;
        } catch (RuntimeException e) {
            lease.close();
            throw e;
        }
    }

    @Override
    public boolean repair(List<DataObject> objects) {
        boolean damaged = false;
        for (DataObject object : objects) {
            Map<String, CacheEntry> pinned =
                    space.pinIfPresent(getFileName(object)).orElse(Map.of());
            try {
                for (CacheEntry entry : pinned.values()) {
                    synchronized (entry) {
                        if (!entry.verify(object)) {
                            damaged = true;
                            populateEntry(entry, object);
                        }
                    }
                }
            } finally {
                space.unpin(pinned);
            }
        }
        return damaged;
    }

    @Override
    public void upload(DataObject object, Path file) {
        store.upload(object.key(), file);
        space.tryPin(Map.of(getFileName(object), object.bytes())).ifPresent(pinned -> {
            try {
                pinned.values().forEach(entry -> copyToCache(file, entry));
            } finally {
                space.unpin(pinned);
            }
        });
    }

    /** The object is already stored, so a failure here costs only a later download. */
    private static void copyToCache(Path file, CacheEntry entry) {
        synchronized (entry) {
            try {
                Files.copy(file, entry.file(), StandardCopyOption.REPLACE_EXISTING);
            } catch (IOException e) {
                entry.delete();
                LOG.log(System.Logger.Level.WARNING, "A new object was not cached: {0}", e.toString());
            }
        }
    }

    private Map<String, CacheEntry> pin(List<DataObject> objects) {
        Map<String, Long> sizes = getSizes(objects);
        long bytes = sizes.values().stream().mapToLong(Long::longValue).sum();
        if (bytes > capacityBytes) {
            throw new FreshetException(
                    ErrorCode.CACHE_FULL,
                    "The statement reads " + bytes + " bytes of stored objects, and the local cache holds "
                            + capacityBytes
                            + " (freshet.cache.size). Read a shorter time range, or raise the setting.");
        }
        try {
            return space.pin(sizes, spaceTimeout)
                    .orElseThrow(() -> new FreshetException(
                            ErrorCode.TOO_MANY_REQUESTS,
                            "Running statements held the local cache (freshet.cache.size, " + capacityBytes
                                    + " bytes) for " + Durations.format(spaceTimeout) + "; this one needs " + bytes
                                    + " bytes."));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw createCancelledError();
        }
    }

    /** Concurrent readers of one object block here while the first downloads it. */
    private void populateEntry(CacheEntry entry, DataObject object) {
        synchronized (entry) {
            if (entry.isVerified() || entry.verify(object) || download(entry, object) || download(entry, object)) {
                return;
            }
            entry.delete();
            throw Checksums.createMismatchError(object);
        }
    }

    private boolean download(CacheEntry entry, DataObject object) {
        if (freeDiskBytes.getAsLong() < object.bytes()) {
            space.shrinkTo(0);
        }
        try {
            Files.createDirectories(directory);
            return store.download(object.key(), entry.file()) && entry.verify(object);
        } catch (IOException | StoreException e) {
            entry.delete();
            if (e instanceof StoreException failure && freeDiskBytes.getAsLong() >= object.bytes()) {
                throw failure;
            }
            throw createDiskError(e);
        }
    }

    /** Returns only when all tasks have ended. The first failure, or an interrupt, skips the remaining objects. */
    private void runInParallel(List<DataObject> objects, Consumer<DataObject> work) {
        Queue<DataObject> remaining = new ConcurrentLinkedQueue<>(objects);
        Thread caller = Thread.currentThread();
        Runnable drain = () -> {
            try {
                for (DataObject next = remaining.poll(); next != null; next = remaining.poll()) {
                    if (caller.isInterrupted()) {
                        throw createCancelledError();
                    }
                    work.accept(next);
                }
            } finally {
                remaining.clear();
            }
        };
        Executor executor = objects.size() == 1 ? Runnable::run : downloadExecutor;
        try {
            CompletableFuture.allOf(Stream.generate(() -> CompletableFuture.runAsync(drain, executor))
                            .limit(Math.min(PARALLEL_DOWNLOADS, objects.size()))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    private void indexExistingFiles() {
        try (Stream<Path> files = Files.list(Files.createDirectories(directory))) {
            for (File file : files.map(Path::toFile)
                    .filter(file -> file.getName().endsWith(".parquet"))
                    .sorted(Comparator.comparingLong(File::lastModified))
                    .toList()) {
                // A download interrupted by a crash is smaller than the object's size, which the file name contains.
                Optional<Map<String, CacheEntry>> pinned = file.getName().startsWith(file.length() + "_")
                        ? space.tryPin(Map.of(file.getName(), file.length()))
                        : Optional.empty();
                if (pinned.isPresent()) {
                    space.unpin(pinned.get());
                } else {
                    Files.delete(file.toPath());
                }
            }
        } catch (IOException e) {
            throw new FreshetException(
                    ErrorCode.BAD_CONFIGURATION, "The cache directory " + directory + " cannot be used: " + e, e);
        }
    }

    private static Map<String, Long> getSizes(List<DataObject> objects) {
        Map<String, Long> sizes = new HashMap<>();
        objects.forEach(object -> sizes.put(getFileName(object), object.bytes()));
        return sizes;
    }

    private static FreshetException createDiskError(Exception cause) {
        return new FreshetException(
                ErrorCode.CACHE_FULL, "The disk of the local cache is full or cannot be written.", cause);
    }

    private static String getFileName(DataObject object) {
        return object.bytes() + "_" + object.key().replace('/', '_');
    }

    private static FreshetException createCancelledError() {
        return new FreshetException(ErrorCode.CANCELLED, "The statement was cancelled.");
    }
}
