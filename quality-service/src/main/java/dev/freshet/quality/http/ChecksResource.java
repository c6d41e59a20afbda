package dev.freshet.quality.http;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.bus.MessageBus;
import dev.freshet.bus.message.RunChecks;
import dev.freshet.checks.CheckResultLog;
import dev.freshet.checks.CheckState;
import dev.freshet.checks.RuleSet;
import dev.freshet.checks.TableCheckState;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Directory;
import dev.freshet.quality.anomaly.AnomalyDetector;
import dev.freshet.quality.anomaly.AnomalyResponse;
import dev.freshet.quality.check.CheckResultResponse;
import dev.freshet.quality.check.CheckRunner;
import dev.freshet.quality.check.DeclaredChecks;
import dev.freshet.quality.engine.CheckedTable;
import dev.freshet.store.Warehouse;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jspecify.annotations.Nullable;

@Path("/v1/quality")
@Produces(MediaType.APPLICATION_JSON)
public class ChecksResource {
    private static final int MAX_RESULT_COUNT = 10_000;

    public record Checks(@JsonProperty("checks") List<CheckStatusResponse> checks) {}

    public record Results(@JsonProperty("results") List<CheckResultResponse> results) {}

    public record Findings(@JsonProperty("findings") List<AnomalyResponse> findings) {}

    public record ReleaseRequest(
            @JsonProperty("table") @Nullable String table) {}

    public record Released(
            @JsonProperty("table") String table,
            @JsonProperty("version") long version) {}

    public record AcknowledgeRequest(
            @JsonProperty("table") @Nullable String table,
            @JsonProperty("check") @Nullable String check) {}

    public record AcknowledgeResponse(
            @JsonProperty("acknowledged") int failureCount) {}

    private final MessageBus bus;
    private final Warehouse warehouse;
    private final CheckRunner checkRunner;
    private final AnomalyDetector anomalyDetector;

    ChecksResource(Warehouse warehouse, CheckRunner checkRunner, AnomalyDetector anomalyDetector, MessageBus bus) {
        this.bus = bus;
        this.warehouse = warehouse;
        this.checkRunner = checkRunner;
        this.anomalyDetector = anomalyDetector;
    }

    @GET
    @Path("checks")
    @RolesAllowed("reader")
    @Operation(summary = "List the state of each check, with its unresolved failures")
    public Checks listChecks(@QueryParam("table") @Nullable String name) {
        return new Checks(selectTables(name)
                .filter(table -> !RuleSet.of(table).isEmpty())
                .flatMap(this::getCheckStatuses)
                .toList());
    }

    @GET
    @Path("results")
    @RolesAllowed("reader")
    @Operation(summary = "List the results of checks, newest first")
    public Results listResults(
            @QueryParam("table") @Nullable String name,
            @QueryParam("check") @Nullable String check,
            @QueryParam("limit") @Nullable Integer limit) {
        int maxCount = RequestFields.parseLimit(limit, 100, MAX_RESULT_COUNT);
        return new Results(selectTables(name)
                .flatMap(table -> new CheckResultLog(warehouse, table)
                        .streamResults()
                        .filter(result -> check == null || result.check().equals(check))
                        .limit(maxCount)
                        .map(result -> CheckResultResponse.of(table, result)))
                .sorted(Comparator.comparing(CheckResultResponse::checkedAt).reversed())
                .limit(maxCount)
                .toList());
    }

    @GET
    @Path("findings")
    @RolesAllowed("reader")
    @Operation(summary = "List the data that seems missing or extraneous, newest first; a named table is scanned now")
    public Findings listAnomalies(@QueryParam("table") @Nullable String name) {
        if (name != null) {
            selectTables(name)
                    .forEach(table -> anomalyDetector.scanAll(
                            new CheckedTable(table, warehouse.getLog(table).fetchLatest(), List.of())));
        }
        return new Findings(selectTables(name)
                .flatMap(table -> AnomalyResponse.of(table, anomalyDetector.fetchAnomalies(table)).stream())
                .toList());
    }

    @POST
    @Path("release")
    @Consumes(MediaType.APPLICATION_JSON)
    @RolesAllowed("admin")
    @Operation(summary = "Let readers and dependents see an update that a check holds")
    public Released releaseUpdate(@Nullable ReleaseRequest body) {
        Table table = warehouse
                .getCatalogLog()
                .fetchLatest()
                .getTable(RequestFields.requireField(
                        "table", RequestFields.requireField("table", body).table()));
        return new Released(table.name(), checkRunner.releaseUpdate(table));
    }

    @POST
    @Path("acknowledge")
    @Consumes(MediaType.APPLICATION_JSON)
    @RolesAllowed("admin")
    @Operation(summary = "Clear the alert of a check's present failures")
    public AcknowledgeResponse acknowledgeFailures(@Nullable AcknowledgeRequest body) {
        AcknowledgeRequest request = RequestFields.requireField("table", body);
        Table table =
                warehouse.getCatalogLog().fetchLatest().getTable(RequestFields.requireField("table", request.table()));
        int failureCount = checkRunner.acknowledgeFailures(table, RequestFields.requireField("check", request.check()));
        // The replica that owns the table updates its alerts when it next evaluates the checks.
        bus.send(new RunChecks(List.of(table.id())));
        return new AcknowledgeResponse(failureCount);
    }

    private Stream<Table> selectTables(@Nullable String name) {
        Catalog catalog = warehouse.getCatalogLog().fetchLatest();
        return name == null ? catalog.getTables().stream() : Stream.of(catalog.getTable(name));
    }

    private Stream<CheckStatusResponse> getCheckStatuses(Table table) {
        TableCheckState state =
                new CheckResultLog(warehouse, table).fetchLatest().state();
        Directory directory = warehouse.getLog(table).fetchLatest();
        return DeclaredChecks.listChecks(table, RuleSet.of(table)).stream()
                .map(check -> CheckStatusResponse.of(
                        table, directory, check, state.checks().getOrDefault(check.name(), CheckState.INITIAL)));
    }
}
