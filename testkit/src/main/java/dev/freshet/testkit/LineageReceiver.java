package dev.freshet.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToIntFunction;

/**
 * Receives OpenLineage events on loopback. It requires {@link #TOKEN}, and records the events to which it responds with
 * 2xx.
 */
public final class LineageReceiver implements AutoCloseable {
    public static final String TOKEN = "lineage-token";

    private final HttpServer server =
            Unchecked.call(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
    private final List<JsonNode> events = new CopyOnWriteArrayList<>();
    private volatile ToIntFunction<JsonNode> status = event -> 201;

    public LineageReceiver() {
        server.createContext("/api/v1/lineage", this::receive);
        server.start();
    }

    public URI url() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/api/v1/lineage");
    }

    /** Sets the function that returns the status of each later response. It may block. */
    public void setResponseStatus(ToIntFunction<JsonNode> newStatus) {
        status = newStatus;
    }

    public List<JsonNode> getEvents() {
        return List.copyOf(events);
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void receive(HttpExchange exchange) throws IOException {
        try (exchange) {
            JsonNode event = ApiClient.JSON.readTree(exchange.getRequestBody());
            boolean isAuthorized =
                    ("Bearer " + TOKEN).equals(exchange.getRequestHeaders().getFirst("Authorization"));
            int code = isAuthorized ? status.applyAsInt(event) : 401;
            if (code / 100 == 2) {
                events.add(event);
            }
            exchange.sendResponseHeaders(code, -1);
        }
    }
}
