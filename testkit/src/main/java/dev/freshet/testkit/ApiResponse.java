package dev.freshet.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;

/** An HTTP response. */
public record ApiResponse(HttpResponse<byte[]> response) {
    public int status() {
        return response.statusCode();
    }

    /** The header's value, or the empty text. */
    public String header(String name) {
        return response.headers().firstValue(name).orElse("");
    }

    public byte[] bytes() {
        return response.body();
    }

    public String text() {
        return new String(response.body(), StandardCharsets.UTF_8);
    }

    public JsonNode json() {
        return Unchecked.call(() -> ApiClient.JSON.readTree(response.body()));
    }

    /** Returns this response, or throws unless its status is 2xx. */
    public ApiResponse requireSuccess() {
        if (status() / 100 != 2) {
            throw new AssertionError(response.request() + " returned " + this);
        }
        return this;
    }

    @Override
    public String toString() {
        return status() + " " + text();
    }
}
