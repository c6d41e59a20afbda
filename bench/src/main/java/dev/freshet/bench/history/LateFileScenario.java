package dev.freshet.bench.history;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.bench.polls.FreshetSystem;
import dev.freshet.bench.polls.Polls;
import dev.freshet.testkit.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** What one late file and one corrected file cost, on a short history and on ten times as much. */
public final class LateFileScenario implements Scenario {
    private static final int MINUTES_PER_FILE = 5;
    private static final int WARM_UPS = 20;

    @Override
    public String getName() {
        return "late";
    }

    @Override
    public String getDescription() {
        return "A late and a corrected file through three levels, on a history and on ten times it (files=28 runs=40)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        int files = options.getInt("files", 28);
        Costs small = measure(files, options.getInt("runs", 40));
        Costs large = measure(files * 10, options.getInt("runs", 40));
        report.printFigure("late file, " + files + " files of history", small.late(), "ms");
        report.printFigure("late file, ten times that", large.late(), "ms");
        report.printFigure("corrected file, " + files + " files of history", small.corrected(), "ms");
        report.printFigure("corrected file, ten times that", large.corrected(), "ms");
        report.printWithMaximum(
                "late file, long history against short",
                large.late().getMedian() / small.late().getMedian(),
                1.2,
                "x");
        report.printWithMaximum(
                "corrected file, long history against short",
                large.corrected().getMedian() / small.corrected().getMedian(),
                1.2,
                "x");
    }

    private record Costs(Samples late, Samples corrected) {}

    private static Costs measure(int files, int runs) throws Exception {
        Costs costs = new Costs(new Samples(), new Samples());
        Random random = new Random(1);
        try (Server server = Polls.defineTables(new Server()).start()) {
            List<Path> history = Polls.generateFiles(0, MINUTES_PER_FILE, files);
            new FreshetSystem(server).backfill(history);
            long rows = (long) files * MINUTES_PER_FILE * Polls.ROWS_PER_MINUTE;
            Map<Integer, Integer> minutesInFile = new HashMap<>();
            for (int run = -WARM_UPS; run < runs; run++) {
                rows += Polls.ROWS_PER_MINUTE;
                double late =
                        replace(server, "late" + run + ".csv.gz", random.nextInt(files * MINUTES_PER_FILE), 1, rows);

                int file = random.nextInt(files);
                int before = minutesInFile.getOrDefault(file, MINUTES_PER_FILE);
                int after = before == MINUTES_PER_FILE ? MINUTES_PER_FILE - 1 : MINUTES_PER_FILE;
                minutesInFile.put(file, after);
                rows += (long) (after - before) * Polls.ROWS_PER_MINUTE;
                double corrected = replace(
                        server, history.get(file).getFileName().toString(), file * MINUTES_PER_FILE, after, rows);
                if (run >= 0) {
                    costs.late().add(late);
                    costs.corrected().add(corrected);
                }
            }
        }
        return costs;
    }

    private static double replace(Server server, String name, int firstMinute, int minutes, long rowsAfter)
            throws Exception {
        byte[] content =
                Files.readAllBytes(Polls.generateFiles(firstMinute, minutes, 1).get(0));
        return Samples.measureMillis(() -> {
            server.land("polls/" + name, content);
            Polls.awaitRows(server, rowsAfter);
        });
    }
}
