package dev.freshet.ingest.http;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.ingest.file.load.FileRetractor;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.runtime.Threads;
import io.smallrye.common.annotation.Blocking;
import io.vertx.core.http.HttpServerRequest;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import java.io.InputStream;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jspecify.annotations.Nullable;

/** The HTTP endpoints of {@link FeedCommands}. */
@Path("/v1/feeds/{table}")
@Produces(MediaType.APPLICATION_JSON)
public final class FeedResource {
    /** A path relative to the landing root; one that ends in {@code /} stands for every file under it. */
    public record RetractionRequest(
            @JsonProperty("path") @Nullable String path) {}

    /** No row earlier than {@code before} will come. */
    public record PunctuationRequest(
            @JsonProperty("before") @Nullable Instant before) {}

    private static final int MAX_CONCURRENT_UPLOADS = 1_024;

    private final FeedCommands commands;

    /** An upload blocks its thread for as long as its client is slow, so it must not use the shared worker pool. */
    private final Executor uploadThreads = new ThreadPoolExecutor(
            0,
            MAX_CONCURRENT_UPLOADS,
            10,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            Threads.named("upload"),
            (task, pool) -> {
                throw new FreshetException(
                        ErrorCode.TOO_MANY_REQUESTS,
                        MAX_CONCURRENT_UPLOADS + " uploads are in progress, which is the limit; try again later.");
            });

    FeedResource(FeedCommands commands) {
        this.commands = commands;
    }

    @PUT
    @Path("files/{path:.+}")
    @Consumes(MediaType.WILDCARD)
    @RolesAllowed("feeder")
    @Operation(summary = "Lands a file, in place of any at the path")
    @Blocking
    public CompletionStage<FeedCommands.UploadResponse> upload(
            @PathParam("table") String table,
            @PathParam("path") String path,
            @Context HttpServerRequest request,
            InputStream content) {
        // The router would take the rest of the name for a matrix parameter, and the file would land elsewhere.
        if (request.path().contains(";")) {
            throw new FreshetException(ErrorCode.BAD_REQUEST, "A semicolon in a file's path must be percent-encoded.");
        }
        return CompletableFuture.supplyAsync(() -> commands.uploadFile(table, path, content), uploadThreads);
    }

    @POST
    @Path("retract")
    @RolesAllowed("feeder")
    @Operation(summary = "Takes a file's rows out, until its content changes")
    public FileRetractor.RetractionResult retract(@PathParam("table") String table, @Nullable RetractionRequest body) {
        return commands.retractFiles(table, requireField(body, RetractionRequest::path, "path"));
    }

    @POST
    @Path("punctuation")
    @RolesAllowed("feeder")
    @Operation(summary = "Promises that no earlier row will come")
    public FeedCommands.PunctuationResponse punctuate(
            @PathParam("table") String table, @Nullable PunctuationRequest body) {
        return commands.addPunctuation(table, requireField(body, PunctuationRequest::before, "before"));
    }

    private static <B, V> V requireField(@Nullable B body, Function<B, @Nullable V> accessor, String key) {
        return Optional.ofNullable(body)
                .map(accessor)
                .orElseThrow(() -> new FreshetException(ErrorCode.BAD_REQUEST, "The body needs `" + key + "`."));
    }
}
