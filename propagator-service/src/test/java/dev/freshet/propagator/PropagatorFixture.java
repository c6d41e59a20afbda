package dev.freshet.propagator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.bus.message.Job;
import dev.freshet.bus.message.JobEnded;
import dev.freshet.definitions.compile.CatalogCompiler;
import dev.freshet.definitions.compile.ChangeValidator;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.feed.PreparedLoad;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.propagation.StatePolicy;
import dev.freshet.model.schema.Column;
import dev.freshet.model.time.TimePartitioning;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.propagator.job.JobRunner;
import dev.freshet.propagator.maintenance.GarbageCollector;
import dev.freshet.propagator.update.EngineRowWriter;
import dev.freshet.propagator.update.IncrementalPlanCache;
import dev.freshet.propagator.update.StateChecksumVerifier;
import dev.freshet.propagator.update.UpdateResources;
import dev.freshet.propagator.verify.TableVerifier;
import dev.freshet.propagator.verify.VerificationResult;
import dev.freshet.store.Warehouse;
import dev.freshet.store.cache.FileStoreObjects;
import dev.freshet.store.log.TableLog;
import dev.freshet.store.object.FileSystemStore;
import dev.freshet.tables.ObjectStager;
import dev.freshet.tables.OpenRelation;
import dev.freshet.tables.TableReader;
import dev.freshet.tables.TableWriter;
import dev.freshet.tables.incremental.KeyIndexCache;
import dev.freshet.tables.sql.UpdateSql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * A propagator on the real engine and a directory store, without Kafka, over one raw table {@code polls(t, k, v, x)}.
 */
abstract class PropagatorFixture {
    static final String POLLS = "{files: '*.csv', columns: {t: timestamp, k: text, v: bigint, x: double}, time: t";

    /** So low that tables of a few rows get key indexes and deletion vectors. */
    private static final int SMALL_OBJECT_ROW_COUNT = 3;

    private final InstantSource clock = InstantSource.system();
    SqlEngine engine;
    SqlSession session;
    TableReader reader;
    TableWriter writer;
    private UpdateResources resources;
    private @Nullable JobRunner runner;
    StatePolicy policy = StatePolicy.DEFAULT;
    FileSystemStore store;
    Warehouse warehouse;

    @BeforeEach
    void open(@TempDir Path temporaryDirectory) throws IOException {
        // Unless quoted, the engine reads this name as a glob pattern and a Hive partition.
        Path rootDirectory = temporaryDirectory.resolve("k=1 [a]");
        Path scratch = Files.createDirectories(rootDirectory.resolve("scratch"));
        store = new FileSystemStore(rootDirectory.resolve("store"));
        warehouse = new Warehouse(store, clock, Runnable::run);
        engine = new SqlEngine(new SqlEngine.ResourceLimits(
                List.of(store.getRoot(), scratch), scratch.resolve("spill"), getEngineMemoryBytes(), 2));
        session = engine.openSession();

        reader = new TableReader(new FileStoreObjects(store));
        writer = new TableWriter(new FileStoreObjects(store), scratch, InstantSource.system());
        resources = new UpdateResources(
                reader,
                writer,
                new IncrementalPlanCache(new SqlValidator(engine)),
                new KeyIndexCache(scratch, 1L << 30, SMALL_OBJECT_ROW_COUNT),
                new StateChecksumVerifier(new FileStoreObjects(store)),
                clock);
        define("polls", POLLS + "}");
    }

    long getEngineMemoryBytes() {
        return 1L << 30;
    }

    @AfterEach
    void close() {
        session.close();
        engine.close();
    }

    void define(String name, String yaml) {
        defineAll(Map.of(name, yaml));
    }

    void defineAll(Map<String, String> yamlByName) {
        List<DefinitionFile> files = yamlByName.entrySet().stream()
                .map(entry -> DefinitionFile.of(entry.getKey(), entry.getValue()))
                .toList();
        warehouse
                .getCatalogLog()
                .commit(before -> new CatalogCompiler(engine)
                        .compile(before, files, ChangeValidator.NONE)
                        .toCatalog(before)
                        .getTables());
        yamlByName.forEach((name, yaml) -> assertThat(
                        warehouse.getCatalogLog().fetchLatest().findTable(name).map(Table::yaml))
                .contains(yaml));
    }

    /** Defines a derived table whose time column is {@code t}. */
    void defineDerived(String name, String sql, String... keys) {
        define(name, "time: t\n" + String.join("\n", keys) + "\nsql: |\n" + sql.indent(2));
    }

    /** Loads the rows of a query as a new file of {@code polls}. */
    void load(String query) {
        writeFile("polls", 0, query, false);
    }

    /** Makes the rows of {@code query} the content of file {@code id}, rewriting the objects that hold its old rows as ingest does. */
    void replaceFile(String source, long id, String query) {
        writeFile(source, id, query, true);
    }

    private void writeFile(String source, long id, String query, boolean replaces) {
        Table table = getTable(source);
        TableLog log = warehouse.getLog(table);
        log.commit(head -> PreparedLoad.proposeRevision(table, head));
        Directory base = log.fetchLatest();
        String fileId = Column.FILE_ID.name();
        List<DataObject> holders = base.published().objects().getAll().stream()
                .filter(object -> {
                    DataObject.ColumnStatistics ids = object.statistics().get(Column.FILE_ID.id());
                    return replaces
                            && Long.parseLong(ids.min().orElseThrow()) <= id
                            && id <= Long.parseLong(ids.max().orElseThrow());
                })
                .toList();
        try (ObjectStager stager = writer.createStager(base);
                OpenRelation old = reader.openObjects(TableWriter.getStoredColumns(table, table.schema()), holders)) {
            String rows = "SELECT *, " + id + " AS " + fileId + " FROM (" + query + ") AS file("
                    + String.join(", ", table.schema().getColumnNames()) + ")";
            List<DataObject> objects = new ArrayList<>(stager.writeRows(session, table, rows, 0));
            TimeRanges partitions = table.getPartitioning()
                    .roundOutward(new TimeRanges(
                            objects.stream().map(DataObject::range).toList()));
            if (!holders.isEmpty()) {
                partitions = partitions.union(UpdateSql.findPartitions(
                        session, table, "FROM (" + old.sql() + ") WHERE " + fileId + " = " + id));
                objects.addAll(
                        stager.writeRows(session, table, "FROM (" + old.sql() + ") WHERE " + fileId + " <> " + id, 0));
            }
            stager.upload(objects);
            CommitProposal load = CommitProposal.of(
                    Commit.Kind.LOAD,
                    new Change.ReplaceObjects(
                            holders.stream().map(DataObject::key).toList(), objects),
                    new Change.Stamp(partitions));
            log.commit(head -> Optional.of(load));
        }
    }

    /** Runs a kind of job on every table that takes it, in order, until none has more to do. */
    void runJobs(Job.Kind kind) {
        runJobs(kind, TimeRanges.ALL);
    }

    /** Runs jobs that are limited to {@code ranges}, as the parts of a split job are. */
    void runJobs(Job.Kind kind, TimeRanges ranges) {

        Catalog catalog = warehouse.getCatalogLog().fetchLatest();
        for (Table table : catalog.getTables()) {
            JobEnded.Result result = kind == Job.Kind.UPDATE && table.findFeed().isPresent()
                    ? JobEnded.Result.DONE
                    : JobEnded.Result.MORE;
            while (result == JobEnded.Result.MORE) {
                Job job = new Job("job", "worker", kind, table.id(), catalog.getVersion(), ranges, Duration.ZERO);
                result = runJob(job).result();
            }
            assertThat(result).isEqualTo(JobEnded.Result.DONE);
        }
    }

    JobEnded runJob(Job job) {
        if (runner == null) {
            runner = new JobRunner(
                    warehouse,
                    new GarbageCollector(warehouse, clock, Duration.ofDays(1), Duration.ZERO),
                    policy,
                    clock);
        }
        return runner.runJob(job, new EngineRowWriter(session, resources));
    }

    Table getTable(String name) {
        return warehouse.getCatalogLog().fetchLatest().getTable(name);
    }

    Directory getDirectory(String name) {
        return warehouse.getLog(getTable(name)).fetchLatest();
    }

    Propagation getPropagation(String name) {
        return Propagation.of(
                warehouse.getCatalogLog().fetchLatest(), getTable(name), getDirectory(name), warehouse::fetchReadable);
    }

    Commit getLastCommit(String name) {
        long version = getDirectory(name).version();
        return warehouse
                .getLog(getTable(name))
                .readCommits(version - 1, version)
                .get(0);
    }

    List<Commit> getCommits(String name) {
        return warehouse
                .getLog(getTable(name))
                .readCommits(0, getDirectory(name).version());
    }

    VerificationResult verify(String name) {
        return new TableVerifier(warehouse, engine, reader, Duration.ofMinutes(5)).verify(name);
    }

    /** The rows of {@code sql} over the tables, as sorted text. */
    List<String> queryRows(String sql) {
        return queryRows(sql, Map.of());
    }

    /** As {@link #queryRows(String)}, with the queries in {@code overrides} in place of the tables of their names. */
    List<String> queryRows(String sql, Map<String, String> overrides) {
        Map<String, String> tables = new HashMap<>(overrides);
        for (Table table : warehouse.getCatalogLog().fetchLatest().getTables()) {
            if (sql.contains(table.name())) {
                tables.computeIfAbsent(
                        table.name(),
                        name -> reader.open(table, warehouse.fetchReadable(table), TimeRanges.ALL)
                                .sql());
            }
        }
        return session.queryList(
                "SELECT answer::VARCHAR FROM (" + Sql.withRelations(tables, sql) + ") AS answer ORDER BY 1",
                row -> row.getString(1));
    }

    void assertMatchesQuery(String name) {
        assertThat(getPropagation(name).findError()).isEmpty();
        assertThat(queryRows("FROM " + name))
                .as(name)
                .isNotEmpty()
                .isEqualTo(queryRows(getTable(name).sql().orElseThrow()));
    }

    /** One row for each of the first {@code hours} hours of 2025. */
    static String selectHourlyRows(int hours) {
        return "SELECT TIMESTAMP '2025-01-01' + to_hours(range), 'a', range, range / 4 FROM range(" + hours + ")";
    }

    static String selectRow(String time, long value) {
        return "SELECT TIMESTAMP '" + time + "', 'a', " + value + ", 0.5";
    }

    static TimeRanges getHourRange(String start) {
        return TimeRanges.of(TimePartitioning.of(Duration.ofHours(1)).getPartition(Instant.parse(start)));
    }
}
