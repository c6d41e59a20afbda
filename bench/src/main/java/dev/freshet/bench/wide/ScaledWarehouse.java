package dev.freshet.bench.wide;

import dev.freshet.bench.Samples;
import dev.freshet.bench.polls.Polls;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A warehouse whose tables, files, rows and commits all grow with one number: the three levels of the main workload
 * under checks, and chains of four small tables beside them.
 */
final class ScaledWarehouse implements AutoCloseable {
    private static final int CHAINS = 10;
    private static final int BACKFILLED_FILES = 200;
    private static final int LIVE_FILES = 20;

    private static final String POLLS = Polls.FEED + """
            files: "polls/*.csv"
            checks:
              sane: {assert: "cpu <= 100", confidence: 0.9, by: [router]}
              one_iface: {fd: {from: [router], to: [iface]}}
            """;

    private static final String HELD =
            "{files: held/*.csv, settle: 0s, columns: {v: int}, checks: {positive: {assert: v > 0, on_fail: hold}}}";

    /** It gets an object with each live file, four a day, none of which is rolled up until {@link #triggerRollup}. */
    private static final String AGING =
            "{files: aging/*.csv, settle: 0s, columns: {t: timestamp}, time: t, rollup: {after: 100d, to: 1d}}";

    private final Server server = new Server().withJvmOptions("-Dfreshet.scheduler.tidy-delay=100ms");
    private final int scale;
    private final SplittableRandom random = new SplittableRandom(1);
    private int fileCount;
    private int retractedCount;
    private int unusedTableCount;

    ScaledWarehouse(int scale) {
        this.scale = scale;
    }

    Server server() {
        return server;
    }

    void build(Timings timings) throws Exception {
        Polls.defineTables(server).define("polls", POLLS).define("held", HELD).define("aging", AGING);
        for (int chain = 0; chain < CHAINS * scale; chain++) {
            server.define(
                    "chain" + chain + "_0",
                    "{files: 'feed" + chain + "/*.csv', columns: {t: timestamp, v: bigint}, time: t}");
            server.land("feed" + chain + "/a.csv", "t,v\n2025-01-01 00:00:00," + chain + "\n");
            for (int level = 1; level < 4; level++) {
                server.define(
                        "chain" + chain + "_" + level, "{time: t, sql: FROM chain" + chain + "_" + (level - 1) + "}");
            }
        }
        while (fileCount < BACKFILLED_FILES * scale) {
            landNext();
        }
        timings.timeStartup(
                "first start, until all is computed", () -> server.start().sync());
        timings.timeAfterWarmUp("two live files and sync", LIVE_FILES * scale - 1, () -> {
            server.land(
                    "aging/" + fileCount + ".csv",
                    "t\n" + Polls.START.plus(Duration.ofHours(6L * (fileCount - BACKFILLED_FILES * scale))) + "\n");
            landNext();
            server.sync();
        });
    }

    String describeSize() {
        return "%d tables; the largest has %d files, %d rows and %d commits"
                .formatted(
                        server.api()
                                .get("/v1/tables")
                                .requireSuccess()
                                .json()
                                .get("tables")
                                .size(),
                        fileCount,
                        server.getTableStatus("polls").get("rows").asLong(),
                        server.getTableStatus("polls").get("version").asLong());
    }

    /** The YAML of every table, by name. */
    Map<String, String> readDefinitions() throws IOException {
        Map<String, String> texts = new HashMap<>();
        try (Stream<Path> listed = Files.list(server.getLandingDirectory().resolve("tables"))) {
            for (Path file : listed.toList()) {
                texts.put(file.getFileName().toString().replace(".yaml", ""), Files.readString(file));
            }
        }
        return texts;
    }

    /** The path of an old file that has not been retracted. */
    String nextRetractablePath() {
        return formatPath(50 + retractedCount++);
    }

    /** Defines a table that nothing reads, and returns its name. */
    String defineUnusedTable() {
        String name = "spare" + unusedTableCount++;
        server.api()
                .put("/v1/definitions", Map.of("tables", Map.of(name, "sql: FROM inventory")))
                .requireSuccess();
        return name;
    }

    /** Makes a check hold an update of the table {@code held}, runs {@code release}, and then corrects the table. */
    void runWhileHeld(Samples.Action release) throws Exception {
        server.land("held/a.csv", "v\n-1\n");
        if (server.api().post("/v1/sync", "{}").status() != 409) {
            throw new IllegalStateException("The update was not held.");
        }
        release.run();
        server.land("held/a.csv", "v\n1\n");
        server.sync();
    }

    /** Makes all of the table {@code aging} old, and waits until it has one object a day. */
    void triggerRollup() {
        server.land("aging/last.csv", "t\n" + Polls.START.plus(Duration.ofDays(200)) + "\n");
        Await.until(
                "it was rolled up",
                () -> server.getTableStatus("aging").get("objects").asInt() == LIVE_FILES * scale / 4 + 1);
    }

    static String formatPath(int file) {
        return "polls/" + file + ".csv";
    }

    /** One poll of each router, new values each time. One router breaks a check, and one line is rejected. */
    String generateCsv(int file) {
        String time = Polls.START.plus(Duration.ofMinutes(5L * file)).toString();
        return IntStream.range(0, Polls.ROUTERS)
                .mapToObj(router -> time + ",router" + router + ",eth0," + random.nextInt(1_000_000) + ",1,0,"
                        + (router == 7 ? 101 : 50) + "\n")
                .collect(Collectors.joining(
                        "",
                        "polled_at,router,iface,in_octets,out_octets,errors,cpu\n",
                        file % 100 == 0 ? time + ",router0,eth0,many,0,0,0\n" : ""));
    }

    @Override
    public void close() {
        server.close();
    }

    private void landNext() {
        server.land(formatPath(fileCount), generateCsv(fileCount));
        fileCount++;
    }
}
