package dev.freshet.ingest.file;

import static dev.freshet.ingest.file.TestReplica.buildCsv;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.engine.SqlSession;
import dev.freshet.landing.ProgramRegistry;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.schema.Column;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.store.object.ObjectStore;
import dev.freshet.store.object.StoreException;
import dev.freshet.tables.ObjectStager;
import dev.freshet.tables.OpenRelation;
import dev.freshet.tables.TableWriter;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExactlyOnceTest {
    @TempDir
    Path home;

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void twoReplicasWithLostRepliesAndCompactionLoadEachFileOnce(int seed) throws IOException {
        Random random = new Random(seed);
        Map<String, int[]> expected = new HashMap<>();
        try (TestReplica first = new TestReplica(
                        home, ProgramRegistry.EMPTY, store -> createLossyStore(store, new Random(seed)));
                TestReplica second = new TestReplica(home)) {
            second.defineTable();
            first.sync();
            second.sync();
            for (int round = 0; round < 8; round++) {
                for (int i = 0; i < 3; i++) {
                    String path = "polls/" + random.nextInt(10) + ".csv";
                    expected.put(path, random.ints(1 + random.nextInt(4), 0, 50).toArray());
                    first.writeFile(path, buildCsv(expected.get(path)));
                }
                compactObjects(second);
                first.sync();
                second.sync();

                assertThat(second.selectValues())
                        .isEqualTo(expected.values().stream()
                                .flatMapToInt(IntStream::of)
                                .sorted()
                                .boxed()
                                .toList());
            }
            assertThat(second.listFiles()).extracting(FileRecord::id).doesNotHaveDuplicates();
        }
    }

    @Test
    void commitsReplacementAfterConcurrentCompaction() throws IOException {
        AtomicReference<Runnable> beforeEntry = new AtomicReference<>(() -> {});
        try (TestReplica replica = new TestReplica(
                        home,
                        ProgramRegistry.EMPTY,
                        store -> interceptLogWrites(store, create -> {
                            beforeEntry.getAndSet(() -> {}).run();
                            return create.get();
                        }));
                TestReplica compactor = new TestReplica(home)) {
            replica.writeFile("polls/a.csv", buildCsv(1, 3));
            replica.writeFile("polls/b.csv", buildCsv(2));
            replica.defineTable();
            long version = replica.sync();
            compactor.stopLoading();
            beforeEntry.set(() -> compactObjects(compactor));

            replica.writeFile("polls/a.csv", buildCsv(3, 4));
            long replaced = replica.sync();

            assertThat(replica.getLog().readCommits(version, replaced))
                    .extracting(Commit::kind)
                    .containsExactly(Commit.Kind.ROLLUP, Commit.Kind.LOAD);
            assertThat(replica.selectValues()).containsExactly(2, 3, 4);
        }
    }

    private static void compactObjects(TestReplica replica) {
        Table table = replica.getTable();
        Directory base = replica.getDirectory();
        List<DataObject> objects = base.published().objects().getAll();
        List<Column> columns = TableWriter.getStoredColumns(table, table.schema());
        try (SqlSession session = replica.context.engine().openSession();
                ObjectStager staging = replica.context.writer().createStager(base);
                OpenRelation rows = replica.context.reader().open(table.schema(), columns, objects, TimeRanges.ALL)) {
            List<DataObject> merged = staging.writeRows(session, table, rows.sql(), DataObject.countRows(objects));
            staging.upload(merged);
            Change swap = new Change.ReplaceObjects(
                    objects.stream().map(DataObject::key).toList(), merged);
            replica.getLog().commit(head -> Optional.of(CommitProposal.of(Commit.Kind.ROLLUP, swap)));
        }
    }

    /** Writes every entry, but most of the time does not say so. */
    private static ObjectStore createLossyStore(ObjectStore store, Random random) {
        return interceptLogWrites(store, create -> {
            boolean created = create.get();
            if (random.nextInt(3) > 0) {
                throw new StoreException("create", new IOException("the reply was lost"));
            }
            return created;
        });
    }

    /** A store whose creation of log entries passes through a function. */
    private static ObjectStore interceptLogWrites(ObjectStore store, Predicate<Supplier<Boolean>> interceptor) {
        return (ObjectStore) Proxy.newProxyInstance(
                ObjectStore.class.getClassLoader(),
                new Class<?>[] {ObjectStore.class},
                (proxy, method, arguments) -> method.getName().equals("create")
                                && arguments[0].toString().contains("/log/")
                        ? interceptor.test(() -> store.create((String) arguments[0], (byte[]) arguments[1]))
                        : method.invoke(store, arguments));
    }
}
