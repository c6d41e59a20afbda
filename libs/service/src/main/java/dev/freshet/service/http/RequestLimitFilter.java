package dev.freshet.service.http;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.service.access.AccessFilter;
import dev.freshet.service.settings.HttpSettings;
import io.quarkus.vertx.http.runtime.VertxHttpRecorder;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Map;

/** Applies to every request: it requires a well-formed path, limits the body size and adds security headers. */
@Singleton
final class RequestLimitFilter {
    private static final Map<String, String> SECURITY_HEADERS = Map.of(
            "X-Content-Type-Options", "nosniff",
            "X-Frame-Options", "DENY",
            "Referrer-Policy", "no-referrer");

    private final long bodyLimit;

    RequestLimitFilter(HttpSettings settings) {
        this.bodyLimit = settings.bodyLimit().asLongValue();
    }

    void install(@Observes Filters filters) {
        filters.register(this::filterRequest, AccessFilter.PRIORITY + 1);
    }

    private void filterRequest(RoutingContext request) {
        request.response().headers().addAll(SECURITY_HEADERS);
        // A landed file streams to disk, under the ingest service's own limit.
        if (!(request.request().method().equals(HttpMethod.PUT)
                && request.normalizedPath().startsWith("/v1/feeds/"))) {
            String length = request.request().getHeader(HttpHeaders.CONTENT_LENGTH);
            if (length != null && Long.parseLong(length) > bodyLimit) {
                ProblemResponse.of(
                                ErrorCode.TOO_LARGE,
                                "The body is larger than freshet.http.body-limit, " + bodyLimit + " bytes.")
                        .send(request);
                return;
            }
            request.put(VertxHttpRecorder.MAX_REQUEST_SIZE_KEY, bodyLimit);
        }
        request.next();
    }
}
