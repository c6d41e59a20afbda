package dev.freshet.bench.polls;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Scenario;
import dev.freshet.testkit.Server;

/** The main workload, on Freshet and on its engine alone, in alternating rounds. */
public final class PollsScenario implements Scenario {
    @Override
    public String getName() {
        return "polls";
    }

    @Override
    public String getDescription() {
        return "Backfill and live latency beside DuckDB alone (rounds=3 files=288 live=120)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        int files = options.getInt("files", 288);
        int live = options.getInt("live", 120);
        SystemMeasurements engine = new SystemMeasurements();
        SystemMeasurements freshet = new SystemMeasurements();
        for (int round = 0; round < options.getInt("rounds", 3); round++) {
            engine.runRound(DuckDbSystem::new, files, live);
            freshet.runRound(
                    () -> new FreshetSystem(Polls.defineTables(new Server()).start()), files, live);
        }
        freshet.requireSameTotalsAs(engine);
        engine.print("DuckDB alone", report);
        freshet.print("Freshet", report);
        report.printWithMaximum("backfill against DuckDB alone", engine.getBackfillSpeedup(freshet), 2, "x");
        report.printWithMaximum("live median against DuckDB alone", engine.getLiveSpeedup(freshet, 50), 12, "x");
    }
}
