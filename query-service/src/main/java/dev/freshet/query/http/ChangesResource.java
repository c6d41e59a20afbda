package dev.freshet.query.http;

import dev.freshet.engine.Sql;
import dev.freshet.query.execution.Edge;
import dev.freshet.query.execution.QueryClient;
import dev.freshet.query.execution.QueryService;
import dev.freshet.query.execution.QuerySpec;
import dev.freshet.query.execution.SnapshotFactory;
import dev.freshet.service.access.AccessFilter;
import dev.freshet.service.access.Roles;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;

/** A table's changed rows. They are read as a query on the table, so its limits, formats and grants apply. */
@Path("/v1/tables/{table}/changes")
@RolesAllowed({Roles.READER, Roles.GROUP_MEMBER})
public class ChangesResource {
    private final QueryResource queryResource;
    private final QueryService queries;
    private final SnapshotFactory snapshots;

    ChangesResource(QueryResource queryResource, QueryService queries, SnapshotFactory snapshots) {
        this.queryResource = queryResource;
        this.queries = queries;
        this.snapshots = snapshots;
    }

    @GET
    @Operation(summary = "The rows that were inserted and deleted after a version; after version 0, a snapshot")
    public CompletionStage<Response> getChanges(
            @RestPath("table") String tableName,
            @RestQuery("after") @DefaultValue("0") long afterVersion,
            @Context RoutingContext http) {
        QuerySpec query = new QuerySpec(
                "SELECT * FROM " + Sql.quoteIdentifier(tableName),
                parsed -> List.of(),
                Edge.LEADING,
                snapshots::createCurrent,
                queries.getMaxTimeout(),
                QueryClient.overHttp(AccessFilter.requireUser(http)),
                false,
                Optional.of(afterVersion));
        return queryResource.streamResult(query, http);
    }
}
