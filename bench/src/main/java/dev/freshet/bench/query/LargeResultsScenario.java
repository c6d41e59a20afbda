package dev.freshet.bench.query;

import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.bench.polls.Polls;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;

/** Streams a whole table from a server with a small heap. */
public final class LargeResultsScenario implements Scenario {
    private static final String SQL = "SELECT * FROM polls";
    private static final int MINUTES_PER_FILE = 5;
    private static final List<String> FORMATS =
            List.of("application/json", "application/x-ndjson", "text/csv", "application/vnd.apache.arrow.stream");

    @Override
    public String getName() {
        return "large-results";
    }

    @Override
    public String getDescription() {
        return "A whole table in each streamed format under a 256 MB heap, beside the engine alone (rows=10000000 runs=1)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        long rows = options.getLong("rows", 10_000_000);
        int runs = options.getInt("runs", 1);
        try (Server server =
                Polls.defineTables(new Server().withJvmOptions("-Xmx256m")).start()) {
            for (Path file :
                    Polls.generateFiles(0, MINUTES_PER_FILE, (int) (rows / Polls.ROWS_PER_MINUTE / MINUTES_PER_FILE))) {
                Polls.landFile(server, file);
            }
            server.sync();
            long stored = server.getTableStatus("polls").get("rows").asLong();
            String warmUp = SQL + " LIMIT 500000";
            Samples alone;
            try (DirectEngine engine = new DirectEngine(server, "polls")) {
                engine.read(warmUp);
                alone = Samples.of(0, runs, () -> engine.read(SQL));
            }
            report.printFigure("Rows", (double) stored, "rows");
            report.printFigure("Engine alone, every value read through its driver", alone, "ms");
            for (String format : FORMATS) {
                download(server, format, warmUp);
                Samples served = Samples.of(0, runs, () -> {
                    if (download(server, format, SQL) < stored * 30) {
                        throw new IllegalStateException("The response as " + format + " is too short for its rows");
                    }
                });
                report.printFigure(format, served, "ms");
                report.printWithMinimum(
                        "  of the engine's speed", 100 * alone.getMedian() / served.getMedian(), 80, "%");
            }
        }
    }

    /**
     * Counts the bytes of a complete response on a plain socket, since the JDK's client would take most of a core from
     * the server.
     */
    private static long download(Server server, String format, String sql) throws IOException {
        URI url = server.api().url();
        String body = "{\"sql\": \"" + sql + "\"}";
        String request = "POST /v1/query HTTP/1.1\r\nHost: " + url.getAuthority() + "\r\nConnection: close\r\nAccept: "
                + format + "\r\nContent-Type: application/json\r\nContent-Length: " + body.length() + "\r\n\r\n" + body;
        try (Socket socket = new Socket(url.getHost(), url.getPort())) {
            socket.getOutputStream().write(request.getBytes(StandardCharsets.UTF_8));
            InputStream response = socket.getInputStream();
            byte[] buffer = new byte[1 << 18];
            long bytes = 0;
            String tail = "";
            for (int read = response.read(buffer); read >= 0; read = response.read(buffer)) {
                bytes += read;
                int kept = Math.min(read, 8);
                tail = tail.substring(Math.max(0, tail.length() - 8))
                        + new String(buffer, read - kept, kept, StandardCharsets.ISO_8859_1);
            }
            if (!tail.endsWith("\r\n0\r\n\r\n")) {
                throw new IllegalStateException("The response as " + format + " has no last chunk");
            }
            return bytes;
        }
    }
}
