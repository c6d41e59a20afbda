package dev.freshet.bench.feeds;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.testkit.Server;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** One large CSV file, on a server that is sized as it would size itself in a container of 2 GB. */
public final class LargeFileScenario implements Scenario {
    private static final int BLOCK_ROWS = 500_000;
    private static final int CAP_MEGABYTES = 2_000;

    @Override
    public String getName() {
        return "large-file";
    }

    @Override
    public String getDescription() {
        return "Peak memory while one large file loads (megabytes=5000)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        byte[] block = SensorFeed.generateLines(0, BLOCK_ROWS).getBytes(StandardCharsets.UTF_8);
        long blocks = options.getLong("megabytes", 5_000) * 1_000_000 / block.length + 1;
        try (Server server = SensorFeed.defineTable(new Server(), "readings")
                .withJvmOptions(
                        "-XX:MaxRAM=" + CAP_MEGABYTES + "m", "-Dfreshet.engine.memory=" + CAP_MEGABYTES / 4 + "M")
                .start()) {
            Path part = Files.createDirectories(server.getLandingDirectory().resolve("readings"))
                    .resolve("large.part");
            try (OutputStream out = Files.newOutputStream(part)) {
                out.write(SensorFeed.HEADER.getBytes(StandardCharsets.UTF_8));
                for (long i = 0; i < blocks; i++) {
                    out.write(block);
                }
            }
            report.printFigure("file", Files.size(part) / 1e6, "MB");
            double milliseconds = Samples.measureMillis(() -> {
                Files.move(part, part.resolveSibling("large.csv"));
                server.sync();
            });
            SensorFeed.requireRows(server, "readings", blocks * BLOCK_ROWS);
            report.printFigure("load", milliseconds / 1000, "s");
            report.printWithMaximum(
                    "peak resident memory", server.process().getPeakResidentBytes() / 1e6, CAP_MEGABYTES, "MB");
        }
    }
}
