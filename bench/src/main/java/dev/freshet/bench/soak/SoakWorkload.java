package dev.freshet.bench.soak;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.bench.polls.Polls;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * A small network's polls, one minute in each file, with late, corrected, retracted and invalid files and with user
 * requests. Every table's retention window passes within minutes, so resource use should not grow.
 */
final class SoakWorkload {
    private static final int ROWS_PER_FILE = 1000;
    private static final int MINUTES_IN_LANDING_AREA = 60;

    private static final String POLLS = Polls.FEED + """
            files: "polls/*.csv"
            lateness: 5m
            keep: 3h
            rollup: {after: 1h, to: 1h}
            checks:
              sane: {assert: "cpu BETWEEN 0 AND 100"}
              known: {references: {columns: [router], table: inventory, to: [router]}}
              no_repeats: {key: [router, iface, polled_at], confidence: 0.5}
            """;

    private final Server server;
    private final SplittableRandom random = new SplittableRandom(1);

    /** The minute of each file that has rows in the warehouse. */
    private final Map<String, Integer> minutesByPath = new HashMap<>();

    private int minute = -1;

    /** Defines the tables and starts the server. */
    SoakWorkload(Server server) {
        this.server = server;
        Polls.defineTables(server)
                .define("polls", POLLS)
                .define("router_5m", "time: slot\npartition: 5m\nkeep: 4h\nsql: |\n" + Polls.ROUTER_5M.indent(2))
                .define("region_1h", "time: slot\nkeep: 5h\nsql: |\n" + Polls.REGION_1H.indent(2))
                .withJvmOptions("-Dfreshet.time-travel=10s", "-Dfreshet.query.timeout=30s")
                .start()
                .sync();
    }

    /** Lands the next minute, and waits until every level shows it. */
    void landLiveFile() {
        minute++;
        land(formatPath("live", minute), minute);
        server.sync();
    }

    /** A query whose text is new each time. */
    void query() {
        server.query("SELECT region, max(cpu) FROM polls JOIN inventory USING (router) WHERE polled_at >= TIMESTAMP '"
                + formatTime(minute - 15) + "' GROUP BY ALL");
    }

    /** Runs one of the less frequent actions, in rotation, and deletes the oldest files from the landing area. */
    void runPeriodicAction() throws IOException {
        int earlier = Math.max(0, minute - 20);
        switch (minute % 20) {
            case 1 -> land(formatPath("late", minute), earlier);
            case 3 -> server.api().get("/v1/tables").requireSuccess();
            case 5 -> land(formatPath("live", earlier), earlier);
            case 7 -> server.query("SELECT state, count(*) FROM system.files GROUP BY ALL");
            case 9 -> retract(formatPath("live", earlier));
            case 11 -> server.api().get("/v1/quality/checks").requireSuccess();
            case 13 -> server.land(formatPath("broken", minute), "no,such,columns\n1,2,3\n");
            case 15 ->
                server.api()
                        .post("/v1/quality/confidence", Map.of("table", "polls", "check", "no_repeats"))
                        .requireSuccess();
            case 17 -> server.api().post("/v1/query", Map.of("sql", "SELECT no_column_" + minute + " FROM polls"));
            default -> {}
        }
        for (String kind : List.of("live", "late", "broken")) {
            Files.deleteIfExists(
                    server.getLandingDirectory().resolve(formatPath(kind, minute - MINUTES_IN_LANDING_AREA)));
        }
        server.sync();
    }

    /** The third level must count the rows of the last hours, and agree with a computation from scratch. */
    void requireCorrectResults() {
        int from = (minute / 60 - 1) * 60;
        long expected = ROWS_PER_FILE
                * minutesByPath.values().stream()
                        .filter(dataMinute -> dataMinute >= from)
                        .count();
        Object counted = server.queryRow(
                        "SELECT sum(n)::BIGINT FROM region_1h WHERE slot >= TIMESTAMP '" + formatTime(from) + "'")
                .get(0);
        if (!counted.equals(expected)) {
            throw new IllegalStateException("The third level counts " + counted + " rows, not " + expected);
        }
        for (String table : List.of("router_5m", "region_1h")) {
            JsonNode result = server.api()
                    .post("/v1/tables/" + table + "/verify", "{}")
                    .requireSuccess()
                    .json();
            if (!result.get("ok").asBoolean()) {
                throw new IllegalStateException(table + " is wrong: " + result);
            }
        }
    }

    private void retract(String path) {
        server.api().post("/v1/feeds/polls/retract", Map.of("path", path)).requireSuccess();
        minutesByPath.remove(path);
    }

    /** One file in twenty ends with a line that is rejected. */
    private void land(String path, int dataMinute) {
        StringBuilder csv = new StringBuilder("polled_at,router,iface,in_octets,out_octets,errors,cpu\n");
        String time = formatTime(dataMinute);
        for (int row = 0; row < ROWS_PER_FILE; row++) {
            csv.append("%s,router%d,eth%d,%d,%d,0,%d\n"
                    .formatted(
                            time,
                            row / Polls.INTERFACES,
                            row % Polls.INTERFACES,
                            random.nextInt(1_000_000),
                            random.nextInt(1_000_000),
                            random.nextInt(100)));
        }
        if (dataMinute % 20 == 0) {
            csv.append(time).append(",router0,eth0,many,0,0,0\n");
        }
        server.land(path, csv.toString());
        minutesByPath.put(path, dataMinute);
    }

    private static String formatPath(String kind, int minute) {
        return "polls/" + kind + "-" + minute + ".csv";
    }

    private static String formatTime(int minute) {
        return Polls.START.plus(Duration.ofMinutes(minute)).toString();
    }
}
