package dev.freshet.ingest.file;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.message.FeedMessage;
import dev.freshet.definitions.compile.CatalogCompiler;
import dev.freshet.definitions.compile.ChangeValidator;
import dev.freshet.definitions.compile.CompilationResult;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.ingest.feed.FeedSupervisor;
import dev.freshet.ingest.feed.IngestContext;
import dev.freshet.ingest.http.FeedCommands;
import dev.freshet.landing.DirectoryLandingArea;
import dev.freshet.landing.FeedSource;
import dev.freshet.landing.ProgramRegistry;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.store.Warehouse;
import dev.freshet.store.cache.FileStoreObjects;
import dev.freshet.store.cache.LocalObjects;
import dev.freshet.store.files.FileRecordStore;
import dev.freshet.store.log.TableLog;
import dev.freshet.store.object.FileSystemStore;
import dev.freshet.store.object.ObjectStore;
import dev.freshet.tables.OpenRelation;
import dev.freshet.tables.TableReader;
import dev.freshet.tables.TableWriter;
import dev.freshet.tables.feed.FeedReports;
import dev.freshet.tables.feed.FeedViewReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** An ingest replica on real folders and the real engine, with one feed, {@code polls}. Several may share a home. */
final class TestReplica implements AutoCloseable {
    static final String POLLS = """
            files: "polls/**"
            columns: {polled_at: timestamp, octets: bigint}
            time: polled_at
            """;

    static final int MAX_UPLOAD_BYTES = 10_000;

    private static final Instant START = Instant.parse("2025-01-01T00:00:00Z");

    final Path root;
    final Warehouse warehouse;
    final IngestContext context;
    final FeedCommands commands;
    final FileFeeds feeds;
    final AtomicInteger loadedFileCount = new AtomicInteger();
    volatile Duration clockOffset = Duration.ZERO;
    volatile Predicate<String> ownsKey = key -> true;
    volatile Consumer<FeedMessage> sender = message -> {};
    private final Path home;
    private final SqlEngine engine;
    private final FeedSource source;
    private final FeedReports reports;
    private final FeedSupervisor supervisor;

    TestReplica(Path home) throws IOException {
        this(home, ProgramRegistry.EMPTY, UnaryOperator.identity());
    }

    TestReplica(Path home, ProgramRegistry programs, UnaryOperator<ObjectStore> storeFaults) throws IOException {
        this(home, programs, storeFaults, FileFeeds.Options.DEFAULT_MAX_RECENT_RECORD_COUNT);
    }

    TestReplica(Path home, ProgramRegistry programs, UnaryOperator<ObjectStore> storeFaults, int maxRecentRecordCount)
            throws IOException {
        this.home = home.toRealPath();
        this.root = Files.createDirectories(this.home.resolve("landing"));
        Path scratch = Files.createTempDirectory(this.home, "scratch");
        FileSystemStore store = new FileSystemStore(this.home.resolve("store"));
        LocalObjects local = new FileStoreObjects(store);
        this.warehouse = new Warehouse(storeFaults.apply(store), InstantSource.system(), Runnable::run);
        this.engine = new SqlEngine(
                new SqlEngine.ResourceLimits(List.of(this.home), scratch.resolve("spill"), 256L << 20, 2));
        this.source =
                new FeedSource(new DirectoryLandingArea(root, List.of(root.resolve("tables"))), programs, scratch);
        TableWriter writer = new TableWriter(local, scratch, InstantSource.system());
        TableReader reader = new TableReader(local, () -> new FeedViewReader(source, engine, writer));
        this.context = new IngestContext(
                warehouse,
                engine,
                reader,
                writer,
                FileRecordStore.createMapped(store, scratch),
                () -> Instant.now().plus(clockOffset));
        this.reports = new FeedReports(store, local);
        this.feeds = new FileFeeds(
                context,
                source,
                new FileFeeds.Options(2, Duration.ofHours(1), maxRecentRecordCount),
                new FileFeeds.Peers(key -> ownsKey.test(key), message -> sender.accept(message)),
                (table, files) -> loadedFileCount.addAndGet(files.size()));
        this.supervisor = new FeedSupervisor(warehouse, List.of(feeds), id -> ownsKey.test(id));
        this.commands = new FeedCommands(context, source.landing(), MAX_UPLOAD_BYTES, feeds::onMessage);
        feeds.start();
        supervisor.start();
    }

    /** A file with one row for each number: it is the row's value, and the hours from the start to its time. */
    static String buildCsv(int... hours) {
        return "polled_at,octets\n" + buildLines(hours);
    }

    static String buildLines(int... hours) {
        return IntStream.of(hours)
                .mapToObj(hour -> toInstant(hour) + "," + hour + "\n")
                .collect(Collectors.joining());
    }

    static Instant toInstant(int hour) {
        return START.plus(Duration.ofHours(hour));
    }

    static TimeRanges toHourRanges(int... hours) {
        return TimeRanges.unionOf(
                IntStream.of(hours).mapToObj(hour -> TimeRanges.between(toInstant(hour), toInstant(hour + 1))));
    }

    /** Defines the usual feed, which does not wait for files to settle, with more keys. */
    void defineTable(String... keys) {
        defineTableAs(POLLS + "settle: 0s\n" + String.join("\n", keys));
    }

    void defineTableAs(String yaml) {
        warehouse.getCatalogLog().commit(before -> {
            CompilationResult compiled = new CatalogCompiler(engine)
                    .compile(before, List.of(DefinitionFile.of("polls", yaml)), ChangeValidator.NONE);
            assertThat(compiled.problems()).isEmpty();
            return compiled.tables();
        });
    }

    void alterTable(UnaryOperator<Table> change) {
        warehouse
                .getCatalogLog()
                .commit(before -> before.getTables().stream().map(change).toList());
    }

    void rebuildTable() {
        alterTable(table ->
                table.withRevision(warehouse.getCatalogLog().getCached().getVersion() + 1));
    }

    void writeFile(String path, String content) throws IOException {
        Path target = root.resolve(path);
        Files.createDirectories(target.getParent());
        Files.move(
                Files.writeString(Files.createTempFile(home, "staged", ""), content),
                target,
                StandardCopyOption.ATOMIC_MOVE);
    }

    void appendToFile(String path, String content) throws IOException {
        Files.writeString(root.resolve(path), content, StandardOpenOption.APPEND);
    }

    CompletableFuture<Long> startScan() {
        return supervisor
                .scanFeeds(warehouse.getCatalogLog().fetchLatest().getVersion(), id -> true)
                .get(getTable().id());
    }

    /** Returns the version that has dealt with all that has landed. */
    long sync() {
        return startScan().orTimeout(1, TimeUnit.MINUTES).join();
    }

    Table getTable() {
        return warehouse.getCatalogLog().fetchLatest().getTable("polls");
    }

    TableLog getLog() {
        return warehouse.getLog(getTable());
    }

    Directory getDirectory() {
        return getLog().fetchLatest();
    }

    TimeRanges findChangedRanges(long version) {
        return getDirectory().published().stamps().findChangedSince(version);
    }

    FileRecord getFile(String path) {
        return listFiles().stream()
                .filter(file -> file.path().equals(path))
                .findFirst()
                .orElseThrow();
    }

    List<FileRecord> listFiles() {
        return reports.streamFiles(getTable(), getDirectory()).toList();
    }

    /** The values of the table's rows, in order. */
    List<Integer> selectValues() {
        return selectColumn("octets").stream().map(Integer::valueOf).toList();
    }

    List<String> selectColumn(String column) {
        try (OpenRelation rows = context.reader().open(getTable(), getDirectory(), TimeRanges.ALL)) {
            return queryStrings("SELECT " + column + " FROM (" + rows.sql() + ") ORDER BY octets");
        }
    }

    /** Each rejected row as its path, line and reason. */
    List<String> listRejects() {
        try (OpenRelation rows =
                reports.openRejects(Map.of("polls", reports.listFilesWithRejects(getDirectory())), Map.of())) {
            return queryStrings(
                    "SELECT path || ':' || line || ' ' || reason FROM (" + rows.sql() + ") ORDER BY path, line");
        }
    }

    void stopLoading() {
        supervisor.close();
    }

    @Override
    public void close() {
        supervisor.close();
        source.landing().close();
        engine.close();
    }

    private List<String> queryStrings(String query) {
        try (SqlSession session = engine.openSession()) {
            return session.queryList(query, result -> result.getString(1));
        }
    }
}
