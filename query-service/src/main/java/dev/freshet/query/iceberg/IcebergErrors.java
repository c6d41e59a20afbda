package dev.freshet.query.iceberg;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.service.access.AccessFilter;
import dev.freshet.service.http.ProblemResponse;
import io.quarkus.vertx.http.runtime.filters.Filters;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Map;

/**
 * Formats every error under {@code /iceberg}, access errors included, as the Iceberg protocol specifies. Clients
 * dispatch on the type.
 */
@Singleton
final class IcebergErrors {
    private static final ProblemResponse.ErrorFormat DIALECT = (code, detail) ->
            Map.of("error", Map.of("message", detail, "type", getExceptionType(code), "code", code.httpStatus()));

    /** Runs before every filter that may reject a request. */
    private static final int PRIORITY = AccessFilter.PRIORITY + 2;

    void install(@Observes Filters filters) {
        filters.register(
                request -> {
                    if (request.request().path().startsWith("/iceberg/")) {
                        DIALECT.attachTo(request);
                    }
                    request.next();
                },
                PRIORITY);
    }

    private static String getExceptionType(ErrorCode code) {
        return switch (code) {
            case TABLE_NOT_FOUND -> "NoSuchTableException";
            case NAMESPACE_NOT_FOUND -> "NoSuchNamespaceException";
            case NOT_FOUND -> "NotFoundException";
            case UNAUTHENTICATED -> "NotAuthorizedException";
            case FORBIDDEN -> "ForbiddenException";
            case UNSUPPORTED_TABLE -> "UnprocessableEntityException";
            case STORE_UNAVAILABLE, SERVICE_UNAVAILABLE -> "ServiceUnavailableException";
            default -> code.httpStatus() < 500 ? "BadRequestException" : "InternalServerError";
        };
    }
}
