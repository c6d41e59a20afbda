package dev.freshet.scheduler.loop;

import dev.freshet.scheduler.status.ScheduleOverview;
import dev.freshet.scheduler.status.SchedulerReport;
import dev.freshet.scheduler.status.StalenessExplanation;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import org.eclipse.microprofile.openapi.annotations.Operation;

@Path("/v1/schedule")
@Produces(MediaType.APPLICATION_JSON)
public class ScheduleResource {
    private final Dispatcher dispatcher;

    ScheduleResource(Dispatcher dispatcher) {
        this.dispatcher = dispatcher;
    }

    @GET
    @RolesAllowed("reader")
    @Operation(summary = "Show the load on the tracks, the queue, and the busy time of each table")
    public ScheduleOverview getOverview() {
        return dispatcher.queryReport(SchedulerReport::buildOverview);
    }

    @GET
    @Path("/tables/{table}")
    @RolesAllowed("reader")
    @Operation(summary = "Say why a table is stale, and for how long it is expected to be")
    public StalenessExplanation explainTable(@PathParam("table") String table) {
        return dispatcher.queryReport(report -> report.explainTable(table));
    }
}
