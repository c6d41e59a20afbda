package dev.freshet.bench.polls;

import dev.freshet.testkit.Deployment;
import dev.freshet.testkit.Project;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;

/** The main workload: 500 routers of 20 interfaces polled once a minute, and two levels of aggregates over them. */
public final class Polls {
    public static final Instant START = Instant.parse("2025-03-01T00:00:00Z");
    public static final int ROUTERS = 500;
    public static final int INTERFACES = 20;
    public static final int ROWS_PER_MINUTE = ROUTERS * INTERFACES;

    public static final String ROUTER_5M = """
            SELECT time_bucket(INTERVAL 5 MINUTE, polled_at) AS slot, router, sum(in_octets) AS in_octets,
                   sum(out_octets) AS out_octets, sum(errors) AS errors, max(cpu) AS cpu, count(*) AS n
            FROM polls GROUP BY ALL""";

    public static final String REGION_1H = """
            SELECT date_trunc('hour', slot) AS slot, region, sum(in_octets) AS in_octets, sum(out_octets) AS out_octets,
                   sum(errors) AS errors, max(cpu) AS cpu, sum(n) AS n
            FROM router_5m JOIN inventory USING (router) GROUP BY ALL""";

    /** The query whose result must be equal on every system. */
    public static final String TOTALS = "SELECT sum(n)::BIGINT, sum(in_octets)::BIGINT, count(*) FROM region_1h";

    /** The first level's definition, without its {@code files} key. */
    public static final String FEED = """
            columns: {polled_at: timestamp, router: text, iface: text, in_octets: bigint, out_octets: bigint, errors: int, cpu: double}
            time: polled_at
            partition: 5m
            settle: 0s
            """;

    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss").withZone(ZoneOffset.UTC);

    private Polls() {}

    /** Defines the three levels and lands the inventory. */
    public static <D extends Deployment> D defineTables(D deployment) {
        deployment.define("polls", "files: polls/*.csv.gz\n" + FEED);
        deployment.define("inventory", "files: inventory.csv\ncolumns: {router: text, region: text}\nsettle: 0s\n");
        deployment.define("router_5m", "time: slot\npartition: 5m\nsql: |\n" + ROUTER_5M.indent(2));
        deployment.define("region_1h", "time: slot\nsql: |\n" + REGION_1H.indent(2));
        deployment.land("inventory.csv", generateInventory());
        return deployment;
    }

    public static String generateInventory() {
        return IntStream.range(0, ROUTERS)
                .mapToObj(router -> "router" + router + ",region" + router % 10 + "\n")
                .collect(Collectors.joining("", "router,region\n", ""));
    }

    /**
     * {@code count} files of {@code minutesPerFile} each, from {@code firstMinute}. They are cached under
     * {@code bench/target}.
     */
    public static List<Path> generateFiles(int firstMinute, int minutesPerFile, int count) {
        return IntStream.range(0, count)
                .parallel()
                .mapToObj(i -> generateFile(firstMinute + i * minutesPerFile, minutesPerFile))
                .toList();
    }

    /** Lands {@code file} atomically in a deployment's feed. */
    public static void landFile(Deployment deployment, Path file) throws IOException {
        Path directory =
                Files.createDirectories(deployment.getLandingDirectory().resolve("polls"));
        Files.createLink(directory.resolve(file.getFileName()), file);
    }

    /** Syncs, and throws unless the third level then counts {@code rows}. */
    public static void awaitRows(Deployment deployment, long rows) {
        deployment.sync();
        long actualRows = countRowsFrom(deployment, START);
        if (actualRows != rows) {
            throw new IllegalStateException("After a sync the third level counts " + actualRows + " rows, not " + rows);
        }
    }

    /** How many rows the third level counts from an hour on. */
    static long countRowsFrom(Deployment deployment, Instant from) {
        String count =
                "SELECT coalesce(sum(n), 0)::BIGINT FROM region_1h WHERE slot >= TIMESTAMP '" + TIME.format(from) + "'";
        return (Long) deployment.queryRow(count).get(0);
    }

    private static Path generateFile(int firstMinute, int minutes) {
        Path file = Project.getRoot().resolve("bench/target/polls/%07d-%d.csv.gz".formatted(firstMinute, minutes));
        try {
            if (!Files.exists(file)) {
                Path stagedFile = Files.createTempFile(Files.createDirectories(file.getParent()), null, null);
                try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(stagedFile), 1 << 16)) {
                    out.write(generateCsv(firstMinute, minutes).getBytes(StandardCharsets.UTF_8));
                }
                Files.move(stagedFile, file, StandardCopyOption.ATOMIC_MOVE);
            }
            return file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String generateCsv(int firstMinute, int minutes) {
        SplittableRandom random = new SplittableRandom(firstMinute);
        StringBuilder csv = new StringBuilder("polled_at,router,iface,in_octets,out_octets,errors,cpu\n");
        for (int minute = firstMinute; minute < firstMinute + minutes; minute++) {
            String time = TIME.format(START.plus(Duration.ofMinutes(minute)));
            for (int poll = 0; poll < ROWS_PER_MINUTE; poll++) {
                csv.append(time)
                        .append(",router")
                        .append(poll / INTERFACES)
                        .append(",eth")
                        .append(poll % INTERFACES);
                csv.append(',')
                        .append(random.nextInt(1_000_000_000))
                        .append(',')
                        .append(random.nextInt(1_000_000_000));
                csv.append(',')
                        .append(random.nextInt(5))
                        .append(',')
                        .append(random.nextInt(1000) / 10.0)
                        .append('\n');
            }
        }
        return csv.toString();
    }
}
