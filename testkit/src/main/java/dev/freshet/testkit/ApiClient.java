package dev.freshet.testkit;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Calls a server over HTTP. A text or byte array body is sent unchanged, and any other as JSON. */
public record ApiClient(URI url, Map<String, String> headers) {
    static final ObjectMapper JSON = new ObjectMapper();

    private static final Duration TIMEOUT = Duration.ofMinutes(11);
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    public static ApiClient onLoopback(int port) {
        return new ApiClient(URI.create("http://127.0.0.1:" + port), Map.of("Content-Type", "application/json"));
    }

    /** A copy that adds a header to every request. */
    public ApiClient withHeader(String header, String value) {
        Map<String, String> merged = new HashMap<>(headers);
        merged.put(header, value);
        return new ApiClient(url, merged);
    }

    public ApiClient withToken(String token) {
        return withHeader("Authorization", "Bearer " + token);
    }

    public ApiResponse get(String path) {
        return call("GET", path, "");
    }

    public ApiResponse post(String path, Object body) {
        return call("POST", path, body);
    }

    public ApiResponse put(String path, Object body) {
        return call("PUT", path, body);
    }

    public ApiResponse delete(String path) {
        return call("DELETE", path, "");
    }

    public ApiResponse call(String method, String path, Object body) {
        return new ApiResponse(send(method, path, body, HttpResponse.BodyHandlers.ofByteArray()));
    }

    /** For a streamed response. */
    public <T> HttpResponse<T> send(String method, String path, Object body, HttpResponse.BodyHandler<T> reader) {
        HttpRequest.Builder request = HttpRequest.newBuilder(url.resolve(path))
                .timeout(TIMEOUT)
                .method(method, HttpRequest.BodyPublishers.ofByteArray(encodeBody(body)));
        headers.forEach(request::header);
        return Unchecked.call(() -> HTTP.send(request.build(), reader));
    }

    /** Whether a GET of {@code path} returns 200. */
    public boolean respondsOk(String path) {
        try {
            return get(path).status() == 200;
        } catch (UncheckedIOException notListening) {
            return false;
        }
    }

    public boolean isReady() {
        return respondsOk("/q/health/ready");
    }

    private static byte[] encodeBody(Object body) {
        if (body instanceof byte[] raw) {
            return raw;
        }
        return body instanceof String text
                ? text.getBytes(StandardCharsets.UTF_8)
                : Unchecked.call(() -> JSON.writeValueAsBytes(body));
    }
}
