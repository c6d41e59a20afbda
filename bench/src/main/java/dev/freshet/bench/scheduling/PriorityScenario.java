package dev.freshet.bench.scheduling;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.bench.polls.Polls;
import dev.freshet.testkit.Server;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The latency of a table of high priority on the real services: alone, and beside two backfills that fill the machine. */
public final class PriorityScenario implements Scenario {
    private static final int ROWS_PER_FILE = 1_000;
    private static final Duration FILE_INTERVAL = Duration.ofMillis(50);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(2);

    private int landedFileCount;

    @Override
    public String getName() {
        return "priority";
    }

    @Override
    public String getDescription() {
        return "A high-priority table's latency, idle and beside backfills of files and of tables (files=288 tables=4 idle=50)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        List<Path> files = Polls.generateFiles(0, 5, options.getInt("files", 288));
        int tables = options.getInt("tables", 4);
        try (Server server = Polls.defineTables(new Server())) {
            server.define(
                    "alarms",
                    "files: alarms/*.csv\ncolumns: {raised_at: timestamp, router: text}\ntime: raised_at\npartition: 1m\nsettle: 0s");
            server.define(
                    "alarms_1m",
                    "time: slot\npartition: 1m\npriority: 10\nsql: SELECT date_trunc('minute', raised_at) AS slot, router, count(*) AS n FROM alarms GROUP BY ALL");
            server.start().sync();
            Samples idle = new Samples();
            int samples = options.getInt("idle", 50);
            for (int file = -2 * samples; file < samples; file++) {
                double latency = measureLatency(server);
                if (file >= 0) {
                    idle.add(latency);
                }
            }
            report.printFigure("idle", idle, "ms");

            for (Path file : files) {
                Polls.landFile(server, file);
            }
            measureDuringBackfill(server, idle, "loading " + files.size() + " files", report);

            for (int table = 0; table < tables; table++) {
                server.define(
                        "spread" + table,
                        "time: slot\npartition: 5m\nsql: SELECT time_bucket(INTERVAL 5 MINUTE, polled_at) AS slot, router, iface,"
                                + " quantile_cont(in_octets, 0.9" + table
                                + ") AS high, count(*) AS n FROM polls GROUP BY ALL");
            }
            measureDuringBackfill(server, idle, "building " + tables + " tables", report);
            List<Object> expected = List.of(files.size() * 5L * Polls.ROWS_PER_MINUTE);
            for (String table : List.of("region_1h", "spread0", "spread" + (tables - 1))) {
                if (!server.queryRow("SELECT sum(n)::BIGINT FROM " + table).equals(expected)) {
                    throw new IllegalStateException("The backfill of " + table + " is incomplete.");
                }
            }
        }
    }

    private void measureDuringBackfill(Server server, Samples idle, String label, BenchReport report) throws Exception {
        long start = System.nanoTime();
        Duration cpuBefore = server.process().getCpuTime();
        FutureTask<Void> backfill = new FutureTask<>(server::sync, null);
        new Thread(backfill, "backfill").start();
        Samples duringBackfill = new Samples();
        do {
            duringBackfill.add(measureLatency(server));
        } while (!backfill.isDone());
        backfill.get();
        double seconds = (System.nanoTime() - start) / 1e9;
        report.printFigure(label + ": ended after", seconds, "s");
        report.printFigure(
                label + ": the server used",
                server.process().getCpuTime().minus(cpuBefore).toMillis() / 1e3 / seconds,
                "cores");
        report.printFigure(label + ": latency", duringBackfill, "ms");
        report.printWithMaximum(label + ": median against idle", duringBackfill.getMedian() / idle.getMedian(), 3, "x");
    }

    /**
     * The time from a file's landing until a query returns its rows. It polls, because a sync would also wait for the
     * backfill.
     */
    private double measureLatency(Server server) throws Exception {
        Instant minute = Polls.START.plus(Duration.ofMinutes(landedFileCount++));
        String csv = IntStream.range(0, ROWS_PER_FILE)
                .mapToObj(row -> minute + ",router" + row % 100 + "\n")
                .collect(Collectors.joining("", "raised_at,router\n", ""));
        String count = "SELECT coalesce(sum(n), 0)::BIGINT FROM alarms_1m WHERE slot = TIMESTAMP '" + minute + "'";
        Thread.sleep(FILE_INTERVAL.toMillis());
        long version = server.getTableStatus("alarms_1m").get("version").asLong();
        return Samples.measureMillis(() -> {
            server.land("alarms/" + landedFileCount + ".csv", csv);
            while (server.getTableStatus("alarms_1m").get("version").asLong() == version
                    || !server.queryRow(count).equals(List.of((long) ROWS_PER_FILE))) {
                Thread.sleep(POLL_INTERVAL.toMillis());
            }
        });
    }
}
