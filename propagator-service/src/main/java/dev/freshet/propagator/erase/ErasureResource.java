package dev.freshet.propagator.erase;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.UriInfo;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jspecify.annotations.Nullable;

@Path("/v1/tables/{table}/erase")
public class ErasureResource {
    /** {@code where} is the SQL condition that selects the rows. */
    public record ErasureRequest(
            @JsonProperty("where") @Nullable String where) {}

    private final ErasureService erasureService;

    ErasureResource(ErasureService erasureService) {
        this.erasureService = erasureService;
    }

    @POST
    @Consumes(MediaType.APPLICATION_JSON)
    @RolesAllowed("admin")
    @Operation(summary = "Removes rows permanently from a table, its dependents and their earlier versions")
    public ErasureReport erase(
            @PathParam("table") String table, @Nullable ErasureRequest request, @Context UriInfo uri) {
        if (request == null || request.where() == null) {
            throw new FreshetException(ErrorCode.BAD_REQUEST, "The body must be {\"where\": CONDITION}.");
        }
        // A misspelt option must not turn a dry run into an erasure.
        Map<String, List<String>> options = uri.getQueryParameters();
        boolean isDryRun = Map.of("dryRun", List.of("true")).equals(options);
        if (!isDryRun
                && !options.isEmpty()
                && !Map.of("dryRun", List.of("false")).equals(options)) {
            throw new FreshetException(
                    ErrorCode.BAD_REQUEST, "The only option is dryRun, true or false; not " + options + ".");
        }
        return erasureService.erase(table, request.where(), isDryRun);
    }
}
