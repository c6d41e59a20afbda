package dev.freshet.service.http;

import dev.freshet.model.error.ErrorCode;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.Response;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** An RFC 9457 problem, with the stable {@code code}. */
public final class ProblemResponse {
    private static final String MEDIA_TYPE = "application/problem+json";

    /** The error format of another protocol, such as the Iceberg REST catalog. */
    public interface ErrorFormat {
        Map<String, Object> createBody(ErrorCode code, String detail);

        /** Selects this format for every error of {@code request}. */
        default void attachTo(RoutingContext request) {
            request.put(ErrorFormat.class.getName(), this);
        }
    }

    private final ErrorCode code;
    private final String detail;
    private final Map<String, Object> members = new LinkedHashMap<>();
    private String mediaType = MEDIA_TYPE;

    private ProblemResponse(ErrorCode code, String detail) {
        this.code = code;
        this.detail = detail;
        members.put("type", "urn:freshet:error:" + code.code());
        members.put("title", code.description());
        members.put("status", code.httpStatus());
        members.put("code", code.code());
        members.put("detail", detail);
    }

    public static ProblemResponse of(ErrorCode code, String detail) {
        return new ProblemResponse(code, detail);
    }

    /** Adds a member. */
    public ProblemResponse withMember(String name, Object value) {
        members.put(name, value);
        return this;
    }

    /** Converts the body to the request's {@link ErrorFormat}, if it has one. */
    public ProblemResponse applyFormat(RoutingContext request) {
        ErrorFormat format = request.get(ErrorFormat.class.getName());
        if (format != null) {
            members.clear();
            members.putAll(format.createBody(code, detail));
            mediaType = "application/json";
        }
        return this;
    }

    public Response toResponse() {
        Response.ResponseBuilder response = Response.status(code.httpStatus()).entity(encodeBody());
        createHeaders().forEach(response::header);
        return response.build();
    }

    /** Sends the response outside a REST resource. */
    public void send(RoutingContext request) {
        applyFormat(request);
        request.response().setStatusCode(code.httpStatus()).headers().addAll(createHeaders());
        request.end(encodeBody());
        // An unread body would block the connection, and some clients read no response until they have sent the whole
        // request.
        if (!request.request().isEnded()) {
            request.request().handler(null).resume();
        }
    }

    private String encodeBody() {
        return new JsonObject(members).encode();
    }

    private Map<String, String> createHeaders() {
        Map<String, String> headers = new HashMap<>(Map.of(HttpHeaders.CONTENT_TYPE, mediaType));
        switch (code) {
            case TOO_MANY_REQUESTS, STORE_UNAVAILABLE, SERVICE_UNAVAILABLE -> headers.put(HttpHeaders.RETRY_AFTER, "1");
            case UNAUTHENTICATED -> headers.put(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
            default -> {}
        }
        return headers;
    }
}
