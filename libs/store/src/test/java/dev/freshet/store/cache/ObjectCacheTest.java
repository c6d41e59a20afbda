package dev.freshet.store.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.model.directory.DataObject;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.TimeRange;
import dev.freshet.store.object.ObjectStore;
import dev.freshet.store.object.S3Client;
import dev.freshet.store.object.S3Location;
import dev.freshet.store.object.S3Store;
import dev.freshet.store.object.StoreException;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.Minio;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ObjectCacheTest {
    private static final int SIZE = 1000;

    private static Minio minio;
    private static ObjectStore bucket;

    @TempDir
    Path directory;

    private final List<String> downloads = new CopyOnWriteArrayList<>();
    private final Map<DataObject, byte[]> contents = new HashMap<>();
    private final Random random = new Random(1);
    private volatile Callable<?> beforeDownload = () -> null;

    @BeforeAll
    static void startMinio() {
        minio = Minio.start();
        bucket = new S3Store(
                S3Client.connect(minio.endpoint(), Minio.REGION, Minio.ACCESS_KEY, Minio.SECRET_KEY),
                new S3Location("cache", ""));
    }

    @AfterAll
    static void stopMinio() {
        Optional.ofNullable(minio).ifPresent(Minio::close);
    }

    @Test
    void reusesDownloadAfterRestart() throws IOException {
        List<DataObject> objects = storeObjects(3);
        fetchAndVerify(createCache(10), objects);
        fetchAndVerify(createCache(10), objects);

        assertThat(downloads).hasSize(3);
    }

    @Test
    void concurrentReadersShareOneDownload() throws Exception {
        List<DataObject> objects = storeObjects(1);
        ObjectCache cache = createCache(10);
        List<CompletableFuture<Void>> results = new ArrayList<>();
        List<Thread> readers = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            CompletableFuture<Void> result = CompletableFuture.runAsync(
                    () -> fetchAndVerify(cache, objects), work -> readers.add(new Thread(work)));
            results.add(result);
        }
        beforeDownload = () -> {
            Await.until(
                    "the others wait",
                    () -> readers.stream()
                                    .filter(each -> each.getState() == Thread.State.BLOCKED)
                                    .count()
                            == 5);
            return null;
        };
        readers.forEach(Thread::start);
        results.forEach(CompletableFuture::join);

        assertThat(downloads).hasSize(1);
    }

    @Test
    void downloadsSeveralObjectsAtOnce() throws IOException {
        CyclicBarrier barrier = new CyclicBarrier(4);
        beforeDownload = () -> barrier.await(1, TimeUnit.MINUTES);

        fetchAndVerify(createCache(10), storeObjects(4));

        assertThat(downloads).hasSize(4);
    }

    @Test
    void evictsLeastRecentlyUsedButNotLeasedObject() throws IOException {
        List<DataObject> objects = storeObjects(8);
        ObjectCache cache = createCache(3);
        try (LocalObjects.Lease lease = cache.fetch(objects.subList(0, 1))) {
            for (DataObject object : objects.subList(1, 8)) {
                fetchAndVerify(cache, List.of(object));
                assertThat(getBytesOnDisk()).isLessThanOrEqualTo(3 * SIZE);
            }
            assertThat(lease.files().get(0)).hasBinaryContent(contents.get(objects.get(0)));
        }
        downloads.clear();
        fetchAndVerify(cache, List.of(objects.get(0), objects.get(6), objects.get(7)));

        assertThat(downloads).isEmpty();
    }

    @Test
    void rejectsRequestLargerThanCapacity() throws IOException {
        List<DataObject> objects = storeObjects(3);

        assertFails(() -> createCache(2).fetch(objects), ErrorCode.CACHE_FULL, "3000 bytes");
        assertThat(downloads).isEmpty();
    }

    @Test
    void waitsForLeasedSpaceUntilTimeout() throws IOException {
        List<DataObject> objects = storeObjects(4);
        ObjectCache zeroTimeoutCache = createCache(2);
        LocalObjects.Lease held = zeroTimeoutCache.fetch(objects.subList(0, 2));
        assertFails(
                () -> zeroTimeoutCache.fetch(objects.subList(2, 3)), ErrorCode.TOO_MANY_REQUESTS, "freshet.cache.size");
        held.close();

        ObjectCache longTimeoutCache = new ObjectCache(
                createRecordingStore(), getCacheDirectory(), 2 * SIZE, Duration.ofMinutes(1), () -> Long.MAX_VALUE);
        held = longTimeoutCache.fetch(objects.subList(0, 2));
        List<Thread> waiter = new ArrayList<>();
        CompletableFuture<Void> waiting = CompletableFuture.runAsync(
                () -> fetchAndVerify(longTimeoutCache, objects.subList(2, 4)), work -> waiter.add(new Thread(work)));
        waiter.get(0).start();
        Await.until("the reader waits", () -> waiter.get(0).getState() == Thread.State.TIMED_WAITING);
        held.close();

        assertThat(waiting).succeedsWithin(Duration.ofMinutes(1));
    }

    @Test
    void cachesUploadedObject() throws IOException {
        ObjectCache cache = createCache(10);
        Path file = directory.resolve("new");
        DataObject object = newObject(file);
        cache.upload(object, file);
        Files.delete(file);
        fetchAndVerify(cache, List.of(object));

        assertThat(downloads).isEmpty();
        assertThat(bucket.read(object.key())).hasValue(contents.get(object));
    }

    @Test
    void downloadsModifiedOrDeletedFileAgain() throws IOException {
        List<DataObject> objects = storeObjects(2);
        ObjectCache cache = createCache(10);
        List<Path> files = fetchAndVerify(cache, objects);
        Files.setLastModifiedTime(Files.write(files.get(0), new byte[SIZE]), FileTime.fromMillis(1));
        Files.delete(files.get(1));
        fetchAndVerify(cache, objects);

        assertThat(downloads).hasSize(4);
    }

    @Test
    void repairDetectsCorruptionWithUnchangedMetadata() throws IOException {
        List<DataObject> objects = storeObjects(1);
        ObjectCache cache = createCache(10);
        Path file = fetchAndVerify(cache, objects).get(0);
        assertThat(cache.repair(objects)).isFalse();
        FileTime modified = Files.getLastModifiedTime(file);
        Files.setLastModifiedTime(Files.write(file, new byte[SIZE]), modified);

        assertThat(cache.repair(objects)).isTrue();
        fetchAndVerify(cache, objects);
    }

    @Test
    void rejectsDamagedStoredObjectAndReleasesSpace() throws IOException {
        List<DataObject> objects = storeObjects(2);
        bucket.write(objects.get(0).key(), new byte[SIZE]);
        ObjectCache cache = createCache(1);

        assertFails(() -> cache.fetch(objects.subList(0, 1)), ErrorCode.DAMAGED_DATA, "checksum");
        fetchAndVerify(cache, objects.subList(1, 2));
    }

    @Test
    void evictsOrReportsWhenDiskIsFull() throws IOException {
        List<DataObject> objects = storeObjects(3);
        LongSupplier free = () -> 2 * SIZE - getBytesOnDisk();
        beforeDownload = () -> {
            if (free.getAsLong() < SIZE) {
                throw new StoreException("read", new IOException("No space left on device"));
            }
            return null;
        };
        ObjectCache cache =
                new ObjectCache(createRecordingStore(), getCacheDirectory(), 10 * SIZE, Duration.ZERO, free);
        LocalObjects.Lease held = cache.fetch(objects.subList(0, 2));
        assertFails(() -> cache.fetch(objects.subList(2, 3)), ErrorCode.CACHE_FULL, "disk");
        held.close();

        fetchAndVerify(cache, objects.subList(2, 3));
    }

    private static void assertFails(ThrowingCallable action, ErrorCode code, String expectedMessage) {
        assertThatThrownBy(action)
                .hasMessageContaining(expectedMessage)
                .isInstanceOfSatisfying(
                        FreshetException.class, e -> assertThat(e.code()).isEqualTo(code));
    }

    /** Fetches the objects and checks their bytes. */
    private List<Path> fetchAndVerify(ObjectCache cache, List<DataObject> objects) {
        try (LocalObjects.Lease lease = cache.fetch(objects)) {
            for (int i = 0; i < objects.size(); i++) {
                assertThat(lease.files().get(i)).hasBinaryContent(contents.get(objects.get(i)));
            }
            return lease.files();
        }
    }

    private ObjectCache createCache(int objects) {
        return new ObjectCache(
                createRecordingStore(),
                getCacheDirectory(),
                (long) objects * SIZE,
                Duration.ZERO,
                () -> Long.MAX_VALUE);
    }

    private Path getCacheDirectory() {
        return directory.resolve("cache");
    }

    private long getBytesOnDisk() {
        return Stream.of(getCacheDirectory().toFile().listFiles())
                .mapToLong(file -> file.length())
                .sum();
    }

    private List<DataObject> storeObjects(int count) throws IOException {
        List<DataObject> objects = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            DataObject object = newObject(directory.resolve("upload"));
            bucket.write(object.key(), contents.get(object));
            objects.add(object);
        }
        return objects;
    }

    private DataObject newObject(Path file) throws IOException {
        byte[] content = new byte[SIZE];
        random.nextBytes(content);
        DataObject object = new DataObject(
                DataObject.createKey("t", 0),
                TimeRange.ALL,
                1,
                SIZE,
                Checksums.computeChecksum(Files.write(file, content)),
                "",
                Map.of());
        contents.put(object, content);
        return object;
    }

    /** The real bucket, with its downloads counted. */
    private ObjectStore createRecordingStore() {
        return (ObjectStore) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {ObjectStore.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("download")) {
                        beforeDownload.call();
                        downloads.add((String) arguments[0]);
                    }
                    try {
                        return method.invoke(bucket, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
