package dev.freshet.bench.quality;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.bench.polls.FreshetSystem;
import dev.freshet.bench.polls.Polls;
import dev.freshet.testkit.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The main workload's backfill with and without three checks, each until a sync, which waits for checks, returns. */
public final class CheckedBackfillScenario implements Scenario {
    private static final Map<String, String> CHECKS = Map.of(
            "assert", "{assert: cpu BETWEEN 0 AND 100}",
            "references", "{references: {columns: [router], table: inventory}}",
            "group", "{group: [router, iface, \"date_trunc('hour', polled_at)\"], having: count(*) >= 5}",
            "key", "{key: [router, iface, polled_at]}",
            "fd", "{fd: {from: [router], to: [errors < 9]}}");

    @Override
    public String getName() {
        return "checked-backfill";
    }

    @Override
    public String getDescription() {
        return "What checks add to a backfill (rounds=2 files=288 checks=assert,references,group; also key, fd)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        List<Path> files = Polls.generateFiles(0, 5, options.getInt("files", 288));
        List<String> kinds =
                List.of(options.getString("checks", "assert,references,group").split(",", -1));
        Samples without = new Samples();
        Samples with = new Samples();
        for (int round = 0; round < options.getInt("rounds", 2); round++) {
            without.add(backfill(files, List.of()));
            with.add(backfill(files, kinds));
        }
        report.printFigure("without checks", without, "s");
        report.printFigure("with " + kinds, with, "s");
        report.printWithMaximum("added by the checks", 100 * (with.getMedian() / without.getMedian() - 1), 20, "%");
    }

    private static double backfill(List<Path> files, List<String> kinds) throws Exception {
        Server server = Polls.defineTables(new Server());
        String checks = kinds.stream()
                .map(kind -> kind + ": " + CHECKS.get(kind))
                .collect(Collectors.joining(", ", "checks: {", "}"));
        server.define("polls", Files.readString(server.getLandingDirectory().resolve("tables/polls.yaml")) + checks);
        try (FreshetSystem freshet = new FreshetSystem(server.start())) {
            double seconds = Samples.measureMillis(() -> freshet.backfill(files)) / 1000;
            List<Object> passed =
                    server.queryRow("SELECT count(DISTINCT check_name) FROM system.checks WHERE state = 'passed'");
            if (!passed.equals(List.of((long) kinds.size()))) {
                throw new IllegalStateException(passed + " of the checks " + kinds + " have passed");
            }
            return seconds;
        }
    }
}
