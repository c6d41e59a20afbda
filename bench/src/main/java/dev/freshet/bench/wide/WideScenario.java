package dev.freshet.bench.wide;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Scenario;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;

/**
 * Times every user operation in a warehouse and in one ten times as large, to find costs that grow faster than the
 * work.
 */
public final class WideScenario implements Scenario {
    private static final int FACTOR = 10;

    /** A part of the product to time. */
    private interface BenchmarkGroup {
        void timeAll(ScaledWarehouse warehouse, Timings timings) throws Exception;
    }

    private static final Map<String, BenchmarkGroup> GROUPS = Map.of(
            "endpoints", (warehouse, timings) -> new EndpointBenchmarks(warehouse, timings).timeAll(),
            "commands", CommandBenchmarks::timeAll,
            "pages", PageBenchmarks::timeAll,
            "features", FeatureBenchmarks::timeAll);

    @Override
    public String getName() {
        return "wide";
    }

    @Override
    public String getDescription() {
        return "Everything, at a usual size and at ten times it (parts=endpoints,commands,pages,features)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        List<String> parts = List.of(
                options.getString("parts", "endpoints,commands,pages,features").split(",", -1));
        if (!GROUPS.keySet().containsAll(parts)) {
            throw new IllegalArgumentException("The parts are " + new TreeSet<>(GROUPS.keySet()) + ", not " + parts);
        }
        Map<String, Timings.Cost> usual = measure(1, parts, report);
        Map<String, Timings.Cost> large = measure(FACTOR, parts, report);
        report.printLine("", "%9s %9s %7s   %s".formatted("usual ms", "large ms", "ratio", "server's CPU ms"));
        usual.forEach((label, small) -> {
            Timings.Cost big = Objects.requireNonNull(large.get(label));
            report.printLine(
                    label,
                    "%9.1f %9.1f %6.1fx   %5.0f %5.0f"
                            .formatted(
                                    small.millis(),
                                    big.millis(),
                                    big.millis() / small.millis(),
                                    small.cpuMillis(),
                                    big.cpuMillis()));
        });
    }

    private static Map<String, Timings.Cost> measure(int scale, List<String> parts, BenchReport report)
            throws Exception {
        try (ScaledWarehouse warehouse = new ScaledWarehouse(scale)) {
            Timings timings = new Timings(warehouse.server());
            warehouse.build(timings);
            report.printLine(scale == 1 ? "usual" : "large", warehouse.describeSize());
            for (String part : parts) {
                Objects.requireNonNull(GROUPS.get(part)).timeAll(warehouse, timings);
            }
            return timings.getCosts();
        }
    }
}
