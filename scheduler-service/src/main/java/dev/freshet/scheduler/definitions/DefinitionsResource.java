package dev.freshet.scheduler.definitions;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.definitions.plan.DefinitionHistory;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.service.http.ProblemResponse;
import dev.freshet.store.Warehouse;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads, plans and applies definitions. */
@Path("/v1/definitions")
@Produces(MediaType.APPLICATION_JSON)
public class DefinitionsResource {
    /** The text of each definition, by name. */
    public record ApplyRequest(
            @JsonProperty("tables") @Nullable Map<String, @Nullable String> tables) {}

    /**
     * The applied definitions, and where the directory differs from them.
     *
     * @param problems why edits in the directory were not applied
     * @param ignored files whose table was dropped or changed over HTTP since they were applied
     */
    public record DefinitionsResponse(
            @JsonProperty("version") long version,
            @JsonProperty("tables") Map<String, String> tables,
            @JsonProperty("problems") List<DefinitionProblem> problems,
            @JsonProperty("ignored") List<String> ignored) {}

    /** {@code version} is the catalog version to restore; if absent, the one before the last change. */
    public record RollbackRequest(@JsonProperty("version") Optional<Long> version) {}

    /** The newest versions that changed definitions, newest first. */
    public record VersionList(@JsonProperty("versions") List<DefinitionHistory.DefinitionVersion> versions) {}

    private static final int MAX_LISTED_VERSIONS = 100;

    private final DefinitionService definitions;
    private final Warehouse warehouse;

    DefinitionsResource(DefinitionService definitions, Warehouse warehouse) {
        this.definitions = definitions;
        this.warehouse = warehouse;
    }

    @GET
    @RolesAllowed("reader")
    public DefinitionsResponse getDefinitions() {
        Catalog catalog = warehouse.getCatalogLog().fetchLatest();
        Map<String, String> tables = new TreeMap<>(catalog.listDefinitionTexts());
        return new DefinitionsResponse(
                catalog.getVersion(),
                tables,
                definitions.getProblems(),
                definitions.findIgnoredFiles().stream()
                        .map(DefinitionFile::path)
                        .toList());
    }

    /** Accepts the options {@code dryRun} and {@code force}, and responds with the plan. */
    @PUT
    @Consumes(MediaType.APPLICATION_JSON)
    @RolesAllowed("admin")
    public Response applyDefinitions(@Nullable ApplyRequest request, @Context UriInfo uri) {
        return toResponse(definitions.applyDefinitions(
                DefinitionFile.listOf(request == null ? null : request.tables()), parseMode(uri.getQueryParameters())));
    }

    @GET
    @Path("versions")
    @RolesAllowed("reader")
    public VersionList listVersions() {
        return new VersionList(definitions.getHistory().listVersions(MAX_LISTED_VERSIONS));
    }

    /** Applies an earlier version of the definitions, with the options and the response of {@link #applyDefinitions}. */
    @POST
    @Path("rollback")
    @Consumes(MediaType.APPLICATION_JSON)
    @RolesAllowed("admin")
    public Response rollBack(@Nullable RollbackRequest request, @Context UriInfo uri) {
        return toResponse(definitions.rollBack(
                Optional.ofNullable(request).flatMap(RollbackRequest::version), parseMode(uri.getQueryParameters())));
    }

    private static Response toResponse(DefinitionService.ApplyOutcome outcome) {
        if (outcome instanceof DefinitionService.ApplyOutcome.Invalid invalid) {
            String detail = invalid.problems().stream().map(Object::toString).collect(Collectors.joining("\n"));
            return ProblemResponse.of(ErrorCode.INVALID_DEFINITION, detail)
                    .withMember("problems", invalid.problems())
                    .toResponse();
        }
        return Response.ok(((DefinitionService.ApplyOutcome.Planned) outcome).plan())
                .build();
    }

    /** Rejects unknown options, so that a misspelt {@code dryRun} does not apply the change. */
    private static DefinitionService.ApplyMode parseMode(Map<String, List<String>> options) {
        Set<String> set = new HashSet<>();
        options.forEach((name, values) -> {
            String value = String.join(",", values).toLowerCase(Locale.ROOT);
            if (!Set.of("dryRun", "force").contains(name)
                    || !Set.of("", "true", "false").contains(value)) {
                throw createBadRequest(
                        "The options are dryRun and force, each true or false; not " + name + "=" + value + ".");
            }
            if (!value.equals("false")) {
                set.add(name);
            }
        });
        return set.contains("dryRun")
                ? DefinitionService.ApplyMode.DRY_RUN
                : set.contains("force") ? DefinitionService.ApplyMode.FORCE : DefinitionService.ApplyMode.APPLY;
    }

    private static FreshetException createBadRequest(String message) {
        return new FreshetException(ErrorCode.BAD_REQUEST, message);
    }
}
