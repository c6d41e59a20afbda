package dev.freshet.bench.feeds;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.testkit.Server;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/** The same number of new lines, appended in turns to a short log and to a long one. */
public final class GrowingLogScenario implements Scenario {
    private static final int APPENDED_LINE_COUNT = 100;
    private static final int WARM_UP_COUNT = 10;

    @Override
    public String getName() {
        return "growing-log";
    }

    @Override
    public String getDescription() {
        return "100 new lines in a long log, against the same in a short one (lines=3000000 runs=30)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        int lineCount = options.getInt("lines", 3_000_000);
        String definition = """
        files: "%s.log"
        columns: {taken_at: timestamp, sensor: text, value: double}
        time: taken_at
        settle: 0s
        on_change: append
        """;
        try (Server server = new Server()
                .define("short_log", definition.formatted("short"))
                .define("long_log", definition.formatted("long"))
                .start()) {
            server.land("short.log", SensorFeed.HEADER + SensorFeed.generateLines(0, APPENDED_LINE_COUNT));
            server.land("long.log", SensorFeed.HEADER + SensorFeed.generateLines(0, lineCount));
            server.sync();
            Samples shortLog = new Samples();
            Samples longLog = new Samples();
            int runCount = WARM_UP_COUNT + options.getInt("runs", 30);
            for (int run = 0; run < runCount; run++) {
                String lines =
                        SensorFeed.generateLines(lineCount + (long) run * APPENDED_LINE_COUNT, APPENDED_LINE_COUNT);
                double shortTime = measureAppend(server, "short.log", lines);
                double longTime = measureAppend(server, "long.log", lines);
                if (run >= WARM_UP_COUNT) {
                    shortLog.add(shortTime);
                    longLog.add(longTime);
                }
            }
            SensorFeed.requireRows(server, "long_log", lineCount + (long) runCount * APPENDED_LINE_COUNT);
            report.printFigure("short log, until sync returns", shortLog, "ms");
            report.printFigure("log of " + lineCount + " lines, until sync returns", longLog, "ms");
            report.printWithMaximum("ratio of medians", longLog.getMedian() / shortLog.getMedian(), 1.2, "x");
        }
    }

    private static double measureAppend(Server server, String path, String lines) throws Exception {
        return Samples.measureMillis(() -> {
            Files.writeString(server.getLandingDirectory().resolve(path), lines, StandardOpenOption.APPEND);
            server.sync();
        });
    }
}
