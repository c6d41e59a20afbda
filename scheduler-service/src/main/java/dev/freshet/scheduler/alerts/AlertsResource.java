package dev.freshet.scheduler.alerts;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.alert.Alert;
import dev.freshet.store.log.StoredAlerts;
import dev.freshet.store.object.ObjectStore;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.Comparator;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;

@Path("/v1/alerts")
@Produces(MediaType.APPLICATION_JSON)
public class AlertsResource {
    public record AlertListResponse(@JsonProperty("alerts") List<AlertView> alerts) {}

    private final StoredAlerts stored;

    AlertsResource(ObjectStore store) {
        this.stored = new StoredAlerts(store);
    }

    @GET
    @RolesAllowed("reader")
    @Operation(summary = "List the alerts that are up, and then the latest that were cleared, each newest first")
    public AlertListResponse listAlerts() {
        return new AlertListResponse(stored.read().stream()
                .sorted(Comparator.comparing(Alert::isActive)
                        .thenComparing(Alert::raisedAt)
                        .reversed())
                .map(AlertView::of)
                .toList());
    }
}
