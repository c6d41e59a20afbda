package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.Closer;
import dev.freshet.testkit.ApiResponse;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What keeps one query from hurting the server or the others. */
@Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class QueryLimitsIT {
    private static final String ENDLESS = "SELECT sum(hash(range)) FROM range(1000000000000000)";

    private static Server server;

    @BeforeAll
    static void start() {
        server = new Server()
                .withJvmOptions(
                        "-Xmx256m",
                        "-Dfreshet.engine.memory=200M",
                        "-Dfreshet.query.concurrency=2",
                        "-Dfreshet.query.queue=1")
                .start();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void streamsResultLargerThanHeap() throws IOException {
        try (InputStream answer = stream("SELECT repeat('x', 999) AS t FROM range(300000)")) {
            assertThat(answer.transferTo(OutputStream.nullOutputStream())).isEqualTo(2 + 300_000_000L);
        }
    }

    @Test
    void resetsConnectionOnFailureDuringStreaming() throws IOException {
        try (InputStream answer =
                stream("SELECT CASE WHEN range < 4000000 THEN range ELSE error('boom') END FROM range(5000000)")) {
            assertThatThrownBy(() -> answer.transferTo(OutputStream.nullOutputStream()))
                    .isInstanceOf(IOException.class);
        }
    }

    @Test
    void cancelsQueryAtTimeout() {
        ApiResponse reply = server.api().post("/v1/query", Map.of("sql", ENDLESS, "timeout", "200ms"));

        assertThat(reply.status()).isEqualTo(408);
        assertThat(reply.json().get("code").asText()).isEqualTo("query_timeout");
        assertThat(reply.json().get("detail").asText()).contains("200ms");
    }

    @Test
    @SuppressWarnings("try")
    void rejectsQueriesWhileQueueIsFull() throws IOException {
        try (Socket computing = startQuery(server, ENDLESS);
                Socket alsoComputing = startQuery(server, ENDLESS)) {
            awaitGauge("running", 2);
            try (Socket waiting = startQuery(server, ENDLESS)) {
                awaitGauge("waiting", 1);
                ApiResponse refusal = server.api().post("/v1/query", Map.of("sql", "SELECT 1"));
                assertThat(refusal.status()).isEqualTo(429);
                assertThat(refusal.header("Retry-After")).isNotEmpty();
            }
            awaitGauge("waiting", 0);
        }
        awaitGauge("running", 0);
        assertThat(server.queryRow("SELECT 1")).containsExactly(1L);
    }

    @Test
    void killsAQueryThatExceedsTheMemoryLimitInOneValue() {
        ApiResponse response = server.api().post("/v1/query", Map.of("sql", "SELECT len(range(300000000))"));

        assertThat(response.json().get("code").asText()).isEqualTo("out_of_memory");
        assertThat(server.queryRow("SELECT 1")).containsExactly(1L);
    }

    @Test
    void killsAQueryInsideOneFunctionAtItsTimeout() {
        server.queryRow("SELECT 1");
        String sql = "SELECT levenshtein(repeat('a', 4000000), repeat('b', 4000000))";

        assertThat(server.api()
                        .post("/v1/query", Map.of("sql", sql, "timeout", "1s"))
                        .status())
                .isEqualTo(408);
        awaitGauge("running", 0);
    }

    @Test
    void runsAQueryBehindTwoHundredClientsThatReadNothing() throws IOException {
        // With this stall timeout, only eviction can free a worker.
        try (Server crowded = new Server()
                        .withJvmOptions("-Dfreshet.query.concurrency=2", "-Dfreshet.query.stall-timeout=5m")
                        .start();
                Closer sockets = Closer.create()) {
            for (int i = 0; i < 200; i++) {
                sockets.register(startQuery(crowded, "FROM range(1000000000000000)"));
            }
            Await.until(
                    "the stalled queries were queued",
                    () -> Pattern.compile("\nfreshet_queries_waiting 1[89]\\d")
                            .matcher(crowded.api().get("/q/metrics").text())
                            .find());

            assertThat(crowded.queryRow("SELECT count(*) > 100 FROM system.queries WHERE state = 'running'"))
                    .containsExactly(true);
        }
    }

    private static InputStream stream(String sql) {
        HttpResponse<InputStream> response = server.api()
                .withHeader("Accept", "text/csv")
                .send("POST", "/v1/query", Map.of("sql", sql), HttpResponse.BodyHandlers.ofInputStream());
        assertThat(response.statusCode()).isEqualTo(200);
        return response.body();
    }

    /** Sends a query and reads nothing. */
    private static Socket startQuery(Server target, String sql) throws IOException {
        URI url = target.api().url();
        Socket socket = new Socket(url.getHost(), url.getPort());
        String body = "{\"sql\": \"" + sql + "\"}";
        socket.getOutputStream()
                .write(
                        "POST /v1/query HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
                                .formatted(url.getAuthority(), body.length(), body)
                                .getBytes(StandardCharsets.UTF_8));
        return socket;
    }

    private static void awaitGauge(String name, int value) {
        Await.until(
                value + " queries were " + name,
                () -> server.api().get("/q/metrics").text().contains("\nfreshet_queries_" + name + " " + value + ".0"));
    }
}
