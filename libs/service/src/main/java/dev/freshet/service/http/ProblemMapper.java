package dev.freshet.service.http;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.exc.InvalidDefinitionException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.google.common.base.Throwables;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.UUID;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Maps any exception of a request to a {@link ProblemResponse}. Only messages written for users are included. */
public final class ProblemMapper {
    private static final System.Logger LOG = System.getLogger(ProblemMapper.class.getName());

    @ServerExceptionMapper({Throwable.class, WebApplicationException.class, MismatchedInputException.class})
    Response mapException(Throwable failure, RoutingContext request) {
        return of(failure).applyFormat(request).toResponse();
    }

    public static ProblemResponse of(Throwable failure) {
        List<Throwable> causes = Throwables.getCausalChain(failure);
        for (Throwable cause : causes) {
            if (cause instanceof FreshetException known) {
                if (known.code().category() == ErrorCode.Category.INTERNAL) {
                    LOG.log(System.Logger.Level.ERROR, "A request failed.", failure);
                }
                return ProblemResponse.of(known.code(), known.getMessage());
            }
        }
        // A JSON error inside a resource is wrapped in another exception type, and is not the caller's error.
        Throwable unwrapped = failure instanceof WebApplicationException ? failure.getCause() : failure;
        if (unwrapped instanceof JsonProcessingException json && !(json instanceof InvalidDefinitionException)) {
            return ProblemResponse.of(ErrorCode.BAD_REQUEST, JsonErrorMessages.describeError(json));
        }
        if (failure instanceof WebApplicationException rejection
                && rejection.getResponse().getStatus() < 500) {
            return ofStatus(rejection.getResponse().getStatus(), rejection.getCause() != null);
        }
        String reference = UUID.randomUUID().toString().substring(0, 8);
        LOG.log(System.Logger.Level.ERROR, "A request failed; reference " + reference + ".", failure);
        return ProblemResponse.of(
                ErrorCode.INTERNAL,
                "An internal error; the server's log has it under the reference " + reference + ".");
    }

    /** Jakarta REST responds with 404 and a cause to a parameter that it cannot convert. */
    static ProblemResponse ofStatus(int status, boolean hasCause) {
        ErrorCode code = switch (status) {
            case 401 -> ErrorCode.UNAUTHENTICATED;
            case 403 -> ErrorCode.FORBIDDEN;
            case 404 -> hasCause ? ErrorCode.BAD_REQUEST : ErrorCode.NOT_FOUND;
            case 405 -> ErrorCode.METHOD_NOT_ALLOWED;
            case 406 -> ErrorCode.NOT_ACCEPTABLE;
            case 413 -> ErrorCode.TOO_LARGE;
            case 415 -> ErrorCode.UNSUPPORTED_MEDIA_TYPE;
            default -> ErrorCode.BAD_REQUEST;
        };
        return ProblemResponse.of(code, code.description());
    }
}
