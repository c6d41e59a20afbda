package dev.freshet.bench.quality;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** The confidence of dependencies with few, skewed and tiny groups, by each method, over HTTP. */
public final class ConfidenceScenario implements Scenario {
    private static final String ROWS = """
            make_timestamp(i * 10000) AS seen_at, 'router' || hash(i) % 500 AS router,
            floor(exp(hash(i, 1) % 1400000 / 100000.0))::BIGINT AS customer, i // 2 AS pair,
            'region' || if(hash(i, 2) % 10 = 0, hash(i, 3) % 4, 0) AS region""";

    @Override
    public String getName() {
        return "confidence";
    }

    @Override
    public String getDescription() {
        return "Confidence from summaries and by sampling beside exact SQL (rows=10000000 from=router,customer,pair)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        long rows = options.getLong("rows", 10_000_000);
        try (GeneratedTable table = new GeneratedTable(
                "confidence", rows, "router: text, customer: bigint, pair: bigint, region: text", ROWS)) {
            for (String from : options.getString("from", "router,customer,pair").split(",", -1)) {
                measure(table, from, report);
            }
            table.reportMemory(report);
        }
    }

    private static void measure(GeneratedTable table, String from, BenchReport report) throws Exception {
        Map<String, Double> confidenceByMethod = new HashMap<>();
        Map<String, Object> check = Map.of("fd", Map.of("from", from, "to", "region"));
        Function<String, Samples.Action> requestWith = method -> () -> confidenceByMethod.put(
                method,
                table.postQualityRequest("confidence", Map.of("table", "t", "check", check, "method", method))
                        .path("confidence")
                        .asDouble());
        report.printFigure(
                from + ": first request, computing or reading the summaries",
                Samples.measureMillis(requestWith.apply("summary")),
                "ms");
        Samples summary = Samples.of(30, 30, requestWith.apply("summary"));
        double sample = Samples.measureMillis(requestWith.apply("sample"));
        double exact = Samples.measureMillis(requestWith.apply("exact"));
        report.printFigure(from + ": exact", exact, "ms");
        report.printFigure(from + ": sample", sample, "ms");
        report.printFigure(from + ": summaries", summary, "ms");
        report.printLine(from + ": confidence by method", confidenceByMethod.toString());
        report.printLine(
                from + ": error from summaries",
                "%.4f"
                        .formatted(Math.abs(confidenceByMethod.getOrDefault("summary", Double.NaN)
                                - confidenceByMethod.getOrDefault("exact", Double.NaN))));
        report.printWithMinimum(
                from + ": summaries against exact (target: 100M rows)", exact / summary.getMedian(), 100, "x");
    }
}
