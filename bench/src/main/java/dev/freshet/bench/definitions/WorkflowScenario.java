package dev.freshet.bench.definitions;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.testkit.Project;
import dev.freshet.testkit.Server;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The cost of definition tests, of a view, and of a diff of one day as the history grows. */
public final class WorkflowScenario implements Scenario {
    private static final int TEST_COUNT = 100;
    private static final int ROWS_PER_DAY = 5_000;
    private static final LocalDate FIRST_DAY = LocalDate.parse("2024-01-01");
    private static final String DAILY =
            "/*--- {time: day, partition: 1d} ---*/ SELECT t::DATE AS day, router, sum(bits) AS bits FROM staged GROUP BY ALL";

    @Override
    public String getName() {
        return "workflow";
    }

    @Override
    public String getDescription() {
        return "100 definition tests, a view against its expansion, and a diff at ten times the history (days=20 runs=200)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        int dayCount = options.getInt("days", 20);
        int runCount = options.getInt("runs", 200);
        try (Server server = new Server()
                .define(
                        "polls",
                        "{files: polls/*.csv, columns: {t: timestamp, router: text, octets: bigint}, time: t, settle: 0s}")) {
            server.land("tables/units.sql", "CREATE MACRO to_bits(octets) AS octets * 8");
            server.land(
                    "tables/staged.sql", "/*--- view: true ---*/ SELECT t, router, to_bits(octets) AS bits FROM polls");
            server.land("tables/daily.sql", DAILY);
            report.printWithMaximum(TEST_COUNT + " tests", timeTests(server).getMedian() / 1000, 5, "s");

            server.start();
            loadDays(server, 0, dayCount);
            String query = "SELECT sum(bits) FROM %s WHERE t < '" + FIRST_DAY.plusDays(1) + "'";
            Samples overhead = new Samples();
            for (int run = -runCount; run < runCount; run++) {
                double difference = Samples.measureMillis(() -> server.query(query.formatted("staged")))
                        - Samples.measureMillis(() ->
                                server.query(query.formatted("(SELECT t, router, octets * 8 AS bits FROM polls)")));
                if (run >= 0) {
                    overhead.add(difference);
                }
            }
            report.printWithMaximum("A view over its expansion", overhead.getMedian(), 1, "ms");

            report.printFigure("A diff of one day in " + dayCount, timeDiff(server), "ms");
            loadDays(server, dayCount, 10 * dayCount);
            report.printFigure("A diff of one day in " + 10 * dayCount, timeDiff(server), "ms");
        }
    }

    private static Samples timeTests(Server server) throws Exception {
        server.land(
                "tables/daily.test.yaml",
                IntStream.range(0, TEST_COUNT)
                        .mapToObj(i ->
                                "test %1$d: {given: {polls: [{t: 2024-01-01, octets: %1$d}, {t: 2024-01-01, octets: 1}]}, expect: [{bits: %2$d}]}\n"
                                        .formatted(i, 8 * (i + 1)))
                        .collect(Collectors.joining()));
        ProcessBuilder command = new ProcessBuilder(Project.createLauncherCommand(
                        List.of("test", server.getLandingDirectory().toString())))
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD);
        return Samples.of(0, 3, () -> {
            if (command.start().waitFor() != 0) {
                throw new IllegalStateException("freshet test failed");
            }
        });
    }

    private static Samples timeDiff(Server server) throws Exception {
        Map<String, Object> request = Map.of(
                "tables",
                Map.of("daily", DAILY.replace("sum(", "max(")),
                "from",
                FIRST_DAY + "T00:00:00Z",
                "to",
                FIRST_DAY.plusDays(1) + "T00:00:00Z");
        return Samples.of(3, 7, () -> {
            long addedRows = server.api()
                    .post("/v1/definitions/diff", request)
                    .requireSuccess()
                    .json()
                    .at("/tables/daily/addedRows")
                    .asLong();
            if (addedRows != 10) {
                throw new IllegalStateException("The diff reports " + addedRows + " added rows for 10 routers");
            }
        });
    }

    private static void loadDays(Server server, int firstDay, int endDay) {
        for (int day = firstDay; day < endDay; day++) {
            LocalDate date = FIRST_DAY.plusDays(day);
            server.land(
                    "polls/" + date + ".csv",
                    IntStream.range(0, ROWS_PER_DAY)
                            .mapToObj(i -> date + " 12:00,r" + i % 10 + "," + i)
                            .collect(Collectors.joining("\n", "t,router,octets\n", "\n")));
        }
        server.sync();
    }
}
