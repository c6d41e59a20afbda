package dev.freshet.bench.events;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.engine.Sql;
import dev.freshet.testkit.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A workload unlike the polls, which nothing was tuned on: wide JSON events of many users, of which one in twenty is up
 * to a day late, and a corrected file. Distinct counts make every update a recomputation.
 */
public final class EventsScenario implements Scenario {
    private static final Instant START = Instant.parse("2025-03-01T00:00:00Z");
    private static final int ROWS_PER_FILE = 10_000;
    private static final int USERS = 200_000;
    private static final int ATTRIBUTES = 24;
    private static final int LIVE_FILES = 20;
    private static final Duration FILE_SPAN = Duration.ofMinutes(15);

    private static final String USER_HOURS =
            "SELECT date_trunc('hour', seen) AS slot, visitor, count(DISTINCT page) AS pages,"
                    + " sum(cents) AS cents FROM events GROUP BY ALL";
    private static final String DAYS = "SELECT date_trunc('day', slot) AS slot, count(DISTINCT visitor) AS visitors,"
            + " sum(pages) AS pages, sum(cents) AS cents FROM user_hours GROUP BY ALL";
    private static final String TOTALS =
            "SELECT sum(visitors)::BIGINT, sum(pages)::BIGINT, sum(cents)::BIGINT FROM days";

    @Override
    public String getName() {
        return "events";
    }

    @Override
    public String getDescription() {
        return "Wide JSON events with late rows and a corrected file, beside DuckDB computing from scratch (files=200)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        int files = options.getInt("files", 200);
        String attributes = IntStream.range(0, ATTRIBUTES)
                .mapToObj(i -> ", a" + i + ": text")
                .collect(Collectors.joining());
        try (Server server = new Server()
                .define(
                        "events",
                        "{files: 'events/*.json', format: json, time: seen, settle: 0s,"
                                + " columns: {seen: timestamp, visitor: text, page: text, cents: bigint" + attributes
                                + "}}")
                .define("user_hours", "time: slot\nsql: " + USER_HOURS)
                .define("days", "time: slot\npartition: 1d\nsql: " + DAYS)
                .start()) {
            IntStream.range(0, files)
                    .parallel()
                    .forEach(file -> server.land("held/" + file + ".json", generateEvents(file, file)));
            server.sync();
            Path feed = server.getLandingDirectory().resolve("events");
            report.printFigure(
                    "Freshet: backfill",
                    Samples.measureMillis(() -> {
                                Files.move(server.getLandingDirectory().resolve("held"), feed);
                                server.sync();
                            })
                            / 1000,
                    "s");
            report.printFigure(
                    "DuckDB alone: all three levels",
                    Samples.measureMillis(() -> computeFromScratch(feed)) / 1000,
                    "s");

            Samples live = new Samples();
            for (int file = files; file < files + LIVE_FILES; file++) {
                live.add(measureLanding(server, file, generateEvents(file, file)));
            }
            report.printFigure("Freshet: a live file, with its late rows", live, "ms");
            report.printFigure(
                    "Freshet: a corrected file",
                    measureLanding(server, files / 2, generateEvents(files / 2, -1)),
                    "ms");
            if (!server.queryRow(TOTALS).equals(computeFromScratch(feed))) {
                throw new IllegalStateException(
                        "The results differ: " + server.queryRow(TOTALS) + " and " + computeFromScratch(feed));
            }
        }
    }

    private static double measureLanding(Server server, int file, String content) throws Exception {
        return Samples.measureMillis(() -> {
            server.land("events/" + file + ".json", content);
            server.sync();
        });
    }

    private static List<Long> computeFromScratch(Path feed) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = connection.createStatement()) {
            String events = "SELECT * REPLACE (seen::TIMESTAMP AS seen) FROM read_ndjson("
                    + Sql.quoteString(feed + "/*.json") + ")";
            for (List<String> level :
                    List.of(List.of("events", events), List.of("user_hours", USER_HOURS), List.of("days", DAYS))) {
                String file = Sql.quoteString(
                        feed.resolveSibling(level.get(0) + ".parquet").toString());
                statement.execute(
                        "COPY (" + level.get(1) + ") TO " + file + " (COMPRESSION zstd, COMPRESSION_LEVEL 1)");
                statement.execute("CREATE VIEW " + level.get(0) + " AS FROM read_parquet(" + file + ")");
            }
            try (ResultSet totals = statement.executeQuery(TOTALS)) {
                totals.next();
                return List.of(totals.getLong(1), totals.getLong(2), totals.getLong(3));
            }
        }
    }

    private static String generateEvents(int file, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        StringBuilder lines = new StringBuilder();
        for (int row = 0; row < ROWS_PER_FILE; row++) {
            long secondsLate = random.nextLong((random.nextInt(20) == 0 ? Duration.ofDays(1) : FILE_SPAN).toSeconds());
            lines.append("{\"seen\":\"")
                    .append(START.plus(FILE_SPAN.multipliedBy(file)).minusSeconds(secondsLate));
            lines.append("\",\"visitor\":\"user")
                    .append(random.nextInt(USERS))
                    .append("\",\"page\":\"/p/")
                    .append(random.nextInt(5000));
            lines.append("\",\"cents\":").append(random.nextInt(10_000));
            for (int attribute = 0; attribute < ATTRIBUTES; attribute++) {
                lines.append(",\"a")
                        .append(attribute)
                        .append("\":\"v")
                        .append(random.nextInt(2 << attribute))
                        .append('"');
            }
            lines.append("}\n");
        }
        return lines.toString();
    }
}
