package dev.freshet.bench.polls;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.testkit.Server;
import java.time.Duration;

/** The main workload's live path, start-up and idle cost in a warehouse of many other tables. */
public final class ManyTablesScenario implements Scenario {
    private static final Duration IDLE = Duration.ofSeconds(30);

    @Override
    public String getName() {
        return "many-tables";
    }

    @Override
    public String getDescription() {
        return "Live latency, restart and idle CPU among many tables that hold data (tables=1400)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        int tables = options.getInt("tables", 1400);
        SystemMeasurements few = new SystemMeasurements();
        SystemMeasurements many = new SystemMeasurements();
        few.runRound(() -> new FreshetSystem(Polls.defineTables(new Server()).start()), 12, 60);
        many.runRound(() -> new FreshetSystem(startWithManyTables(tables, report)), 12, 60);
        many.requireSameTotalsAs(few);
        report.printFigure("live, alone", few.getLiveMilliseconds(), "ms");
        report.printFigure("live, among " + tables + " tables", many.getLiveMilliseconds(), "ms");
        report.printWithMaximum("among many against alone", few.getLiveSpeedup(many, 50), 2, "x");
    }

    private static Server startWithManyTables(int tables, BenchReport report) throws Exception {
        Server server = Polls.defineTables(new Server());
        for (int feed = 0; feed < tables / 4; feed++) {
            server.define(
                    "feed" + feed, "{files: 'feed" + feed + "/*.csv', columns: {t: timestamp, v: bigint}, time: t}");
            server.land("feed" + feed + "/a.csv", "t,v\n2025-01-01 00:00:00," + feed + "\n");
            for (int level = 1; level < 4; level++) {
                String source = level == 1 ? "feed" + feed : "level" + (level - 1) + "_" + feed;
                server.define(
                        "level" + level + "_" + feed,
                        "{time: t, sql: \"SELECT date_trunc('hour', t) AS t, sum(v) AS v FROM " + source
                                + " GROUP BY ALL\"}");
            }
        }
        report.printFigure(
                "first start, until every table is computed",
                Samples.measureMillis(() -> server.start().sync()) / 1000,
                "s");
        server.process().stop();
        report.printWithMaximum("ready after a restart", Samples.measureMillis(server::start) / 1000, 10, "s");
        server.sync();
        Thread.sleep(IDLE.toMillis());
        Duration before = server.process().getCpuTime();
        Thread.sleep(IDLE.toMillis());
        report.printWithMaximum(
                "idle, of one core",
                100.0 * server.process().getCpuTime().minus(before).toMillis() / IDLE.toMillis(),
                2,
                "%");
        return server;
    }
}
