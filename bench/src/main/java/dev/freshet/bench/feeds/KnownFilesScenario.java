package dev.freshet.bench.feeds;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.testkit.Server;
import java.nio.file.Files;
import java.util.Map;

/** Lands one more file alternately in a feed with few known files and in one with many. */
public final class KnownFilesScenario implements Scenario {
    private static final int SMALL_FILE_COUNT = 100;
    private static final int WARM_UPS = 20;

    @Override
    public String getName() {
        return "known-files";
    }

    @Override
    public String getDescription() {
        return "A new file among many known ones, against one among 100 (known=200000 runs=60; takes minutes)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        int knownFileCount = options.getInt("known", 200_000);
        try (Server server = SensorFeed.defineTable(SensorFeed.defineTable(new Server(), "few"), "many")
                .start()) {
            Files.move(
                    SensorFeed.prepareFiles(server, SMALL_FILE_COUNT, 1),
                    server.getLandingDirectory().resolve("few"));
            Files.move(
                    SensorFeed.prepareFiles(server, knownFileCount, 1),
                    server.getLandingDirectory().resolve("many"));
            double loading = Samples.measureMillis(
                    () -> server.api().post("/v1/sync?timeout=10m", Map.of()).requireSuccess());
            report.printFigure("loading the known files", loading / 1000, "s");
            Samples few = new Samples();
            Samples many = new Samples();
            for (int run = 0; run < WARM_UPS + options.getInt("runs", 60); run++) {
                double amongFew = measureNewFile(server, "few", SMALL_FILE_COUNT + run);
                double amongMany = measureNewFile(server, "many", knownFileCount + run);
                if (run >= WARM_UPS) {
                    few.add(amongFew);
                    many.add(amongMany);
                }
            }
            report.printFigure("among " + SMALL_FILE_COUNT + ", until sync returns", few, "ms");
            report.printFigure("among " + knownFileCount + ", until sync returns", many, "ms");
            report.printWithMaximum("ratio of medians", many.getMedian() / few.getMedian(), 1.2, "x");
            report.printFigure("resident memory", server.process().getResidentBytes() / 1e6, "MB");
        }
    }

    /** The new file's name sorts before all known ones. */
    private static double measureNewFile(Server server, String table, int knownFileCount) throws Exception {
        double milliseconds = Samples.measureMillis(() -> {
            server.land(
                    table + "/-" + knownFileCount + ".csv",
                    SensorFeed.HEADER + SensorFeed.generateLines(knownFileCount, 1));
            server.sync();
        });
        SensorFeed.requireRows(server, table, knownFileCount + 1L);
        return milliseconds;
    }
}
