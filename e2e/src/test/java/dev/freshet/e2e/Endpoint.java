package dev.freshet.e2e;

import dev.freshet.testkit.ApiClient;
import dev.freshet.testkit.ApiResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** One operation of the HTTP API. */
record Endpoint(String method, String path) {
    /** Those of the API and the Iceberg catalog in a server's OpenAPI document, with a word in place of each path parameter. */
    static List<Endpoint> listPublished(ApiClient api, String parameter) {
        List<Endpoint> calls = new ArrayList<>();
        api.get("/q/openapi?format=json")
                .requireSuccess()
                .json()
                .get("paths")
                .forEachEntry((path, operations) -> operations
                        .fieldNames()
                        .forEachRemaining(method -> calls.add(new Endpoint(
                                method.toUpperCase(Locale.ROOT), path.replaceAll("\\{[^}]*}", parameter)))));
        calls.removeIf(call -> !call.path().matches("(/iceberg)?/v1/.*"));
        return calls;
    }

    /** With no body. */
    ApiResponse send(ApiClient api) {
        return api.call(method, path, "");
    }
}
