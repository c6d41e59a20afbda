package dev.freshet.propagator.verify;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jspecify.annotations.Nullable;

/** Shows what edited definitions would do to the stored rows. */
@Path("/v1/definitions/diff")
public class DiffResource {
    /** The text of each definition by name, and the half-open range of time to compare. */
    public record DiffRequest(
            @JsonProperty("tables") @Nullable Map<String, @Nullable String> tables,
            @JsonProperty("from") Optional<Instant> from,
            @JsonProperty("to") Optional<Instant> to) {}

    /** The tables whose rows may change, by name. */
    public record DiffResponse(@JsonProperty("tables") Map<String, TableDiff> tables) {}

    private final TableVerifier verifier;

    DiffResource(TableVerifier verifier) {
        this.verifier = verifier;
    }

    @POST
    @Consumes(MediaType.APPLICATION_JSON)
    @RolesAllowed("admin")
    @Operation(summary = "Runs edited definitions on the stored data, and stores nothing")
    public DiffResponse diff(@Nullable DiffRequest request) {
        List<DefinitionFile> files = DefinitionFile.listOf(request == null ? null : request.tables());
        Instant from = Objects.requireNonNull(request).from().orElse(Times.BEGINNING);
        Instant to = request.to().orElse(Times.END);
        if (!from.isBefore(to)) {
            throw new FreshetException(
                    ErrorCode.BAD_REQUEST, "'from' (" + from + ") must be before 'to' (" + to + ").");
        }
        return new DiffResponse(verifier.diff(files, TimeRanges.between(from, to)));
    }
}
