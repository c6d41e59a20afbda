package dev.freshet.bench.feeds;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.testkit.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** Many small files, renamed into place one by one, on a server that has just started. */
public final class SmallFilesScenario implements Scenario {
    @Override
    public String getName() {
        return "small-files";
    }

    @Override
    public String getDescription() {
        return "Loading many small files (files=10000 rows=100)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        int files = options.getInt("files", 10_000);
        int rows = options.getInt("rows", 100);
        try (Server server = SensorFeed.defineTable(new Server(), "readings").start()) {
            Path prepared = SensorFeed.prepareFiles(server, files, rows);
            Path feed = Files.createDirectories(server.getLandingDirectory().resolve("readings"));
            double milliseconds = Samples.measureMillis(() -> {
                for (String name : Objects.requireNonNull(prepared.toFile().list())) {
                    Files.move(prepared.resolve(name), feed.resolve(name));
                }
                server.sync();
            });
            SensorFeed.requireRows(server, "readings", (long) files * rows);
            report.printWithMaximum(files + " files", milliseconds / 1000, 30.0 * files / 10_000, "s");
            report.printFigure(
                    "commits", server.getTableStatus("readings").path("version").asInt(), "");
        }
    }
}
