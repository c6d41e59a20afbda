package dev.freshet.quality.http;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.checks.Tableau;
import dev.freshet.definitions.yaml.CheckParser;
import dev.freshet.model.definition.Check;
import dev.freshet.quality.analysis.AnalysisService;
import dev.freshet.quality.analysis.AnalysisTarget;
import dev.freshet.quality.check.ConfidenceCalculator;
import dev.freshet.quality.profile.TableProfile;
import dev.freshet.quality.tableau.TableauGoal;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jspecify.annotations.Nullable;

@Path("/v1/quality")
@Consumes(MediaType.APPLICATION_JSON)
@Produces(MediaType.APPLICATION_JSON)
@RolesAllowed("reader")
public class AnalysisResource {
    private static final int MAX_PATTERN_COUNT = 1_000;
    private static final int MAX_VIOLATION_COUNT = 1_000;

    public enum Method {
        EXACT,
        SAMPLE,
        SUMMARY
    }

    public record ConfidenceRequest(
            @JsonProperty("table") @Nullable String table,
            @JsonProperty("check") @Nullable JsonNode check,
            @JsonProperty("method") @Nullable Method method,
            @JsonProperty("epsilon") @Nullable Double epsilon,
            @JsonProperty("delta") @Nullable Double delta,
            @JsonProperty("from") @Nullable Instant from,
            @JsonProperty("to") @Nullable Instant to,
            @JsonProperty("held") @Nullable Boolean held) {}

    /**
     * The confidence of a check.
     *
     * @param error the error bound; absent for the method {@code summary}, which has none
     */
    public record ConfidenceResponse(
            @JsonProperty("confidence") Optional<Double> confidence,
            @JsonProperty("units") long units,
            @JsonProperty("error") Optional<Double> error,
            @JsonProperty("method") Method method) {}

    public record TableauRequest(
            @JsonProperty("table") @Nullable String table,
            @JsonProperty("check") @Nullable JsonNode check,
            @JsonProperty("by") @Nullable List<String> by,
            @JsonProperty("kind") Tableau.@Nullable Kind kind,
            @JsonProperty("confidence") @Nullable Double confidence,
            @JsonProperty("support") @Nullable Double support,
            @JsonProperty("violations") @Nullable Double violations,
            @JsonProperty("ordered") @Nullable String ordered,
            @JsonProperty("limit") @Nullable Integer limit,
            @JsonProperty("from") @Nullable Instant from,
            @JsonProperty("to") @Nullable Instant to,
            @JsonProperty("held") @Nullable Boolean held) {}

    public record ViolationsRequest(
            @JsonProperty("table") @Nullable String table,
            @JsonProperty("check") @Nullable JsonNode check,
            @JsonProperty("pattern") @Nullable JsonNode pattern,
            @JsonProperty("limit") @Nullable Integer limit,
            @JsonProperty("from") @Nullable Instant from,
            @JsonProperty("to") @Nullable Instant to,
            @JsonProperty("held") @Nullable Boolean held) {}

    public record ViolationsResponse(@JsonProperty("rows") List<Map<String, Object>> rows) {}

    public record ProfileRequest(
            @JsonProperty("table") @Nullable String table,
            @JsonProperty("columns") @Nullable List<String> columns,
            @JsonProperty("confidence") @Nullable Double confidence,
            @JsonProperty("from") @Nullable Instant from,
            @JsonProperty("to") @Nullable Instant to,
            @JsonProperty("held") @Nullable Boolean held) {}

    private final AnalysisService analysisService;

    AnalysisResource(AnalysisService analysisService) {
        this.analysisService = analysisService;
    }

    @POST
    @Path("confidence")
    @Operation(summary = "Measure or estimate the share of a table that satisfies a check")
    public ConfidenceResponse computeConfidence(@Nullable ConfidenceRequest body) {
        ConfidenceRequest request = RequestFields.requireField("table", body);
        AnalysisTarget target =
                RequestFields.parseTarget(request.table(), request.from(), request.to(), request.held());
        Check check = RequestFields.parseCheck(analysisService, target, request.check());
        Method method = Objects.requireNonNullElse(request.method(), Method.EXACT);
        ConfidenceCalculator.Estimate estimate = switch (method) {
            case EXACT -> ConfidenceCalculator.Estimate.ofExact(analysisService.countViolations(target, check));
            case SAMPLE ->
                analysisService.estimateBySampling(
                        target,
                        check,
                        RequestFields.parseProbability("epsilon", request.epsilon(), 0.01),
                        RequestFields.parseProbability("delta", request.delta(), 0.05));
            case SUMMARY ->
                ConfidenceCalculator.Estimate.withoutErrorBound(analysisService.estimateFromSketches(target, check));
        };
        return new ConfidenceResponse(estimate.confidence(), estimate.units(), estimate.error(), method);
    }

    @POST
    @Path("tableau")
    @Operation(summary = "Find a few patterns that tell where a check holds or fails")
    public TableauResponse mineTableau(@Nullable TableauRequest body) {
        TableauRequest request = RequestFields.requireField("table", body);
        AnalysisTarget target =
                RequestFields.parseTarget(request.table(), request.from(), request.to(), request.held());
        Check requested = RequestFields.parseCheck(analysisService, target, request.check());
        List<String> by = RequestFields.parseNames("by", request.by());
        Check check = new Check(
                requested.name(),
                requested.constraint(),
                requested.where(),
                requested.confidence(),
                by.isEmpty() ? requested.by() : by,
                requested.onFail());
        TableauGoal goal = parseGoal(request, check);
        return TableauResponse.of(
                analysisService.mineTableau(target, check, Optional.ofNullable(request.ordered()), goal), check, goal);
    }

    @POST
    @Path("violations")
    @Operation(summary = "List rows or groups that break a check, within one pattern of a tableau")
    public ViolationsResponse listViolations(@Nullable ViolationsRequest body) {
        ViolationsRequest request = RequestFields.requireField("table", body);
        AnalysisTarget target =
                RequestFields.parseTarget(request.table(), request.from(), request.to(), request.held());
        JsonNode pattern = request.pattern();
        return new ViolationsResponse(analysisService.readViolations(
                target,
                RequestFields.parseCheck(analysisService, target, request.check()),
                pattern == null || pattern.isNull() ? Map.of() : CheckParser.parsePattern(pattern.toString()),
                RequestFields.parseLimit(request.limit(), 100, MAX_VIOLATION_COUNT)));
    }

    @POST
    @Path("profile")
    @Operation(summary = "Propose the keys and dependencies that nearly hold in a table")
    public TableProfile computeProfile(@Nullable ProfileRequest body) {
        ProfileRequest request = RequestFields.requireField("table", body);
        return analysisService.computeProfile(
                RequestFields.parseTarget(request.table(), request.from(), request.to(), request.held()),
                RequestFields.parseNames("columns", request.columns()),
                RequestFields.parseRatio("confidence", request.confidence(), 0.95));
    }

    private static TableauGoal parseGoal(TableauRequest request, Check check) {
        if (request.support() != null && request.violations() != null) {
            throw RequestFields.createBadRequest("Give `support` or `violations`, not both.");
        }
        Tableau.Kind kind = Objects.requireNonNullElse(request.kind(), Tableau.Kind.FAIL);
        boolean isHold = kind == Tableau.Kind.HOLD;
        boolean coversUnits = request.support() != null || (isHold && request.violations() == null);
        return new TableauGoal(
                kind,
                RequestFields.parseRatio("confidence", request.confidence(), isHold ? check.confidence() : 0.5),
                coversUnits ? TableauGoal.Measure.UNITS : TableauGoal.Measure.VIOLATIONS,
                coversUnits
                        ? RequestFields.parseRatio("support", request.support(), 0.9)
                        : RequestFields.parseRatio("violations", request.violations(), 0.9),
                RequestFields.parseLimit(request.limit(), MAX_PATTERN_COUNT, MAX_PATTERN_COUNT));
    }
}
