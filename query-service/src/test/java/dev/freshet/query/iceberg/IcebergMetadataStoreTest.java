package dev.freshet.query.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.engine.parquet.ParquetWriter;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.IcebergKeys;
import dev.freshet.model.directory.RowSet;
import dev.freshet.model.schema.Column;
import dev.freshet.model.time.TimeRange;
import dev.freshet.store.Warehouse;
import dev.freshet.store.object.FileSystemStore;
import dev.freshet.tables.TableWriter;
import dev.freshet.testkit.rowless.TableBuilder;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checks the metadata files that are written for a table whose objects hold no rows. */
class IcebergMetadataStoreTest {
    private static final Table TABLE = TableBuilder.of("polls").build();
    private static final String LAYOUT =
            ParquetWriter.computeLayout(TableWriter.getStoredColumns(TABLE, TABLE.schema()));

    @TempDir
    Path storeDirectory;

    private Warehouse warehouse;
    private Directory directory = Directory.empty(TABLE.id());

    @BeforeEach
    void open() {
        warehouse = new Warehouse(new FileSystemStore(storeDirectory), InstantSource.system(), Runnable::run);
        commit(new Change.BeginRevision(1, TABLE.schema()));
    }

    @Test
    void rewritesOnlyChangedManifestsAndListsEachObjectOnce() throws IOException {
        IcebergMetadataStore tables = createReplica(storeDirectory.toString());
        commit(new Change.ReplaceObjects(
                List.of(),
                IntStream.range(0, 4000)
                        .mapToObj(hour -> createObject(hour, LAYOUT))
                        .toList()));
        tables.getOrCreateMetadata(TABLE, directory);
        int first = listMetadataKeys().size();

        commit(new Change.ReplaceObjects(
                List.of(createObject(1000, LAYOUT).key()), List.of(createObject(4000, LAYOUT))));
        IcebergMetadataStore.MetadataFile second = tables.getOrCreateMetadata(TABLE, directory);

        assertThat(first).isGreaterThan(10);
        assertThat(listMetadataKeys())
                .as("two manifests, their list and the metadata")
                .hasSize(first + 4);
        assertThat(listDataKeys(second)).containsExactlyInAnyOrderElementsOf(directory.getReferencedKeys());
        assertThat(listMetadataKeys().stream().filter(key -> IcebergKeys.parseLastVersion(key) < directory.version()))
                .as("the old last manifest, list and metadata")
                .hasSize(3);
    }

    @Test
    void sharesMetadataBetweenReplicasButNotBetweenLocations() {
        IcebergMetadataStore.MetadataFile first =
                createReplica(storeDirectory.toString()).getOrCreateMetadata(TABLE, directory);
        List<String> keys = listMetadataKeys();

        assertThat(createReplica(storeDirectory.toString()).getOrCreateMetadata(TABLE, directory))
                .isEqualTo(first);
        assertThat(listMetadataKeys()).isEqualTo(keys);
        assertThat(createReplica("s3://restored")
                        .getOrCreateMetadata(TABLE, directory)
                        .json())
                .contains("s3://restored/tables/")
                .doesNotContain(storeDirectory.toString());
    }

    @Test
    void stampsMetadataWithTheCommitTime() {
        org.apache.iceberg.TableMetadata metadata =
                org.apache.iceberg.TableMetadataParser.fromJson(createReplica(storeDirectory.toString())
                        .getOrCreateMetadata(TABLE, directory)
                        .json());

        assertThat(List.of(
                        metadata.lastUpdatedMillis(),
                        metadata.currentSnapshot().timestampMillis(),
                        metadata.snapshotLog().get(0).timestampMillis()))
                .containsOnly(directory.committedAt().toEpochMilli());
    }

    @Test
    void servesDeletionVectorAsPositionDeletesOfItsObjectOnly() throws IOException {
        DataObject template = createObject(0, LAYOUT);
        DataObject edited = new DataObject(template.key(), template.range(), 100, 1, 0, LAYOUT, Map.of())
                .deleteRows(RowSet.of(70, 9, 10));
        commit(new Change.ReplaceObjects(List.of(), List.of(edited, createObject(1, LAYOUT))));

        List<FileScanTask> tasks =
                planFiles(createReplica(storeDirectory.toString()).getOrCreateMetadata(TABLE, directory));

        assertThat(tasks).extracting(task -> task.deletes().size()).containsExactly(1, 0);
        String location = tasks.get(0).file().location();
        String deleteFile =
                Sql.quoteString(tasks.get(0).deletes().get(0).location().substring("file://".length()));
        try (SqlEngine engine = openEngine();
                SqlSession session = engine.openSession()) {
            assertThat(session.queryList(
                            "SELECT file_path || ':' || pos FROM read_parquet(" + deleteFile + ")",
                            row -> row.getString(1)))
                    .containsExactly(location + ":9", location + ":10", location + ":70");
            assertThat(session.queryList(
                            "SELECT field_id FROM parquet_schema(" + deleteFile + ") WHERE field_id IS NOT NULL",
                            row -> row.getLong(1)))
                    .containsExactly(2147483546L, 2147483545L);
        }
    }

    @Test
    void rejectsObjectWithUnknownLayout() {
        commit(new Change.ReplaceObjects(List.of(), List.of(createObject(0, "without nested ids"))));

        assertThatThrownBy(() -> createReplica(storeDirectory.toString()).getOrCreateMetadata(TABLE, directory))
                .hasMessageContaining("Rebuild it");
    }

    @Test
    void omitsEndpointThatContainsPassword() {
        assertThat(StoreAddress.of("s3://bucket", Optional.of("https://me:secret@minio.test"), "here")
                        .clientDefaults())
                .containsEntry("client.region", "here")
                .doesNotContainKey("s3.endpoint");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SMALLINT      | BIGINT        | true
            INTEGER       | SMALLINT      | false
            INTEGER       | DOUBLE        | false
            BIGINT        | HUGEINT       | false
            FLOAT         | DOUBLE        | true
            DECIMAL(6,2)  | DECIMAL(30,2) | true
            DECIMAL(6,2)  | DECIMAL(7,3)  | false
            DECIMAL(7,2)  | DECIMAL(6,2)  | false
            JSON          | VARCHAR       | true
            VARCHAR       | JSON          | false
            VARCHAR       | INTERVAL      | false
            TIMESTAMP     | TIMESTAMP_S   | false
            DATE          | TIMESTAMP     | false
            INTEGER[]     | BIGINT[]      | false
            """)
    void servesChangedTypeOnlyIfPromotionEqualsCast(String stored, String expected, boolean served) {
        assertThat(IcebergTypes.isReadableAs(new Column(1, "v", stored), new Column(1, "v", expected)))
                .isEqualTo(served);
    }

    private IcebergMetadataStore createReplica(String store) {
        return new IcebergMetadataStore(
                warehouse, StoreAddress.of(store, Optional.empty(), ""), this::openEngine, storeDirectory);
    }

    private void commit(Change change) {
        directory = directory.preview(List.of(change));
    }

    private List<String> listMetadataKeys() {
        return warehouse.getStore().list(IcebergKeys.getKeyPrefix(TABLE.id()));
    }

    private SqlEngine openEngine() {
        return new SqlEngine(
                new SqlEngine.ResourceLimits(List.of(storeDirectory), storeDirectory.resolve("spill"), 256L << 20, 1));
    }

    private List<String> listDataKeys(IcebergMetadataStore.MetadataFile metadata) throws IOException {
        return planFiles(metadata).stream()
                .map(task -> task.file().location().replace("file://" + storeDirectory + "/", ""))
                .toList();
    }

    private static List<FileScanTask> planFiles(IcebergMetadataStore.MetadataFile metadata) throws IOException {
        InMemoryFileIO files = new InMemoryFileIO() {
            @Override
            public InputFile newInputFile(String location) {
                return org.apache.iceberg.Files.localInput(location.substring("file://".length()));
            }
        };
        List<FileScanTask> planned = new ArrayList<>();
        try (CloseableIterable<FileScanTask> tasks = new BaseTable(
                        new StaticTableOperations(metadata.location(), files), "polls")
                .newScan()
                .planFiles()) {
            tasks.forEach(planned::add);
        }
        return planned;
    }

    private static DataObject createObject(int hour, String layout) {
        UUID name = UUID.nameUUIDFromBytes(Integer.toString(hour).getBytes(StandardCharsets.UTF_8));
        Instant start = Instant.EPOCH.plusSeconds(3600L * hour);
        return new DataObject(
                DataObject.getKeyPrefix(TABLE.id()) + "1-" + name + ".parquet",
                new TimeRange(start, start.plusSeconds(1)),
                1,
                100,
                0,
                layout,
                Map.of());
    }
}
