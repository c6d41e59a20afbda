package dev.freshet.bench.query;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.engine.Sql;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;

/** Queries one day out of two years by a time column that does not partition the table and is not declared. */
public final class CorrelatedColumnScenario implements Scenario {
    private static final int DAYS = 730;
    private static final int QUERIED_DAY = 400;
    private static final LocalDate FIRST_DAY = LocalDate.parse("2023-01-01");
    private static final String FLOWS = """
            files: %s/*.parquet
            format: parquet
            columns: {started_at: timestamp, ended_at: timestamp, router: text, octets: bigint}
            time: started_at
            settle: 0s
            """;

    @Override
    public String getName() {
        return "correlated-column";
    }

    @Override
    public String getDescription() {
        return "One day of two years, filtered by a correlated column (rowsPerDay=30000 runs=50)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        long rowsPerDay = options.getLong("rowsPerDay", 30_000);
        int runs = options.getInt("runs", 50);
        try (Server server = new Server();
                Connection generator = DriverManager.getConnection("jdbc:duckdb:")) {
            server.define("years", FLOWS.formatted("years")).define("one_day", FLOWS.formatted("one_day"));
            for (int day = 0; day < DAYS; day += 10) {
                generate(
                        generator,
                        formatFlowsQuery(day, 10, rowsPerDay),
                        server.getLandingDirectory().resolve("years/%03d.parquet".formatted(day)));
            }
            String dayFilter = "%1$s >= '%2$s' AND %1$s < '%3$s'"
                    .formatted("%1$s", FIRST_DAY.plusDays(QUERIED_DAY), FIRST_DAY.plusDays(QUERIED_DAY + 1));
            generate(
                    generator,
                    "FROM (" + formatFlowsQuery(QUERIED_DAY - 1, 2, rowsPerDay) + ") WHERE "
                            + dayFilter.formatted("ended_at"),
                    server.getLandingDirectory().resolve("one_day/day.parquet"));
            server.start().sync();

            String select = "SELECT router, sum(octets), count(*) FROM %s WHERE %s GROUP BY 1 ORDER BY 1";
            String onDay = select.formatted("one_day", dayFilter.formatted("ended_at"));
            String onYears = select.formatted("years", dayFilter.formatted("ended_at"));
            // No statistics apply through this expression, in Freshet or in the engine.
            String scan =
                    select.formatted("years", dayFilter.formatted("CASE WHEN hash(octets) > 0 THEN ended_at END"));
            if (!server.queryRows(onYears).equals(server.queryRows(onDay))
                    || !server.queryRows(scan).equals(server.queryRows(onDay))) {
                throw new IllegalStateException("The three queries disagree");
            }
            Samples.of(200, 0, () -> server.query(onDay));
            Samples day = Samples.of(runs, runs, () -> server.query(onDay));
            Samples years = Samples.of(runs, runs, () -> server.query(onYears));
            Samples full = Samples.of(1, 5, () -> server.query(scan));
            report.printLine("Objects", server.query(onYears).get("stats").toString());
            report.printFigure("A table of that day alone", day, "ms");
            report.printFigure("The table of two years", years, "ms");
            report.printFigure("A full scan", full, "ms");
            report.printWithMaximum("Two years over one day", years.getMedian() / day.getMedian(), 2, "x");
            report.printFigure("Gain over a full scan", full.getMedian() / years.getMedian(), "x");
        }
    }

    /** Flows that last up to 30 minutes. */
    private static String formatFlowsQuery(int firstDay, int days, long rowsPerDay) {
        return """
                SELECT TIMESTAMP '%s' + to_microseconds(range * %d) AS started_at,
                       started_at + to_seconds(hash(range) %% 1800) AS ended_at,
                       'router' || hash(range, 1) %% 50 AS router, (hash(range, 2) %% 1000000)::BIGINT AS octets
                FROM range(%d, %d)""".formatted(
                        FIRST_DAY, 86_400_000_000L / rowsPerDay, firstDay * rowsPerDay, (firstDay + days) * rowsPerDay);
    }

    private static void generate(Connection generator, String query, Path file) throws SQLException, IOException {
        Files.createDirectories(file.getParent());
        try (Statement statement = generator.createStatement()) {
            statement.execute("COPY (" + query + ") TO " + Sql.quoteString(file.toString()));
        }
    }
}
