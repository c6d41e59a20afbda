package dev.freshet.bench.formats;

import com.sun.management.OperatingSystemMXBean;
import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.definitions.compile.CatalogCompiler;
import dev.freshet.definitions.compile.ChangeValidator;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.formats.FeedFile;
import dev.freshet.formats.TimeLimits;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.store.cache.FileStoreObjects;
import dev.freshet.store.object.FileSystemStore;
import dev.freshet.tables.FeedLoader;
import dev.freshet.tables.ObjectStager;
import dev.freshet.tables.TableWriter;
import dev.freshet.testkit.Project;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;

/** Runs Freshet's reader and the engine alone in this process, each from files to Parquet. */
final class ReaderComparison implements AutoCloseable {
    static final String COLUMNS =
            "columns: {polled_at: timestamp, router: text, iface: text, in_octets: bigint, out_octets: bigint, errors: int, cpu: double}\n";
    static final String TYPES =
            "{polled_at: 'TIMESTAMP', router: 'VARCHAR', iface: 'VARCHAR', in_octets: 'BIGINT', out_octets: 'BIGINT', errors: 'INTEGER', cpu: 'DOUBLE'}";

    private static final OperatingSystemMXBean SYSTEM =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

    /** One side of a comparison. {@code load} returns the number of rows that it wrote. */
    record Contender(String name, LongSupplier load) {}

    private final Path directory = Files.createTempDirectory("freshet-formats");
    private final SqlEngine engine = new SqlEngine(new SqlEngine.ResourceLimits(
            List.of(directory, Project.getRoot()),
            directory.resolve("spill"),
            1L << 30,
            Runtime.getRuntime().availableProcessors()));
    private final FeedLoader loader = new FeedLoader(new SqlValidator(engine), directory);
    private final TableWriter writer = new TableWriter(
            new FileStoreObjects(new FileSystemStore(directory.resolve("store"))), directory, InstantSource.system());

    ReaderComparison() throws IOException {}

    static String buildCsvScan(List<Path> files, String options) {
        return "FROM read_csv(" + Sql.formatFileList(files) + ", auto_detect = false, header = true" + options
                + ", columns = " + TYPES + ")";
    }

    static FeedFile toFeedFile(int id, Path path) {
        return new FeedFile(id, "file" + id, path, Map.of(), Optional.empty(), Optional.empty(), 0);
    }

    /** {@code keys} may replace the columns of the polls. */
    Table defineTable(String keys) {
        DefinitionFile file = DefinitionFile.of(
                "polls",
                "files: '*'\ntime: polled_at\npartition: 5m\n" + (keys.contains("columns:") ? "" : COLUMNS) + keys);
        return new CatalogCompiler(engine)
                .compile(Catalog.EMPTY, List.of(file), ChangeValidator.NONE)
                .tables()
                .get(0);
    }

    Path resolveFile(String name) {
        return directory.resolve(name);
    }

    /** Returns the number of rows that were written. */
    long copyRows(String query, Path file, String options) {
        try (SqlSession session = engine.openSession()) {
            return session.queryOne(
                    "COPY (" + query + ") TO " + Sql.quoteString(file.toString()) + " (" + options + ", RETURN_FILES)",
                    row -> row.getLong(1));
        }
    }

    Contender useEngine(String query) {
        return new Contender(
                "DuckDB alone",
                () -> copyRows(
                        query, resolveFile("alone.parquet"), "FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1"));
    }

    Contender useFreshet(String name, String keys, List<Path> paths) {
        Table table = defineTable(keys);
        List<FeedFile> files = IntStream.range(0, paths.size())
                .mapToObj(index -> toFeedFile(index, paths.get(index)))
                .toList();
        return new Contender(name, () -> loadFiles(table, files));
    }

    long loadFiles(Table table, List<FeedFile> files) {
        try (SqlSession session = engine.openSession();
                ObjectStager stager = writer.createStager(Directory.empty(table.id()))) {
            return loader.load(session, stager, table, files, TimeLimits.NONE).objects().stream()
                    .mapToLong(DataObject::rows)
                    .sum();
        }
    }

    /** Times both in alternating rounds, after a warm-up, and returns the ratio of the median elapsed times. */
    double compare(BenchReport report, String label, int roundCount, Contender baseline, Contender subject)
            throws Exception {
        List<Contender> contenders = List.of(baseline, subject);
        List<Samples> elapsed = List.of(new Samples(), new Samples());
        long[] cpuNanos = new long[2];
        for (int round = -Math.max(1, roundCount / 5); round < roundCount; round++) {
            long[] rowCounts = new long[2];
            for (int side : new int[] {0, 1}) {
                long cpuBefore = SYSTEM.getProcessCpuTime();
                double millis = Samples.measureMillis(
                        () -> rowCounts[side] = contenders.get(side).load().getAsLong());
                if (round >= 0) {
                    elapsed.get(side).add(millis);
                    cpuNanos[side] += SYSTEM.getProcessCpuTime() - cpuBefore;
                }
            }
            if (rowCounts[0] != rowCounts[1]) {
                throw new IllegalStateException(
                        label + ": " + subject.name() + " loaded " + rowCounts[1] + " rows, expected " + rowCounts[0]);
            }
        }
        report.printFigure(label + ": " + baseline.name(), elapsed.get(0), "ms");
        report.printFigure(label + ": " + subject.name(), elapsed.get(1), "ms");
        report.printFigure(
                label + ": ratio of CPU time", (double) cpuNanos[1] / (double) Math.max(1, cpuNanos[0]), "x");
        return elapsed.get(1).getMedian() / elapsed.get(0).getMedian();
    }

    @Override
    public void close() {
        engine.close();
        FileUtils.deleteQuietly(directory.toFile());
    }
}
