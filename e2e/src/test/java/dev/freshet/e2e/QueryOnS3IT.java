package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testkit.Minio;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Queries through the local cache of a real object store. */
class QueryOnS3IT {
    private static final int DAYS = 4;
    private static final int ROWS_PER_DAY = 4000;

    private static Minio minio;
    private static Server server;

    /** A day is about 33 KB of random numbers, so the cache holds three of the four. */
    @BeforeAll
    static void start() {
        minio = Minio.start();
        server = new Server()
                .withEnvironment(minio.environment())
                .withArguments("--store", "s3://queries")
                .withJvmOptions("-Dfreshet.cache.size=120K")
                .define("polls", "files: polls/*.csv\ncolumns: {t: timestamp, n: bigint}\ntime: t\nsettle: 0s")
                .start();
        for (int day = 1; day <= DAYS; day++) {
            String time = "2025-01-0" + day + " 10:00:00,";
            server.land(
                    "polls/" + day + ".csv",
                    new Random(day)
                            .longs(ROWS_PER_DAY)
                            .mapToObj(n -> time + n)
                            .collect(Collectors.joining("\n", "t,n\n", "\n")));
            server.sync();
        }
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(server).ifPresent(Server::close);
        Optional.ofNullable(minio).ifPresent(Minio::close);
    }

    @Test
    void readsEachDayAndStreamsQueryLargerThanCache() {
        IntStream.rangeClosed(1, DAYS).forEach(QueryOnS3IT::assertDayTotals);
        long expected = IntStream.rangeClosed(1, DAYS)
                .mapToLong(QueryOnS3IT::computeDayMaximum)
                .max()
                .orElseThrow();

        assertThat(server.queryRow("SELECT max(n) FROM polls")).containsExactly(expected);
    }

    @Test
    void refetchesCorruptCachedObject() throws IOException {
        assertDayTotals(1);
        try (Stream<Path> copies = Files.list(server.getLandingDirectory().resolve(".freshet/cache"))) {
            for (Path copy : copies.toList()) {
                FileTime modified = Files.getLastModifiedTime(copy);
                Files.setLastModifiedTime(Files.write(copy, new byte[(int) Files.size(copy)]), modified);
            }
        }

        assertDayTotals(1);
    }

    private static void assertDayTotals(int day) {
        assertThat(server.queryRow("SELECT max(n) FROM polls WHERE t::DATE = '2025-01-0" + day + "'"))
                .containsExactly(computeDayMaximum(day));
    }

    private static long computeDayMaximum(int day) {
        return new Random(day).longs(ROWS_PER_DAY).max().orElseThrow();
    }
}
