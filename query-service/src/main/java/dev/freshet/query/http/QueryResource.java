package dev.freshet.query.http;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.query.QuerySettings;
import dev.freshet.query.execution.QueryQueue;
import dev.freshet.query.execution.QueryService;
import dev.freshet.query.execution.QuerySpec;
import dev.freshet.query.execution.SnapshotFactory;
import dev.freshet.service.access.AccessFilter;
import dev.freshet.service.access.Roles;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.jspecify.annotations.Nullable;

/** SQL over HTTP. */
@Path("/v1/query")
@RolesAllowed({Roles.READER, Roles.GROUP_MEMBER})
public class QueryResource {
    private static final System.Logger LOG = System.getLogger(QueryResource.class.getName());

    private final QueryService queries;
    private final SnapshotFactory snapshots;
    private final QuerySettings settings;

    QueryResource(QueryService queries, SnapshotFactory snapshots, QuerySettings settings) {
        this.queries = queries;
        this.snapshots = snapshots;
        this.settings = settings;
    }

    @POST
    @Consumes(ResponseFormat.JSON_TYPE)
    @Operation(summary = "Runs one read-only SQL query, and streams its result in the format that Accept selects")
    @APIResponse(
            responseCode = "200",
            description = "The result. After a failure, the connection is reset before the body ends.",
            content = {
                @Content(mediaType = ResponseFormat.JSON_TYPE),
                @Content(mediaType = ResponseFormat.NDJSON_TYPE),
                @Content(mediaType = ResponseFormat.CSV_TYPE),
                @Content(mediaType = ResponseFormat.ARROW_TYPE),
                @Content(mediaType = ResponseFormat.PARQUET_TYPE)
            })
    public CompletionStage<Response> runQuery(@Nullable QueryRequest request, @Context RoutingContext http) {
        if (request == null) {
            throw new FreshetException(ErrorCode.BAD_REQUEST, "The body must be a JSON object with 'sql'.");
        }
        return streamResult(request.toQuery(queries.getMaxTimeout(), snapshots, AccessFilter.requireUser(http)), http);
    }

    CompletionStage<Response> streamResult(QuerySpec query, RoutingContext http) {
        ResponseFormat format = ResponseFormat.negotiate(http.parsedHeaders().accept());
        HttpResultSink sink = new HttpResultSink(http.response(), format, settings);
        QueryQueue.QueryHandle handle = queries.submit(query, sink);

        // A streamed response is returned to the framework only after it has ended, or the framework would end the
        // body.
        CompletableFuture<Response> response = new CompletableFuture<>();
        CompletableFuture<Response> closed = new CompletableFuture<>();
        http.addEndHandler(ended -> {
            if (ended.failed()) {
                handle.cancel(new FreshetException(ErrorCode.CANCELLED, "The client disconnected."));
            }
            closed.complete(Response.ok().build());
        });
        handle.onEnd(failure -> {
            Optional<FreshetException> error = failure.map(QueryResource::toUserError);

            if (sink.hasSent()) {
                error.filter(each -> each.code().category() == ErrorCode.Category.INTERNAL)
                        .ifPresent(each -> LOG.log(
                                System.Logger.Level.ERROR, "A query failed after part of its result was sent.", each));
                var unused = closed.thenAccept(response::complete);
                sink.end(error);
            } else {
                error.ifPresentOrElse(response::completeExceptionally, () -> response.complete(sink.toResponse()));
            }
        });
        return response;
    }

    private static FreshetException toUserError(Throwable failure) {
        return failure instanceof FreshetException known
                ? known
                : new FreshetException(ErrorCode.INTERNAL, ErrorCode.INTERNAL.description(), failure);
    }
}
