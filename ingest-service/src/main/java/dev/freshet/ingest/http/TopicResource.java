package dev.freshet.ingest.http;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.ingest.topic.TopicFeeds;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.store.Warehouse;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** The commands on a table that reads a Kafka topic. */
@Path("/v1/feeds/{table}")
@Produces(MediaType.APPLICATION_JSON)
public final class TopicResource {
    /** {@code message} describes the records that were skipped. */
    public record SkipResponse(
            @JsonProperty("table") String table,
            @JsonProperty("skipped") boolean skipped,
            @JsonProperty("message") String message) {}

    private final Warehouse warehouse;
    private final TopicFeeds topicFeeds;

    TopicResource(Warehouse warehouse, TopicFeeds topicFeeds) {
        this.warehouse = warehouse;
        this.topicFeeds = topicFeeds;
    }

    @POST
    @Path("skip")
    @RolesAllowed("admin")
    @Operation(summary = "Continues after records that the topic no longer has")
    public SkipResponse skipLostRecords(@PathParam("table") String tableName) {
        Catalog catalog = warehouse.getCatalogLog().fetchLatest();
        Table table = catalog.getTable(tableName);
        Optional<String> loss = topicFeeds.skipLostRecords(catalog.getInputTable(table));
        return new SkipResponse(
                table.name(),
                loss.isPresent(),
                loss.map(text -> "Skipped. " + text).orElse("No record is lost, so nothing was skipped."));
    }
}
