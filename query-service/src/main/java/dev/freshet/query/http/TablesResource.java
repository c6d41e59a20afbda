package dev.freshet.query.http;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.Durations;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.query.execution.SnapshotFactory;
import dev.freshet.query.execution.WarehouseSnapshot;
import dev.freshet.query.system.CommitHistoryPage;
import dev.freshet.query.system.CommitWaiters;
import dev.freshet.query.system.PartitionListing;
import dev.freshet.query.system.TableDetail;
import dev.freshet.query.system.TableStatus;
import dev.freshet.query.system.TableStatusReader;
import dev.freshet.store.log.StoredDefinitionProblems;
import dev.freshet.store.object.ObjectStore;
import io.smallrye.common.annotation.Blocking;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;

/** Reads of the catalog and the partition directories. */
@Path("/v1/tables")
@Produces(MediaType.APPLICATION_JSON)
@RolesAllowed("reader")
public class TablesResource {
    private static final int MAX_PAGE_SIZE = 100_000;

    /** {@code problems} says why edits of definitions were not applied. */
    public record TableListResponse(
            @JsonProperty("tables") List<TableStatus> tables,
            @JsonProperty("problems") List<DefinitionProblem> problems) {}

    private final SnapshotFactory snapshots;
    private final TableStatusReader statuses;
    private final StoredDefinitionProblems problems;
    private final CommitWaiters commitWaiters;

    TablesResource(
            SnapshotFactory snapshots, TableStatusReader statuses, ObjectStore store, CommitWaiters commitWaiters) {
        this.commitWaiters = commitWaiters;
        this.snapshots = snapshots;
        this.statuses = statuses;
        this.problems = new StoredDefinitionProblems(store);
    }

    @GET
    @Operation(summary = "How every table stands, with sources ahead of their dependents")
    public TableListResponse listTables() {
        WarehouseSnapshot snapshot = snapshots.createCurrent();
        List<Table> tables = snapshot.getCatalog().getTables();
        snapshot.pinInParallel(tables);
        return new TableListResponse(
                tables.stream()
                        .map(table -> statuses.getStatus(snapshot, table))
                        .toList(),
                problems.read());
    }

    @GET
    @Path("{table}")
    @Operation(summary = "One table, with its columns, its definition and the ranges that are not current")
    public TableDetail getTable(@RestPath("table") String name) {
        WarehouseSnapshot snapshot = snapshots.createCurrent();
        Table table = snapshot.getCatalog().getTable(name);
        return TableDetail.of(snapshot, table, statuses.getStatus(snapshot, table), problems.read());
    }

    @GET
    @Path("{table}/partitions")
    @Operation(summary = "A table's time ranges with their stamps and source vectors, and its stored objects")
    public PartitionListing getPartitions(
            @RestPath("table") String name,
            @RestQuery Optional<Instant> from,
            @RestQuery Optional<Instant> to,
            @RestQuery @DefaultValue("10000") int limit) {
        WarehouseSnapshot snapshot = snapshots.createCurrent();
        TimeRanges window = TimeRanges.between(
                from.map(Times::clamp).orElse(Times.BEGINNING),
                to.map(Times::clamp).orElse(Times.END));
        return PartitionListing.of(snapshot, snapshot.getCatalog().getTable(name), window, validatePageSize(limit));
    }

    @GET
    @Path("{table}/history")
    @Blocking
    @Operation(summary = "A table's commits; with wait, as soon as there is one after the version")
    public CompletionStage<CommitHistoryPage> getHistory(
            @RestPath("table") String name,
            @RestQuery Optional<Long> after,
            @RestQuery @DefaultValue("1000") int limit,
            @RestQuery Optional<String> wait) {
        Supplier<CommitHistoryPage> page = () -> {
            WarehouseSnapshot snapshot = snapshots.createCurrent();
            return CommitHistoryPage.of(snapshot, snapshot.getCatalog().getTable(name), after, validatePageSize(limit));
        };
        if (wait.isEmpty()) {
            return CompletableFuture.completedStage(page.get());
        }
        long lastSeenVersion = after.orElseThrow(
                () -> new FreshetException(ErrorCode.BAD_REQUEST, "'wait' needs 'after', the version to wait past."));
        return commitWaiters
                .awaitVersionAfter(
                        snapshots.createCurrent().getCatalog().getTable(name),
                        lastSeenVersion,
                        Durations.parse(wait.get()))
                .thenApplyAsync(ended -> page.get(), Infrastructure.getDefaultWorkerPool());
    }

    private static int validatePageSize(int limit) {
        if (limit < 1 || limit > MAX_PAGE_SIZE) {
            throw new FreshetException(ErrorCode.BAD_REQUEST, "'limit' must be from 1 to " + MAX_PAGE_SIZE + ".");
        }
        return limit;
    }
}
