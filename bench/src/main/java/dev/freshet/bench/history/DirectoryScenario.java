package dev.freshet.bench.history;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.model.time.TimeRanges;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;

/** The cost of a long history for the partition directories, without any rows. */
public final class DirectoryScenario implements Scenario {
    private static final int RUNS = 300;

    @Override
    public String getName() {
        return "directory";
    }

    @Override
    public String getDescription() {
        return "Opening, finding stale ranges and committing on years of one-minute partitions (days=730)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        int days = options.getInt("days", 730);
        Path directory = Files.createTempDirectory("freshet-directory");
        try {
            new LongHistory(directory.resolve("day")).write(1);
            new LongHistory(directory.resolve("years")).write(days);
            report.printWithMaximum(
                    "opening both tables",
                    Samples.measureMillis(() -> new LongHistory(directory.resolve("years"))),
                    1000,
                    "ms");
            long before = measureHeapBytes();
            LongHistory years = new LongHistory(directory.resolve("years"));
            report.printWithMaximum("their heap", (measureHeapBytes() - before) / 1e6, 50, "MB");
            report.printLine(
                    "each table",
                    "%,d partitions in %,d objects"
                            .formatted(days * LongHistory.MINUTES_PER_DAY, years.countObjects()));

            List<Costs> both = List.of(new Costs(new LongHistory(directory.resolve("day")), 1), new Costs(years, days));
            for (int run = 0; run < RUNS; run++) {
                for (Costs costs : both) {
                    costs.measure(run);
                }
            }
            both.forEach(costs -> costs.print(report));
        } finally {
            FileUtils.deleteQuietly(directory.toFile());
        }
    }

    private record Costs(LongHistory history, int days, Samples finding, Samples committing) {
        Costs(LongHistory history, int days) {
            this(history, days, new Samples(), new Samples());
        }

        void measure(int minute) throws Exception {
            history.load(days * LongHistory.MINUTES_PER_DAY + minute, 1);
            finding.add(1000 * Samples.measureMillis(history::findStaleRanges));
            TimeRanges stale = history.findStaleRanges();
            committing.add(1000 * Samples.measureMillis(() -> history.update(stale)));
        }

        void print(BenchReport report) {
            report.printFigure("finding stale ranges after " + days + " days", finding, "us");
            report.printFigure("committing after " + days + " days", committing, "us");
        }
    }

    private static long measureHeapBytes() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
