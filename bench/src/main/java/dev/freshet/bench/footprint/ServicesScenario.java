package dev.freshet.bench.footprint;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Scenario;
import dev.freshet.bench.polls.Polls;
import dev.freshet.testkit.Cluster;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What each service of a cluster uses while nothing happens. */
public final class ServicesScenario implements Scenario {
    @Override
    public String getName() {
        return "services";
    }

    @Override
    public String getDescription() {
        return "Idle memory and CPU of each of five processes on Kafka and MinIO. idle=10 (seconds)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        try (Cluster cluster = Polls.defineTables(new Cluster())) {
            cluster.start();
            IdleUsage.processOneFile(cluster);
            IdleUsage.measureUsage(
                    Stream.of(Cluster.Service.values())
                            .collect(Collectors.toMap(
                                    service -> service.name().toLowerCase(Locale.ROOT),
                                    service -> cluster.getFirstReplica(service).process())),
                    350,
                    options,
                    report);
        }
    }
}
