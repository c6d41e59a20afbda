package dev.freshet.bench.polls;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.testkit.Server;
import java.nio.file.Path;
import java.util.List;

/** The peak memory of the main backfill, with the settings that {@code serve} derives in a container of 2 GB. */
public final class MemoryScenario implements Scenario {
    private static final int CAP_MEGABYTES = 2000;
    private static final int MINUTES_PER_FILE = 5;

    @Override
    public String getName() {
        return "backfill-memory";
    }

    @Override
    public String getDescription() {
        return "Peak memory of the backfill under a 2 GB cap (files=288)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        List<Path> files = Polls.generateFiles(0, MINUTES_PER_FILE, options.getInt("files", 288));
        try (Server server = Polls.defineTables(new Server())
                .withJvmOptions(
                        "-XX:MaxRAM=" + CAP_MEGABYTES + "m", "-Dfreshet.engine.memory=" + CAP_MEGABYTES / 4 + "M")
                .start()) {
            report.printFigure(
                    "backfill", Samples.measureMillis(() -> new FreshetSystem(server).backfill(files)) / 1000, "s");
            Polls.awaitRows(server, (long) files.size() * MINUTES_PER_FILE * Polls.ROWS_PER_MINUTE);
            report.printWithMaximum(
                    "peak resident memory", server.process().getPeakResidentBytes() / 1e6, CAP_MEGABYTES, "MB");
        }
    }
}
