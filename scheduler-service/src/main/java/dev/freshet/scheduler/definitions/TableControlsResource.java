package dev.freshet.scheduler.definitions;

import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;

/** Rebuilds, pauses, resumes and drops tables. */
@Path("/v1/tables")
@Produces(MediaType.APPLICATION_JSON)
@RolesAllowed("admin")
public class TableControlsResource {
    private final TableControls controls;

    TableControlsResource(TableControls controls) {
        this.controls = controls;
    }

    @POST
    @Path("{table}/rebuild")
    public TableControls.ControlResult rebuildTable(
            @PathParam("table") String table, @QueryParam("force") boolean force) {
        return controls.rebuildTable(table, force);
    }

    @POST
    @Path("{table}/pause")
    public TableControls.ControlResult pauseTable(@PathParam("table") String table) {
        return controls.pauseTable(table);
    }

    @POST
    @Path("{table}/resume")
    public TableControls.ControlResult resumeTable(@PathParam("table") String table) {
        return controls.resumeTable(table);
    }

    @DELETE
    @Path("{table}")
    public TableControls.ControlResult dropTable(@PathParam("table") String table, @QueryParam("force") boolean force) {
        return controls.dropTable(table, force);
    }
}
