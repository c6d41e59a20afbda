package dev.freshet.bench.definitions;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.engine.SqlEngine;
import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.scheduler.definitions.DefinitionService;
import dev.freshet.store.Warehouse;
import dev.freshet.store.object.FileSystemStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.FileUtils;

/** The cost of applying many definitions, without the rest of the server. */
public final class DefinitionsScenario implements Scenario {
    private static final List<String> LEVELS = List.of("""
            files: "feeds/%1$d/{poller}_*.csv"
            columns: {polled_at: timestamp, router: text, octets: bigint}
            time: polled_at
            """, """
            sql: SELECT time_bucket(INTERVAL 5 MINUTE, polled_at) AS slot, router, sum(octets) AS octets FROM t%1$d_0 GROUP BY ALL
            time: slot
            """, """
            sql: SELECT date_trunc('day', slot) AS day, router, max(octets) AS peak FROM t%1$d_1 GROUP BY ALL
            time: day
            """, """
            sql: |
              SELECT slot, f.router, octets / peak AS share
              FROM t%1$d_1 f JOIN t%1$d_2 d ON d.router = f.router AND d.day = date_trunc('day', f.slot)
            time: slot
            """);

    @Override
    public String getName() {
        return "definitions";
    }

    @Override
    public String getDescription() {
        return "Applying many definitions, one edit among them, and a restart (tables=1400)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        int count = options.getInt("tables", 1400);
        Path directory = Files.createTempDirectory("freshet-definitions");
        try {
            Path tables = Files.createDirectories(directory.resolve("tables"));
            for (int i = 0; i < count; i++) {
                int feed = i / LEVELS.size();
                int level = i % LEVELS.size();
                Files.writeString(
                        tables.resolve("t" + feed + "_" + level + ".yaml"),
                        LEVELS.get(level).formatted(feed));
            }
            report.printFigure(
                    "first start",
                    Samples.measureMillis(() -> applyDefinitions(startDefinitionService(directory))),
                    "ms");
            report.printFigure(
                    "restart", Samples.of(0, 3, () -> applyDefinitions(startDefinitionService(directory))), "ms");
            DefinitionService running = startDefinitionService(directory);
            report.printFigure(
                    "scanning an unchanged directory", Samples.of(1, 10, () -> applyDefinitions(running)), "ms");
            report.printFigure(
                    "one edit",
                    Samples.of(0, 3, () -> {
                        Files.writeString(tables.resolve("t0_0.yaml"), "# edited\n", StandardOpenOption.APPEND);
                        applyDefinitions(running);
                    }),
                    "ms");
        } finally {
            FileUtils.deleteQuietly(directory.toFile());
        }
    }

    private static DefinitionService startDefinitionService(Path directory) {
        return new DefinitionService(
                new Warehouse(new FileSystemStore(directory.resolve("store")), InstantSource.system(), Runnable::run),
                Optional.of(directory.resolve("tables")),
                () -> new SqlEngine(new SqlEngine.ResourceLimits(List.of(), directory.resolve("spill"), 512L << 20, 1)),
                path -> true,
                definition -> {});
    }

    private static void applyDefinitions(DefinitionService definitions) {
        List<DefinitionProblem> problems = definitions.applyDirectory();
        if (!problems.isEmpty()) {
            throw new IllegalStateException(problems.toString());
        }
    }
}
