package dev.freshet.e2e.iceberg;

import dev.freshet.testkit.Server;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Tables for other engines to read. */
final class IcebergTestTables {
    private static final int ROWS_PER_DAY = 2000;

    private IcebergTestTables() {}

    static String formatRawTable(String table, String columns) {
        return "files: " + table + "/*.csv\ncolumns: {t: timestamp, " + columns + "}\ntime: t\nsettle: 0s\n";
    }

    /** Polls of routers, and an hourly table over them. */
    static void definePolls(Server server, String table, String extraYaml) {
        server.define(table, formatRawTable(table, "router: text, octets: bigint, cpu: double") + extraYaml)
                .define(table + "_1h", """
                        sql: |
                          SELECT date_trunc('hour', t) AS slot, router, sum(octets) AS octets, max(cpu) AS cpu
                          FROM %s GROUP BY ALL
                        time: slot""".formatted(table));
    }

    /** Applies a definition even if it loses values, and waits for it. */
    static void forceDefinition(Server server, String table, String yaml) {
        server.api()
                .put("/v1/definitions?force=true", Map.of("tables", Map.of(table, yaml)))
                .requireSuccess();
        server.sync();
    }

    /** Lands the file of a day in January, or corrects it, and waits for it. */
    static void landDay(Server server, String table, int day, long seed) {
        Random random = new Random(seed);
        LocalDateTime midnight = LocalDate.of(2025, 1, day).atStartOfDay();
        server.land(
                table + "/" + day + ".csv",
                IntStream.range(0, ROWS_PER_DAY)
                        .mapToObj(row -> "%s,r%d,%d,%s"
                                .formatted(
                                        midnight.plusSeconds(random.nextInt(86_400))
                                                .toInstant(ZoneOffset.UTC),
                                        random.nextInt(7),
                                        random.nextLong(1L << 50),
                                        row % 9 == 0 ? "" : random.nextInt(1000) / 8.0))
                        .collect(Collectors.joining("\n", "t,router,octets,cpu\n", "\n")));
        server.sync();
    }
}
