package dev.freshet.bench.footprint;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.bench.polls.Polls;
import dev.freshet.testkit.Server;
import java.util.Map;

/** The startup and shutdown times of {@code serve}, and its idle memory and CPU. */
public final class StartupScenario implements Scenario {
    @Override
    public String getName() {
        return "startup";
    }

    @Override
    public String getDescription() {
        return "Start, restart after kill -9, stop, and idle memory and CPU of serve. starts=3 idle=10 (seconds)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        Samples fresh = new Samples();
        Samples afterKill = new Samples();
        Samples stops = new Samples();
        try (Server builds = new Server()) {
            builds.start();
        }
        for (int run = 0; run < options.getInt("starts", 3); run++) {
            try (Server server = Polls.defineTables(new Server())) {
                fresh.add(Samples.measureMillis(server::start) / 1000);
                IdleUsage.processOneFile(server);
                if (run == 0) {
                    IdleUsage.measureUsage(Map.of("serve", server.process()), 500, options, report);
                }
                server.kill();
                afterKill.add(Samples.measureMillis(server::start) / 1000);
                stops.add(Samples.measureMillis(server.process()::stop) / 1000);
            }
        }
        report.printFigure("ready on a new directory", fresh, "s");
        report.printWithMaximum("  median", fresh.getMedian(), 5, "s");
        report.printFigure("ready after kill -9", afterKill, "s");
        report.printWithMaximum("  median", afterKill.getMedian(), 8, "s");
        report.printFigure("exited after SIGTERM", stops, "s");
    }
}
