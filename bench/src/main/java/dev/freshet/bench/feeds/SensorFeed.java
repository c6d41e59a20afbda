package dev.freshet.bench.feeds;

import dev.freshet.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** A feed of small files with one reading a second. */
final class SensorFeed {
    static final String HEADER = "taken_at,sensor,value\n";

    private static final Instant START = Instant.parse("2020-01-01T00:00:00Z");

    private SensorFeed() {}

    /** Defines a table that loads the files in the directory of its name. */
    static Server defineTable(Server server, String table) {
        return server.define(table, """
                files: "%s/*.csv"
                columns: {taken_at: timestamp, sensor: text, value: double}
                time: taken_at
                settle: 0s
                """.formatted(table));
    }

    static String generateLines(long firstSecond, int count) {
        return LongStream.range(firstSecond, firstSecond + count)
                .mapToObj(second ->
                        START.plusSeconds(second) + ",sensor" + second % 97 + "," + second % 1009 / 8.0 + "\n")
                .collect(Collectors.joining());
    }

    /** Writes files beside the warehouse, in a directory that one rename can land. */
    static Path prepareFiles(Server server, int files, int rowsPerFile) throws IOException {
        Path directory = Files.createTempDirectory(server.getLandingDirectory().getParent(), "prepared");
        for (int i = 0; i < files; i++) {
            Files.writeString(
                    directory.resolve("%07d.csv".formatted(i)),
                    HEADER + generateLines((long) i * rowsPerFile, rowsPerFile));
        }
        return directory;
    }

    static void requireRows(Server server, String table, long rows) {
        long actualRows = server.getTableStatus(table).path("rows").asLong();
        if (actualRows != rows) {
            throw new IllegalStateException(table + " has " + actualRows + " rows, not " + rows);
        }
    }
}
