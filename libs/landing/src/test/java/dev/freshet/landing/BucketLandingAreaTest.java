package dev.freshet.landing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.store.object.S3Client;
import dev.freshet.store.object.S3Location;
import dev.freshet.store.object.S3Store;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Responses that Amazon S3 documents and MinIO does not send, from a scripted server on the loopback interface. */
class BucketLandingAreaTest {
    private record Response(int status, String body) {}

    private final Queue<Response> responses = new ConcurrentLinkedQueue<>();
    private HttpServer server;
    private S3Client client;
    private BucketLandingArea landing;

    @BeforeEach
    void startServer() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::respond);
        server.start();
        client = S3Client.connect("http://127.0.0.1:" + server.getAddress().getPort(), "us-east-1", "key", "secret");
        landing = new BucketLandingArea(client, new S3Location("bucket", ""), Optional.empty());
    }

    @AfterEach
    void stopServer() throws Exception {
        landing.close();
        client.close();
        server.stop(0);
    }

    @Test
    void listsPastEmptyTruncatedPage() {
        responses.addAll(List.of(buildPage(true, "a.csv"), buildPage(true), buildPage(false, "b.csv")));

        assertThat(landing.listFiles(FilePattern.parse("*.csv"), ""))
                .extracting(LandedFile::path)
                .containsExactly("a.csv", "b.csv");
    }

    @Test
    void listsStoreKeysPastEmptyTruncatedPage() {
        responses.addAll(
                List.of(buildPage(false), buildPage(true, "log/1"), buildPage(true), buildPage(false, "log/2")));

        assertThat(new S3Store(client, new S3Location("bucket", "")).list("log/"))
                .containsExactly("log/1", "log/2");
    }

    @Test
    void retriesInternalErrorAndSlowDown() {
        responses.addAll(
                List.of(buildError(500, "InternalError"), buildError(503, "SlowDown"), buildPage(false, "a.csv")));

        assertThat(landing.listFiles(FilePattern.parse("*.csv"), ""))
                .extracting(LandedFile::path)
                .containsExactly("a.csv");
    }

    @ParameterizedTest
    @ValueSource(strings = {"InvalidObjectState", "AccessDenied"})
    void attributesUnreadableObjectToItsFile(String code, @TempDir Path directory) {
        responses.add(buildError(403, code));
        LandedFile file = new LandedFile("a.csv", "1", 1, Instant.EPOCH);

        assertThatThrownBy(() -> landing.fetchFile(file, directory.resolve("copy")))
                .hasMessageContaining(code)
                .isInstanceOfSatisfying(
                        FreshetException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.FILE_UNAVAILABLE));
    }

    private static Response buildPage(boolean isTruncated, String... keys) {
        String contents = Stream.of(keys)
                .map(
                        key -> "<Contents><Key>" + key
                                + "</Key><ETag>1</ETag><Size>1</Size><LastModified>2025-01-01T00:00:00.000Z</LastModified></Contents>")
                .collect(Collectors.joining());
        String token = isTruncated ? "<NextContinuationToken>next</NextContinuationToken>" : "";
        return new Response(
                200,
                "<ListBucketResult><Name>bucket</Name><IsTruncated>%s</IsTruncated>%s%s</ListBucketResult>"
                        .formatted(isTruncated, token, contents));
    }

    private static Response buildError(int status, String code) {
        return new Response(status, "<Error><Code>" + code + "</Code><Message>Scripted.</Message></Error>");
    }

    private void respond(HttpExchange exchange) throws IOException {
        try (exchange) {
            Response response = responses.remove();
            byte[] body = response.body().getBytes(StandardCharsets.UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "application/xml");
            exchange.sendResponseHeaders(response.status(), body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
