package dev.freshet.bench.polls;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.engine.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.apache.commons.io.FileUtils;

/**
 * Whether tables over one source range would gain from sharing a scan. The engine alone computes four siblings twice:
 * each from the Parquet objects, and all from one copy that it has decoded into memory.
 */
public final class SiblingsScenario implements Scenario {
    private static final List<String> SIBLINGS = List.of(
            Polls.ROUTER_5M,
            "SELECT date_trunc('hour', polled_at) AS slot, router, iface, max(in_octets) AS peak FROM polls GROUP BY ALL",
            "SELECT polled_at, avg(cpu) AS cpu FROM polls GROUP BY ALL",
            "SELECT polled_at, router, iface, errors FROM polls WHERE errors > 3 AND cpu > 90");

    @Override
    public String getName() {
        return "siblings";
    }

    @Override
    public String getDescription() {
        return "Four tables over one range, each with its own scan and with a shared one (files=40)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        Path directory = Files.createTempDirectory("freshet-siblings");
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                Statement engine = connection.createStatement()) {
            compare("a live file", Polls.generateFiles(0, 1, 1), 50, engine, directory, report);
            compare(
                    "a backfill's batch",
                    Polls.generateFiles(0, 5, options.getInt("files", 40)),
                    7,
                    engine,
                    directory,
                    report);
        } finally {
            FileUtils.deleteQuietly(directory.toFile());
        }
    }

    private static void compare(
            String label, List<Path> files, int runs, Statement engine, Path directory, BenchReport report)
            throws Exception {
        Path source = directory.resolve("polls.parquet");
        engine.execute(DuckDbSystem.formatCopy(DuckDbSystem.formatCsvScan(files), source));
        Samples separate = new Samples();
        Samples shared = new Samples();
        for (int run = 0; run < runs; run++) {
            separate.add(Samples.measureMillis(() -> computeOver("VIEW", source, engine)));
            shared.add(Samples.measureMillis(() -> computeOver("TABLE", source, engine)));
        }
        report.printFigure(label + ": a scan each", separate, "ms");
        report.printFigure(label + ": one shared scan", shared, "ms");
        report.printFigure(label + ": shared against apart", shared.getMedian() / separate.getMedian(), "x");
    }

    private static void computeOver(String relation, Path source, Statement engine) throws SQLException {
        engine.execute(
                "CREATE TEMP " + relation + " polls AS FROM read_parquet(" + Sql.formatFileList(List.of(source)) + ")");
        for (String sibling : SIBLINGS) {
            engine.execute(DuckDbSystem.formatCopy(sibling, source.resolveSibling("sibling.parquet")));
        }
        engine.execute("DROP " + relation + " polls");
    }
}
