package dev.freshet.bench.polls;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Scenario;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Lands polls at a fixed rate for minutes, and watches lag, memory, open files and objects for growth. */
public final class SteadyScenario implements Scenario {
    private static final int MINUTES_PER_FILE = 5;
    private static final double MEGABYTES_PER_FILE = 3.11;
    private static final int DISTINCT_FILES = 288;

    @Override
    public String getName() {
        return "steady";
    }

    @Override
    public String getDescription() {
        return "A steady load, minute by minute; a soak with a lower rate and more minutes (megabytes=5000 minutes=5)";
    }

    /** The same day lands again and again, so from the second pass on every file is a late one. */
    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        int filesPerMinute = (int) Math.ceil(options.getInt("megabytes", 5000) / MEGABYTES_PER_FILE);
        List<Path> files = Polls.generateFiles(0, MINUTES_PER_FILE, DISTINCT_FILES);
        long rowsPerFile = (long) MINUTES_PER_FILE * Polls.ROWS_PER_MINUTE;
        try (Server server = Polls.defineTables(new Server()).start()) {
            Path feed = Files.createDirectories(server.getLandingDirectory().resolve("polls"));
            long start = System.nanoTime();
            long interval = Duration.ofMinutes(1).toNanos() / filesPerMinute;
            int landed = 0;
            for (int minute = 1; minute <= options.getInt("minutes", 5); minute++) {
                for (; landed < minute * filesPerMinute; landed++) {
                    LockSupport.parkNanos(start + landed * interval - System.nanoTime());
                    Files.createLink(feed.resolve(landed + ".csv.gz"), files.get(landed % files.size()));
                }
                long shown = Polls.countRowsFrom(server, Polls.START);
                report.printLine(
                        "minute " + minute,
                        "%.1f s behind, %d MB resident, %d open files, %s objects"
                                .formatted(
                                        (landed - shown / (double) rowsPerFile) * 60 / filesPerMinute,
                                        server.process().getResidentBytes() >> 20,
                                        countOpenFiles(server),
                                        server.queryRow("SELECT sum(objects) FROM system.tables")
                                                .get(0)));
            }
            Polls.awaitRows(server, landed * rowsPerFile);
        }
    }

    private static long countOpenFiles(Server server) throws IOException {
        try (Stream<Path> descriptors =
                Files.list(Path.of("/proc/" + server.process().pid() + "/fd"))) {
            return descriptors.count();
        }
    }
}
