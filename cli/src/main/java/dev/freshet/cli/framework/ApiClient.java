package dev.freshet.cli.framework;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Calls the HTTP API. An error response is thrown as a {@link FreshetException} with the server's code and detail. A
 * request body consists of maps, lists, scalars and JSON nodes.
 */
public final class ApiClient {
    private static final String JSON = "application/json";
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

    /** Reads a response body as it arrives. */
    public interface BodyReader<T> {
        T read(InputStream body) throws IOException;
    }

    private final String url;
    private final Optional<String> token;

    ApiClient(String url, Optional<String> token) {
        this.url = (url.contains("://") ? url : "http://" + url).replaceAll("/+$", "");
        this.token = token;
    }

    /** Percent-encodes a path segment or a query parameter. */
    public static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }

    /** Returns empty for an unknown code, which a newer server may send. */
    public static Optional<ErrorCode> parseErrorCode(String code) {
        return Stream.of(ErrorCode.values())
                .filter(freshetException -> freshetException.code().equals(code))
                .findFirst();
    }

    public JsonNode get(String path) {
        return call("GET", path, null, JSON, ApiJson.MAPPER::readTree);
    }

    public JsonNode post(String path, Object body) {
        return call("POST", path, body, JSON, ApiJson.MAPPER::readTree);
    }

    public JsonNode put(String path, Object body) {
        return call("PUT", path, body, JSON, ApiJson.MAPPER::readTree);
    }

    public JsonNode delete(String path) {
        return call("DELETE", path, null, JSON, ApiJson.MAPPER::readTree);
    }

    public <T> T call(String method, String path, @Nullable Object body, String accept, BodyReader<T> reader) {
        return readBody(send(method, path, body, accept), reader);
    }

    /** Passes the body of a GET to {@code reader}, and returns the value of a response header. */
    public String getWithHeader(String path, String accept, String header, BodyReader<?> reader) {
        HttpURLConnection connection = send("GET", path, null, accept);
        readBody(connection, reader);
        return connection.getHeaderField(header);
    }

    private <T> T readBody(HttpURLConnection connection, BodyReader<T> reader) {
        try (InputStream response = connection.getInputStream()) {
            return reader.read(response);
        } catch (IOException e) {
            throw new FreshetException(
                    ErrorCode.SERVICE_UNAVAILABLE,
                    "The response from " + url + " is truncated or invalid, so any output is incomplete.",
                    e);
        }
    }

    private HttpURLConnection send(String method, String path, @Nullable Object body, String accept) {
        try {
            HttpURLConnection connection = openConnection(path);
            connection.setRequestMethod(method);
            connection.setConnectTimeout((int) CONNECT_TIMEOUT.toMillis());
            connection.setInstanceFollowRedirects(false);
            connection.setRequestProperty("Accept", accept);
            token.ifPresent(secret -> connection.setRequestProperty("Authorization", "Bearer " + secret.strip()));
            if (body != null) {
                connection.setDoOutput(true);
                connection.setRequestProperty("Content-Type", JSON);
                ApiJson.MAPPER.writeValue(connection.getOutputStream(), body);
            }
            if (connection.getResponseCode() / 100 != 2) {
                throw toException(connection);
            }
            return connection;
        } catch (IOException e) {
            throw new FreshetException(
                    ErrorCode.SERVICE_UNAVAILABLE,
                    "Cannot connect to " + url + " (" + e.getMessage()
                            + "). Start a server with `freshet serve DIR`, or" + " name one with --url or FRESHET_URL.",
                    e);
        }
    }

    private HttpURLConnection openConnection(String path) throws IOException {
        try {
            URI address = new URI(url + path);
            if (Set.of("http", "https").contains(String.valueOf(address.getScheme()))) {
                return (HttpURLConnection) address.toURL().openConnection();
            }
            throw new URISyntaxException(url, "Not HTTP");
        } catch (URISyntaxException e) {
            throw new FreshetException(ErrorCode.BAD_REQUEST, "'" + url + "' is not an http or https address.", e);
        }
    }

    private FreshetException toException(HttpURLConnection connection) throws IOException {
        int status = connection.getResponseCode();
        JsonNode problem = readProblem(connection);
        ErrorCode code = parseErrorCode(problem.path("code").asText())
                .orElse(status / 100 == 4 ? ErrorCode.BAD_REQUEST : ErrorCode.SERVICE_UNAVAILABLE);
        String detail = problem.path("detail").asText(url + " responded with HTTP " + status + ".");
        return new FreshetException(code, status == 401 ? detail + " Put a token in FRESHET_TOKEN." : detail);
    }

    /** A proxy may respond with a body that is not JSON. */
    private static JsonNode readProblem(HttpURLConnection connection) throws IOException {
        try (InputStream body = connection.getErrorStream()) {
            return body == null ? ApiJson.MAPPER.missingNode() : ApiJson.MAPPER.readTree(body);
        } catch (JsonProcessingException e) {
            return ApiJson.MAPPER.missingNode();
        }
    }
}
