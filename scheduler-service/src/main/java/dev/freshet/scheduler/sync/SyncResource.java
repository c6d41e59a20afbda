package dev.freshet.scheduler.sync;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.Splitter;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.Durations;
import dev.freshet.service.http.ProblemResponse;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import org.eclipse.microprofile.openapi.annotations.Operation;

@Path("/v1/sync")
@Produces(MediaType.APPLICATION_JSON)
public class SyncResource {
    private static final Duration MAX_TIMEOUT = Duration.ofHours(1);
    private static final int MAX_CONCURRENT_SYNCS = 32;
    private static final int MAX_LISTED_TABLES = 10;

    /**
     * The result of a sync. Both maps are by table name.
     *
     * @param versions at which each table reflected all that had landed
     * @param warnings the files that failed, or were loaded only in part
     */
    public record SyncResponse(
            @JsonProperty("versions") Map<String, Long> versions,
            @JsonProperty("warnings") Map<String, List<String>> warnings) {}

    private final SyncService syncService;
    private final Semaphore permits = new Semaphore(MAX_CONCURRENT_SYNCS);

    SyncResource(SyncService sync) {
        this.syncService = sync;
    }

    @POST
    @RolesAllowed({"reader", "feeder"})
    @Operation(summary = "Wait until every table reflects the definitions and the files that have landed")
    public Response awaitSync(
            @QueryParam("timeout") @DefaultValue("60s") String timeout, @QueryParam("tables") List<String> tables)
            throws InterruptedException {
        Set<String> tableNames = tables.stream()
                .flatMap(Splitter.on(',').trimResults().omitEmptyStrings()::splitToStream)
                .map(name -> name.toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        Duration limit = Durations.parse(timeout);
        if (limit.compareTo(MAX_TIMEOUT) > 0) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "`timeout` is " + timeout + ", but the maximum is " + Durations.format(MAX_TIMEOUT) + ".");
        }
        if (!permits.tryAcquire()) {
            throw new FreshetException(
                    ErrorCode.TOO_MANY_REQUESTS, MAX_CONCURRENT_SYNCS + " syncs are in progress, which is the limit.");
        }
        try {
            return toResponse(syncService.awaitSync(tableNames, limit));
        } finally {
            permits.release();
        }
    }

    private static Response toResponse(SyncService.SyncResult result) {
        if (result.behind().isEmpty() && result.blocked().isEmpty()) {
            return Response.ok(new SyncResponse(result.versions(), result.warnings()))
                    .build();
        }
        ProblemResponse problem = result.behind().isEmpty()
                ? ProblemResponse.of(
                        ErrorCode.CANNOT_UPDATE, formatReasons("These tables cannot update:", result.blocked()))
                : ProblemResponse.of(
                        ErrorCode.STILL_BEHIND, formatReasons("These tables are still behind:", result.behind()));
        return problem.withMember("blocked", result.blocked())
                .withMember("behind", result.behind())
                .toResponse();
    }

    private static String formatReasons(String heading, Map<String, String> reasons) {
        int unnamed = reasons.size() - MAX_LISTED_TABLES;
        return reasons.entrySet().stream()
                .limit(MAX_LISTED_TABLES)
                .map(entry -> entry.getKey() + ": " + entry.getValue())
                .collect(Collectors.joining("\n", heading + "\n", unnamed > 0 ? "\nand " + unnamed + " more" : ""));
    }
}
