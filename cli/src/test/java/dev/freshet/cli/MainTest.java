package dev.freshet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.freshet.cli.framework.ExitCode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MainTest {
    private static final String RESPONSE = """
            {"columns": [{"name": "router", "type": "VARCHAR"}, {"name": "octets", "type": "DECIMAL(30,2)"}],
             "rows": [["a\\u001b[2J\\nb", 123456789012345678901.10], [null, 5]], "edge": null, "stats": {"elapsedMs": 3}}""";

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();
    private HttpServer server;
    private volatile String request = "";

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.start();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    private int run(String... args) {
        return Main.run(new PrintWriter(out), new PrintWriter(err), args);
    }

    private int runAgainstServer(String... args) {
        return run(Stream.concat(
                        Stream.of(args),
                        Stream.of("--url", "127.0.0.1:" + server.getAddress().getPort()))
                .toArray(String[]::new));
    }

    private void stubResponse(int status, String body, boolean complete) {
        server.createContext("/", exchange -> {
            request = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(StandardCharsets.UTF_8));
            exchange.getResponseBody().flush();
            if (!complete) {
                throw new IOException("The server drops the connection.");
            }
            exchange.close();
        });
    }

    @Test
    void printsAllDigitsAndEscapesControlCharacters() {
        stubResponse(200, RESPONSE, true);

        assertThat(runAgainstServer("sql", "FROM t", "-p", "5", "-p", "5 x", "-p", "\"5\"", "--edge", "safe"))
                .isZero();

        assertThat(request).contains("\"params\":[5,\"5 x\",\"5\"]", "\"edge\":\"safe\"");
        assertThat(out.toString()).isEqualTo("""
                router                           octets
                -------------  ------------------------
                a\\u001b[2J\\nb  123456789012345678901.10
                NULL                                  5
                """);
        assertThat(err.toString()).contains("2 rows in 3 ms");
    }

    @Test
    void failsOnTruncatedResponse() {
        stubResponse(200, "router,octets\nr1,5\n", false);

        assertThat(runAgainstServer("sql", "FROM t", "--format", "csv")).isEqualTo(ExitCode.UNAVAILABLE);
        assertThat(err.toString()).contains("incomplete");
    }

    @Test
    void printsErrorTrailer() {
        String marker = "\n\"INCOMPLETE ANSWER sql_failed: Overflow in row 7.\n";
        stubResponse(200, RESPONSE.substring(0, RESPONSE.indexOf("[null")) + marker, false);

        assertThat(runAgainstServer("sql", "FROM t")).isEqualTo(ExitCode.FAILED);
        assertThat(err.toString()).contains("incomplete. Overflow in row 7.");
    }

    @Test
    void exitsWithTimeoutCodeOnSyncTimeout() {
        stubResponse(504, "{\"code\": \"still_behind\", \"detail\": \"hourly is behind.\"}", true);

        assertThat(runAgainstServer("sync")).isEqualTo(ExitCode.TIMED_OUT);
        assertThat(err.toString().strip()).isEqualTo("error: hourly is behind.");
    }

    @Test
    void reportsHttpStatusOfNonJsonError() {
        stubResponse(502, "<html>Bad gateway</html>", true);

        assertThat(runAgainstServer("status")).isEqualTo(ExitCode.UNAVAILABLE);
        assertThat(err.toString()).contains("HTTP 502");
    }

    @Test
    void verifyPrintsDifferencesAndFails() {
        stubResponse(200, """
                {"ok": false, "missingRows": 1, "surplusRows": 0, "differences":
                 [{"start": "2025-01-01T00:00:00Z", "end": null, "missing": [{"n": 1}], "surplus": []}]}""", true);

        assertThat(runAgainstServer("verify", "hourly", "--format", "csv")).isEqualTo(ExitCode.FAILED);
        assertThat(out.toString())
                .isEqualTo("range,difference,row\n2025-01-01T00:00:00Z onwards,missing,\"{\"\"n\"\":1}\"\n");
    }

    @Test
    void checkPrintsBoundsAndFailsOnAnError(@TempDir Path directory) throws IOException {
        Path tables = Files.createDirectories(directory.resolve("tables"));
        Files.writeString(tables.resolve("polls.yaml"), "{files: a/*.csv, columns: {t: timestamp}, time: t}");
        Files.writeString(tables.resolve("newest.yaml"), "{sql: FROM polls ORDER BY t DESC LIMIT 1, time: t}");
        Files.writeString(tables.resolve("typo.yaml"), "sql: FROM polls\ntiem: t");

        assertThat(run("check", directory.toString())).isEqualTo(ExitCode.FAILED);

        assertThat(out.toString())
                .containsPattern("newest +derived +t +1h +polls +all +all")
                .contains("LIMIT");
        assertThat(err.toString()).contains("tables/typo.yaml:2: Unknown key 'tiem'", "2 valid tables, 1 error.");
    }

    @Test
    void acceptsEveryExampleWarehouse() throws IOException {
        try (Stream<Path> examples = Files.list(Path.of("..", "examples"))) {
            assertThat(examples.filter(example -> Files.isDirectory(example.resolve("tables"))))
                    .isNotEmpty()
                    .allSatisfy(example -> assertThat(run("check", example.toString()))
                            .as(err::toString)
                            .isZero());
        }
    }

    @Test
    void suggestsSimilarCommand() {
        assertThat(run("statsu")).isEqualTo(ExitCode.USAGE);
        assertThat(err.toString()).contains("freshet status");
    }

    @Test
    void listsServerCommandsInHelpAndCompletion() {
        assertThat(run()).isZero();
        assertThat(out.toString()).contains("serve", "demo", "Examples:");

        assertThat(run("completion")).isZero();
        assertThat(out.toString()).contains("--kafka-port", "--as-of");
    }
}
