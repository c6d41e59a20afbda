package dev.freshet.testkit;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An HTTP server on loopback that records requests and returns scripted responses, in place of a cloud service. */
public final class StubServer implements AutoCloseable {
    /** {@code uri} is the decoded path and query. The names in {@code headers} are in lower case. */
    public record RecordedRequest(String method, String uri, Map<String, String> headers, String body) {}

    /** A body that starts with {@code <} is sent as XML. */
    public record StubResponse(int status, String body) {
        public static StubResponse ofS3Error(int status, String code) {
            return new StubResponse(status, "<Error><Code>" + code + "</Code><Message>" + code + "</Message></Error>");
        }

        /** A complete S3 listing. */
        public static StubResponse ofS3Listing(String... keys) {
            return new StubResponse(
                    200,
                    Stream.of(keys)
                            .map(
                                    key -> "<Contents><Key>" + key
                                            + "</Key><LastModified>2025-01-01T00:00:00.000Z</LastModified><Size>1</Size></Contents>")
                            .collect(Collectors.joining(
                                    "",
                                    "<ListBucketResult><Name>bucket</Name><IsTruncated>false</IsTruncated>",
                                    "</ListBucketResult>")));
        }
    }

    private final HttpServer server =
            Unchecked.call(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
    private final List<RecordedRequest> requests = new CopyOnWriteArrayList<>();
    private final Function<RecordedRequest, StubResponse> handler;

    public StubServer(Function<RecordedRequest, StubResponse> handler) {
        this.handler = handler;
        server.createContext("/", this::handleExchange);
        server.start();
    }

    public String getUrl() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    public List<RecordedRequest> getRequests() {
        return List.copyOf(requests);
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void handleExchange(HttpExchange exchange) throws IOException {
        try (exchange) {
            Map<String, String> headers = new HashMap<>();
            exchange.getRequestHeaders()
                    .forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), values.get(0)));
            RecordedRequest request = new RecordedRequest(
                    exchange.getRequestMethod(),
                    exchange.getRequestURI().getSchemeSpecificPart(),
                    headers,
                    new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
            requests.add(request);
            StubResponse response = handler.apply(request);
            byte[] body = response.body().getBytes(StandardCharsets.UTF_8);
            exchange.getResponseHeaders().set("ETag", "\"1\"");
            exchange.getResponseHeaders()
                    .set("Content-Type", response.body().startsWith("<") ? "application/xml" : "text/plain");
            exchange.sendResponseHeaders(response.status(), body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
