package dev.freshet.bench.history;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.bench.polls.Polls;
import dev.freshet.testkit.Server;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What a small file costs when its partition is empty, and when it is very full. */
public final class OpenPartitionScenario implements Scenario {
    private static final int ADDED_ROWS = 1_000;
    private static final int ROWS_PER_FILE = 500_000;
    private static final int WARM_UPS = 40;
    private static final int RUNS = 60;

    @Override
    public String getName() {
        return "open-partition";
    }

    @Override
    public String getDescription() {
        return "1,000 rows added to a full partition and to an empty one (rows=10000000)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        try (Server server = new Server()
                .define(
                        "polls",
                        "{files: '*.csv', columns: {t: timestamp, router: text, octets: bigint}, time: t, partition: 1d, settle: 0s}")
                .define(
                        "daily",
                        "{time: t, partition: 1d, sql: \"SELECT date_trunc('day', t) AS t, router, sum(octets) AS octets,"
                                + " max(octets) AS peak, count(*) AS n FROM polls GROUP BY ALL\"}")
                .start()) {
            long rows = 0;
            for (; rows < options.getLong("rows", 10_000_000); rows += ROWS_PER_FILE) {
                server.land("full" + rows + ".csv", csv(0, ROWS_PER_FILE, rows));
            }
            server.sync();
            Samples full = new Samples();
            Samples empty = new Samples();
            for (int run = 1; run <= WARM_UPS + RUNS; run++) {
                double intoFull = add(server, "more" + run, csv(0, ADDED_ROWS, run));
                double intoEmpty = add(server, "new" + run, csv(run, ADDED_ROWS, run));
                rows += 2 * ADDED_ROWS;
                if (run > WARM_UPS) {
                    full.add(intoFull);
                    empty.add(intoEmpty);
                }
            }
            if (!server.queryRow("SELECT sum(n)::BIGINT FROM daily").equals(List.of(rows))) {
                throw new IllegalStateException("The daily table does not count " + rows + " rows");
            }
            report.printFigure("into an empty partition", empty, "ms");
            report.printFigure("into the full one", full, "ms");
            report.printWithMaximum("full against empty", full.getMedian() / empty.getMedian(), 2, "x");
        }
    }

    private static double add(Server server, String name, String csv) throws Exception {
        return Samples.measureMillis(() -> {
            server.land(name + ".csv", csv);
            server.sync();
        });
    }

    private static String csv(int day, int rows, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        String time = Polls.START.plus(Duration.ofDays(day)).toString();
        return IntStream.range(0, rows)
                .mapToObj(row -> time + ",router" + row % Polls.ROUTERS + "," + random.nextInt(1_000_000) + "\n")
                .collect(Collectors.joining("", "t,router,octets\n", ""));
    }
}
