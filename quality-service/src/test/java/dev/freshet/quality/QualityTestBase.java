package dev.freshet.quality;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.freshet.checks.CheckResult;
import dev.freshet.checks.CheckResultLog;
import dev.freshet.checks.UnresolvedFailure;
import dev.freshet.definitions.compile.CatalogCompiler;
import dev.freshet.definitions.compile.ChangeValidator;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.FileIds;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.ReleaseGate;
import dev.freshet.model.feed.PreparedLoad;
import dev.freshet.model.schema.Column;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.quality.analysis.AnalysisService;
import dev.freshet.quality.anomaly.AnomalyDetector;
import dev.freshet.quality.check.CheckRunner;
import dev.freshet.quality.engine.CheckedTable;
import dev.freshet.quality.engine.QualityEngine;
import dev.freshet.quality.sketch.SketchStore;
import dev.freshet.store.Warehouse;
import dev.freshet.store.cache.FileStoreObjects;
import dev.freshet.store.cache.LocalObjects;
import dev.freshet.store.log.CommitOutcome;
import dev.freshet.store.log.TableLog;
import dev.freshet.store.object.FileSystemStore;
import dev.freshet.tables.ObjectStager;
import dev.freshet.tables.TableReader;
import dev.freshet.tables.TableWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;

/** The quality service's classes on the real engine and a directory store, without Kafka or threads. */
public abstract class QualityTestBase {
    protected static final Path RESOURCES = Path.of("src", "test", "resources");
    protected static final Instant START = Instant.parse("2025-01-06T00:00:00Z");
    protected static final String POLLS =
            "files: '**.csv'\ncolumns: {polled_at: timestamp, router: text, cpu: int}\ntime: polled_at\n";

    private static final Path HOME = Path.of("target", "rig-" + UUID.randomUUID());
    private static final SqlEngine ENGINE =
            new SqlEngine(new SqlEngine.ResourceLimits(List.of(HOME, RESOURCES), HOME.resolve("spill"), 1L << 30, 2));
    private static final CatalogCompiler COMPILER = new CatalogCompiler(ENGINE);
    private static final QualityEngine WORKBENCH = new QualityEngine(() -> ENGINE, Duration.ofMinutes(1));

    protected Instant now = Instant.parse("2026-01-01T00:00:00Z");

    /** The keys of the objects that were read, in order. */
    protected final List<String> fetched = new ArrayList<>();

    protected final FileSystemStore store =
            new FileSystemStore(HOME.resolve(UUID.randomUUID().toString()));
    protected final Warehouse warehouse = new Warehouse(store, InstantSource.system(), Runnable::run);
    private final LocalObjects local = new FileStoreObjects(store);
    private final TableReader reader = new TableReader(new RecordingObjects());
    private final Map<String, List<DataObject>> objectsByPath = new HashMap<>();
    protected final SketchStore sketchStore = new SketchStore(store, reader);
    protected final CheckRunner checkRunner = new CheckRunner(warehouse, WORKBENCH, reader, sketchStore, () -> now);
    protected final AnomalyDetector anomalyDetector =
            new AnomalyDetector(store, WORKBENCH, reader, checkRunner, () -> now);
    protected final AnalysisService inquiries = new AnalysisService(warehouse, WORKBENCH, reader, sketchStore);

    @AfterEach
    void deleteStore() throws IOException {
        FileUtils.deleteDirectory(HOME.toFile());
    }

    protected void defineTable(String name, String yaml) {
        warehouse
                .getCatalogLog()
                .commit(before -> COMPILER.compile(before, List.of(DefinitionFile.of(name, yaml)), ChangeValidator.NONE)
                        .toCatalog(before)
                        .getTables());
        assertThat(table(name).yaml()).isEqualTo(yaml);
    }

    /** Defines {@code polls} with one check, {@code c}. */
    protected void defineCheck(String check) {
        defineTable("polls", POLLS + "checks: {c: " + check + "}");
    }

    /** Loads a file of {@code polls} whose rows are each a minute after {@link #START}, a router and a cpu. */
    protected void loadPolls(String path, String values) {
        loadFile(
                "polls",
                path,
                "SELECT " + Sql.formatTimestamp(START) + " + to_minutes(m), r, c FROM (VALUES " + values
                        + ") AS rows(m, r, c)");
    }

    /** Loads the rows of {@code query} as a file, replacing the file's earlier rows. */
    protected void loadFile(String name, String path, String query) {
        Table table = table(name);
        TableLog log = warehouse.getLog(table);
        log.commit(head -> PreparedLoad.proposeRevision(table, head));
        String columns = Sql.join(table.schema().getColumnNames(), Sql::quoteIdentifier);
        try (SqlSession session = ENGINE.openSession();
                ObjectStager staging =
                        new TableWriter(local, HOME, InstantSource.system()).createStager(log.fetchLatest())) {
            List<DataObject> added = staging.writeRows(
                    session,
                    table,
                    "SELECT *, 0 AS " + Column.FILE_ID.name() + " FROM (" + query + ") AS file(" + columns + ")",
                    0);
            staging.upload(added);
            List<DataObject> removed = Objects.requireNonNullElse(objectsByPath.put(path, added), List.of());
            TimeRanges changed = new TimeRanges(Stream.concat(added.stream(), removed.stream())
                    .map(DataObject::range)
                    .toList());
            List<Change> changes = new ArrayList<>(ReleaseGate.getRequiredChanges(table, log.fetchLatest()));
            changes.add(new Change.ReplaceObjects(
                    removed.stream().map(DataObject::key).toList(), added));
            changes.add(new Change.Stamp(table.getPartitioning().roundOutward(changed)));
            changes.add(new Change.RecordFiles(List.of(record(path, query, added))));
            commitChanges(name, changes.toArray(Change[]::new));
        }
    }

    protected void commitChanges(String name, Change... changes) {
        assertThat(warehouse
                        .getLog(table(name))
                        .commit(head -> Optional.of(CommitProposal.of(Commit.Kind.LOAD, changes))))
                .isInstanceOf(CommitOutcome.Committed.class);
    }

    /** Evaluates the checks of {@code polls}, and returns the results that this appended. */
    protected List<CheckResult> run() {
        long before = openResultLog().streamResults().count();
        checkRunner.evaluateChecks(warehouse.getCatalogLog().fetchLatest(), table("polls"));
        return Lists.reverse(openResultLog().streamResults().toList()).stream()
                .skip(before)
                .toList();
    }

    /** The unresolved failures of the check {@code c}. */
    protected List<UnresolvedFailure> breaches() {
        return openResultLog().fetchLatest().state().checks().get("c").failures();
    }

    protected CheckResultLog openResultLog() {
        return new CheckResultLog(warehouse, table("polls"));
    }

    protected Table table(String name) {
        return warehouse.getCatalogLog().fetchLatest().getTable(name);
    }

    protected CheckedTable checked(String name) {
        return new CheckedTable(table(name), warehouse.getLog(table(name)).fetchLatest(), List.of());
    }

    protected <T> List<T> list(String query, SqlSession.ResultReader<T> row) {
        return WORKBENCH.runInSession(session -> session.queryList(query, row));
    }

    protected static TimeRanges hours(int from, int to) {
        return TimeRanges.between(START.plus(Duration.ofHours(from)), START.plus(Duration.ofHours(to)));
    }

    private FileRecord record(String path, String content, List<DataObject> objects) {
        long rows = objects.stream().mapToLong(DataObject::rows).sum();
        Optional<TimeRange> range = objects.stream().map(DataObject::range).reduce(TimeRange::span);
        return new FileRecord(
                path,
                FileIds.getFirstId(Integer.toUnsignedLong(path.hashCode())),
                FileRecord.State.LOADED,
                "",
                1,
                content,
                0,
                rows,
                0,
                0,
                0,
                Optional.empty(),
                range,
                Optional.empty(),
                false,
                Optional.empty(),
                List.of(),
                now,
                now,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }

    private final class RecordingObjects implements LocalObjects {
        @Override
        public Path getDirectory() {
            return local.getDirectory();
        }

        @Override
        public Lease fetch(List<DataObject> objects) {
            objects.forEach(object -> fetched.add(object.key()));
            return local.fetch(objects);
        }

        @Override
        public boolean repair(List<DataObject> objects) {
            return local.repair(objects);
        }

        @Override
        public void upload(DataObject object, Path file) {
            local.upload(object, file);
        }
    }
}
