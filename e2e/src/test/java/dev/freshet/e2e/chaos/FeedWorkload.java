package dev.freshet.e2e.chaos;

import dev.freshet.testkit.ApiClient;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.Cluster;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** A feed of new, late, replaced and retracted files, and the expected totals. Not thread-safe. */
final class FeedWorkload {
    /** Every file has this many rows, and their values cancel out, so that half a file would show. */
    static final int ROWS_PER_FILE = 6;

    static final Map<String, String> TABLES = new TreeMap<>(
            Map.of(
                    "polls",
                            "{files: 'polls/*.csv', columns: {t: timestamp, v: bigint}, time: t, settle: 0s, checks: {some: {assert: v <> 0}}}",
                    "hourly",
                            "{time: t, sql: \"SELECT date_trunc('hour', t) AS t, sum(abs(v)) AS v, count(*) AS n FROM polls GROUP BY ALL\"}",
                    "daily",
                            "{time: t, partition: 1d, sql: \"SELECT date_trunc('day', t) AS t, sum(v) AS v, sum(n) AS n FROM hourly GROUP BY ALL\"}",
                    "shares",
                            "{time: t, sql: \"SELECT h.t, h.v / d.v AS share FROM hourly h JOIN daily d ON d.t = date_trunc('day', h.t)\"}"));

    private static final Instant START = Instant.parse("2025-01-01T00:00:00Z");

    private final Cluster cluster;
    private final Random random;
    private final Map<String, Long> totalsByPath = new TreeMap<>();
    private int fileCount;

    FeedWorkload(Cluster cluster, Random random) {
        this.cluster = cluster;
        this.random = random;
    }

    /** Lands some new files and replaces one. */
    void land() {
        for (int file = 0; file < 3; file++) {
            write("polls/" + fileCount++ + ".csv");
        }
        write(choosePath());
    }

    /** Retracts a file. All that has landed must have loaded. */
    void retract(ApiClient api) {
        String path = choosePath();
        Await.untilAsserted(
                ChaosIT.TIMEOUT,
                () -> api.post("/v1/feeds/polls/retract", Map.of("path", path)).requireSuccess());
        totalsByPath.remove(path);
    }

    /** What {@code SELECT sum(v), sum(n) FROM daily} should answer. */
    String getExpectedTotals() {
        return "[[" + totalsByPath.values().stream().mapToLong(Long::longValue).sum() + ","
                + totalsByPath.size() * ROWS_PER_FILE + "]]";
    }

    private String choosePath() {
        return List.copyOf(totalsByPath.keySet()).get(random.nextInt(totalsByPath.size()));
    }

    private void write(String path) {
        StringBuilder csv = new StringBuilder("t,v\n");
        long value = 1L + random.nextInt(1_000_000_000);
        for (int row = 0; row < ROWS_PER_FILE; row++) {
            long minutesLate = random.nextInt(random.nextBoolean() ? 30 : 3000);
            csv.append(START.plus(Duration.ofMinutes(20L * fileCount - minutesLate)))
                    .append(',')
                    .append(row % 2 == 0 ? value : -value)
                    .append('\n');
        }
        cluster.land(path, csv.toString());
        totalsByPath.put(path, value * ROWS_PER_FILE);
    }
}
