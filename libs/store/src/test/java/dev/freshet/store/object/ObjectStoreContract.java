package dev.freshet.store.object;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.store.format.StoreFormat;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tests that every {@link ObjectStore} must pass. */
abstract class ObjectStoreContract {
    @TempDir
    Path directory;

    private ObjectStore store;

    abstract ObjectStore createEmptyStore();

    @BeforeEach
    void openStore() {
        store = createEmptyStore();
    }

    @Test
    void readsAbsentKeyAsEmpty() {
        assertThat(store.read("a/b")).isEmpty();
        assertThat(store.download("a/b", directory.resolve("copy"))).isFalse();
        assertThat(store.list("a/")).isEmpty();
        assertThat(store.listDirectories("a/")).isEmpty();
        store.delete("a/b");
    }

    @Test
    void createKeepsTheFirstContentAndWriteReplacesIt() {
        assertThat(store.create("a/b", new byte[] {1})).isTrue();
        assertThat(store.create("a/b", new byte[] {2})).isFalse();
        assertThat(store.read("a/b").orElseThrow()).containsExactly(1);
        store.write("a/b", new byte[] {3});
        assertThat(store.read("a/b").orElseThrow()).containsExactly(3);
        store.delete("a/b");
        assertThat(store.create("a/b", new byte[0])).isTrue();
    }

    @Test
    void exactlyOneConcurrentCreateSucceeds() throws Exception {
        int writers = 8;
        ExecutorService threads = Executors.newFixedThreadPool(writers);
        try {
            for (int race = 0; race < 20; race++) {
                String key = "race/" + race;
                CyclicBarrier start = new CyclicBarrier(writers);
                List<Future<Boolean>> results = threads.invokeAll(IntStream.range(0, writers)
                        .<Callable<Boolean>>mapToObj(writer -> () -> {
                            start.await();
                            return store.create(key, new byte[] {(byte) writer});
                        })
                        .toList());
                int winner = store.read(key).orElseThrow()[0];
                for (int writer = 0; writer < writers; writer++) {
                    assertThat(results.get(writer).get()).isEqualTo(writer == winner);
                }
            }
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    void roundTripsLargeFile() throws IOException {
        byte[] content = new byte[12 << 20];
        new Random(1).nextBytes(content);
        Path file = Files.write(directory.resolve("original"), content);
        store.upload("data/x.parquet", file);
        Files.delete(file);
        Path copy = Files.writeString(directory.resolve("copy"), "to be replaced");
        assertThat(store.download("data/x.parquet", copy)).isTrue();
        assertThat(Arrays.equals(Files.readAllBytes(copy), content)).isTrue();
    }

    @Test
    void readsByteRange() {
        store.write("a/b", new byte[] {0, 1, 2, 3, 4});
        assertThat(store.readRange("a/b", 1, 3).orElseThrow()).containsExactly(1, 2, 3);
        assertThat(store.readRange("a/absent", 1, 3)).isEmpty();
    }

    @Test
    void listsKeysUnderPrefixInOrder() {
        List.of("t/b/2", "t/a/deep/1", "t/b/10", "tx/1", "t/c").forEach(key -> store.write(key, new byte[1]));
        assertThat(store.list("t/")).containsExactly("t/a/deep/1", "t/b/10", "t/b/2", "t/c");
        assertThat(store.listDirectories("t/")).containsExactly("a", "b");
    }

    @Test
    void reopensFormattedStore() {
        StoreFormat.open(store);
        StoreFormat.open(store);
        assertThat(store.read("format.json").orElseThrow())
                .asString(StandardCharsets.UTF_8)
                .isEqualTo("{\"version\":2}");
    }

    @Test
    void upgradesMarkerOfFormatOne() {
        store.write("format.json", "{\"version\":1}".getBytes(StandardCharsets.UTF_8));

        StoreFormat.open(store);

        assertThat(store.read("format.json").orElseThrow())
                .asString(StandardCharsets.UTF_8)
                .isEqualTo("{\"version\":2}");
    }

    @Test
    void rejectsNonEmptyLocationWithoutMarker() {
        store.write("tables/customers/part-0.parquet", new byte[1]);

        assertThatThrownBy(() -> StoreFormat.open(store)).hasMessageContaining("is not empty and has no format.json");
        assertThat(store.list("")).containsExactly("tables/customers/part-0.parquet");
    }

    @Test
    void rejectsNewerFormatWithoutWriting() {
        store.write("format.json", "{\"version\":99}".getBytes(StandardCharsets.UTF_8));
        assertThatThrownBy(() -> StoreFormat.open(store)).hasMessageContaining("format version 99");
        assertThat(store.list("")).containsExactly("format.json");
    }
}
