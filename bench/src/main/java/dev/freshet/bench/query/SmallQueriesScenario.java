package dev.freshet.bench.query;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.bench.polls.Polls;
import dev.freshet.testkit.Server;
import java.nio.file.Path;
import java.util.function.IntFunction;

/** What HTTP, validation, pinning and pruning add to a small query. */
public final class SmallQueriesScenario implements Scenario {
    private static final int WARM_UPS = 300;

    @Override
    public String getName() {
        return "small-queries";
    }

    @Override
    public String getDescription() {
        return "Small queries over HTTP beside the engine alone (runs=200)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        int runs = options.getInt("runs", 200);
        try (Server server = Polls.defineTables(new Server()).start()) {
            for (Path file : Polls.generateFiles(0, 5, 12)) {
                Polls.landFile(server, file);
            }
            server.sync();
            try (DirectEngine engine = new DirectEngine(server, "region_1h", "router_5m", "inventory")) {
                String totals = "SELECT region, sum(in_octets) FROM region_1h GROUP BY 1 ORDER BY 1";
                String join = "SELECT slot, region, cpu FROM router_5m JOIN inventory USING (router)"
                        + " WHERE slot >= '2025-03-01 00:30:00' AND router = 'router%d' ORDER BY 1";
                compare("One table, the same text each time", run -> totals, runs, server, engine, report);
                compare("A join, a new text each time", join::formatted, runs, server, engine, report);
            }
        }
    }

    private static void compare(
            String label, IntFunction<String> sql, int runs, Server server, DirectEngine engine, BenchReport report)
            throws Exception {
        Samples alone = new Samples();
        Samples overHttp = new Samples();
        for (int run = 0; run < WARM_UPS + runs; run++) {
            String text = sql.apply(run % Polls.ROUTERS);
            long[] rows = new long[2];
            double direct = Samples.measureMillis(() -> rows[0] = engine.read(text));
            double served = Samples.measureMillis(
                    () -> rows[1] = server.query(text).get("rows").size());
            if (rows[0] == 0 || rows[0] != rows[1]) {
                throw new IllegalStateException(text + " gave " + rows[0] + " and " + rows[1] + " rows");
            }
            if (run >= WARM_UPS) {
                alone.add(direct);
                overHttp.add(served);
            }
        }
        report.printLine(label, "");
        report.printFigure("  engine alone", alone, "ms");
        report.printFigure("  over HTTP", overHttp, "ms");
        report.printWithMaximum("  added", overHttp.getMedian() - alone.getMedian(), 5, "ms");
    }
}
