package dev.freshet.bench.peers;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Scenario;
import dev.freshet.bench.polls.BenchmarkedSystem;
import dev.freshet.bench.polls.DuckDbSystem;
import dev.freshet.bench.polls.FreshetSystem;
import dev.freshet.bench.polls.Polls;
import dev.freshet.bench.polls.SystemMeasurements;
import dev.freshet.testkit.Cluster;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;

/** The main workload on every system, side by side in alternating rounds. */
public final class PeersScenario implements Scenario {
    private static final String ENGINE = "DuckDB alone";
    private static final String CLICKHOUSE = "ClickHouse";
    private static final String SPARK = "Spark";
    private static final String FRESHET = "Freshet";
    private static final String CLUSTER = "Freshet, five processes";

    @Override
    public String getName() {
        return "peers";
    }

    @Override
    public String getDescription() {
        return "Backfill and live latency beside DuckDB, ClickHouse and Spark; needs npm and minio (rounds=3 files=288 live=60)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        if (new ProcessBuilder(PeerProcess.SOURCES.resolve("install").toString())
                        .inheritIO()
                        .start()
                        .waitFor()
                != 0) {
            throw new IOException("The peers could not be installed");
        }
        Map<String, Callable<BenchmarkedSystem>> systems = new LinkedHashMap<>();
        systems.put(ENGINE, DuckDbSystem::new);
        systems.put(CLICKHOUSE, ClickHouseSystem::new);
        systems.put(SPARK, SparkSystem::new);
        systems.put(
                FRESHET,
                () -> new FreshetSystem(Polls.defineTables(new Server()).start()));
        systems.put(
                CLUSTER,
                () -> new FreshetSystem(Polls.defineTables(new Cluster()).start()));
        Map<String, SystemMeasurements> measurementsBySystem = new LinkedHashMap<>();
        Function<String, SystemMeasurements> measurementsOf =
                system -> measurementsBySystem.computeIfAbsent(system, any -> new SystemMeasurements());
        for (int round = 0; round < options.getInt("rounds", 3); round++) {
            for (Map.Entry<String, Callable<BenchmarkedSystem>> system : systems.entrySet()) {
                measurementsOf
                        .apply(system.getKey())
                        .runRound(system.getValue(), options.getInt("files", 288), options.getInt("live", 60));
            }
        }
        measurementsBySystem.values().forEach(each -> each.requireSameTotalsAs(measurementsOf.apply(ENGINE)));
        measurementsBySystem.forEach((system, each) -> each.print(system, report));

        SystemMeasurements freshet = measurementsOf.apply(FRESHET);
        SystemMeasurements spark = measurementsOf.apply(SPARK);
        report.printWithMinimum(
                "backfill, speedup over ClickHouse",
                freshet.getBackfillSpeedup(measurementsOf.apply(CLICKHOUSE)),
                2,
                "x");
        report.printWithMinimum("backfill, speedup over Spark", freshet.getBackfillSpeedup(spark), 4, "x");
        report.printWithMinimum("live median, speedup over Spark", freshet.getLiveSpeedup(spark, 50), 10, "x");
        report.printWithMinimum("live p95, speedup over Spark", freshet.getLiveSpeedup(spark, 95), 10, "x");
        report.printWithMinimum(
                "five processes: backfill against Spark",
                measurementsOf.apply(CLUSTER).getBackfillSpeedup(spark),
                2,
                "x");
        report.printWithMinimum(
                "five processes: live median against Spark",
                measurementsOf.apply(CLUSTER).getLiveSpeedup(spark, 50),
                4,
                "x");
    }
}
