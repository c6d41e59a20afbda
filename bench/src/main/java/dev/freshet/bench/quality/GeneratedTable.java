package dev.freshet.bench.quality;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.bench.BenchReport;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.testkit.Project;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A server with one generated table, {@code t}, within a memory budget of 2 GB. The table is loaded once and kept under
 * {@code bench/target}.
 */
final class GeneratedTable implements AutoCloseable {
    private static final long ROWS_PER_FILE = 5_000_000;

    private final Server server;

    /** {@code select} makes the columns from the row's number, {@code i}. */
    GeneratedTable(String name, long rows, String columns, String select) throws IOException {
        Path directory = Files.createDirectories(Project.getRoot().resolve("bench/target/" + name + "-" + rows));
        server = new Server()
                .withJvmOptions("-Xmx768m", "-Dfreshet.engine.memory=768M", "-Dfreshet.quality.watch=false")
                .withArguments("--data", directory.toString())
                .define(
                        "t",
                        "files: '*.parquet'\nformat: parquet\nsettle: 0s\ntime: seen_at\ncolumns: {seen_at: timestamp, "
                                + columns + "}")
                .start();
        long loaded = (Long) server.queryRow("SELECT count(*) FROM t").get(0);
        if (loaded < rows) {
            load(loaded, rows, select);
        }
    }

    JsonNode postQualityRequest(String path, Map<String, Object> body) {
        return server.api().post("/v1/quality/" + path, body).requireSuccess().json();
    }

    void reportMemory(BenchReport report) {
        report.printWithMaximum(
                "the server's peak memory", (double) server.process().getPeakResidentBytes() / 1e6, 2_000, "MB");
    }

    static SqlEngine openEngine(Path directory) {
        return new SqlEngine(new SqlEngine.ResourceLimits(
                List.of(directory),
                directory.resolve(".spill"),
                4L << 30,
                Runtime.getRuntime().availableProcessors()));
    }

    @Override
    public void close() {
        server.close();
    }

    /** Restarts the server afterwards, so that its peak memory is that of the measured requests. */
    private void load(long from, long rows, String select) {
        try (SqlEngine engine = openEngine(server.getLandingDirectory());
                SqlSession session = engine.openSession()) {
            for (long first = from; first < rows; first += ROWS_PER_FILE) {
                session.execute("COPY (SELECT %s FROM range(%d, %d) AS numbers(i)) TO %s"
                        .formatted(
                                select,
                                first,
                                Math.min(rows, first + ROWS_PER_FILE),
                                Sql.quoteString(server.getLandingDirectory()
                                        .resolve(first + ".parquet")
                                        .toString())));
                server.sync();
            }
        }
        server.kill();
        server.start();
    }
}
