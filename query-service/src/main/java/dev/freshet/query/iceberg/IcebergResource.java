package dev.freshet.query.iceberg;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonRawValue;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.query.execution.SnapshotFactory;
import dev.freshet.query.execution.WarehouseSnapshot;
import dev.freshet.service.settings.S3Settings;
import dev.freshet.service.settings.WarehouseSettings;
import dev.freshet.service.wiring.DataDirectory;
import dev.freshet.service.wiring.EngineFactory;
import dev.freshet.store.Warehouse;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HEAD;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;

/** The read operations of the Iceberg REST catalog protocol. Lists are not paginated, which the protocol allows. */
@Path("/iceberg/v1")
@Produces(MediaType.APPLICATION_JSON)
@RolesAllowed("reader")
public class IcebergResource {
    private static final List<String> NAMESPACE = List.of("freshet");

    /** A client rejects operations that are not in this list without sending them. */
    private static final List<String> ENDPOINTS = List.of(
            "GET /v1/{prefix}/namespaces",
            "GET /v1/{prefix}/namespaces/{namespace}",
            "HEAD /v1/{prefix}/namespaces/{namespace}",
            "GET /v1/{prefix}/namespaces/{namespace}/tables",
            "GET /v1/{prefix}/namespaces/{namespace}/tables/{table}",
            "HEAD /v1/{prefix}/namespaces/{namespace}/tables/{table}");

    public record CatalogConfig(
            @JsonProperty("defaults") Map<String, String> defaults,
            @JsonProperty("overrides") Map<String, String> overrides,
            @JsonProperty("endpoints") List<String> endpoints) {}

    public record NamespaceListResponse(
            @JsonProperty("namespaces") List<List<String>> namespaces) {}

    public record NamespaceResponse(
            @JsonProperty("namespace") List<String> namespace,
            @JsonProperty("properties") Map<String, String> properties) {}

    public record IcebergTableIdentifier(
            @JsonProperty("namespace") List<String> namespace,
            @JsonProperty("name") String name) {}

    public record IcebergTableListResponse(
            @JsonProperty("identifiers") List<IcebergTableIdentifier> identifiers) {}

    public record LoadTableResponse(
            @JsonProperty("metadata-location") String metadataLocation,
            @JsonProperty("metadata") @JsonRawValue String metadata) {}

    private final SnapshotFactory snapshots;
    private final StoreAddress address;
    private final IcebergMetadataStore tables;

    IcebergResource(
            SnapshotFactory snapshots,
            Warehouse warehouse,
            WarehouseSettings settings,
            S3Settings s3,
            EngineFactory engines,
            DataDirectory dataDirectory) {
        this.snapshots = snapshots;
        this.address = StoreAddress.of(settings.store().orElseThrow(), s3.endpoint(), s3.region());
        this.tables = new IcebergMetadataStore(
                warehouse,
                address,
                () -> engines.openEngine("iceberg", List.of()),
                dataDirectory.getScratchDirectory());
    }

    @GET
    @Path("config")
    @Operation(summary = "Iceberg: the calls that are served, and where the object store is")
    public CatalogConfig getConfig() {
        return new CatalogConfig(address.clientDefaults(), Map.of(), ENDPOINTS);
    }

    @GET
    @Path("namespaces")
    @Operation(summary = "Iceberg: the one namespace")
    public NamespaceListResponse listNamespaces(@RestQuery Optional<String> parent) {
        Optional<String> parentNamespace = parent.filter(name -> !name.isEmpty());
        parentNamespace.ifPresent(name -> requireNamespace(name, ErrorCode.NAMESPACE_NOT_FOUND));
        return new NamespaceListResponse(parentNamespace.isPresent() ? List.of() : List.of(NAMESPACE));
    }

    @GET
    @Path("namespaces/{namespace}")
    @Operation(summary = "Iceberg: a namespace")
    public NamespaceResponse getNamespace(@RestPath String namespace) {
        requireNamespace(namespace, ErrorCode.NAMESPACE_NOT_FOUND);
        return new NamespaceResponse(NAMESPACE, Map.of());
    }

    @HEAD
    @Path("namespaces/{namespace}")
    @Operation(summary = "Iceberg: whether a namespace exists")
    public void checkNamespaceExists(@RestPath String namespace) {
        requireNamespace(namespace, ErrorCode.NAMESPACE_NOT_FOUND);
    }

    @GET
    @Path("namespaces/{namespace}/tables")
    @Operation(summary = "Iceberg: the names of the tables")
    public IcebergTableListResponse listTables(@RestPath String namespace) {
        requireNamespace(namespace, ErrorCode.NAMESPACE_NOT_FOUND);
        return new IcebergTableListResponse(snapshots.createCurrent().getCatalog().getTables().stream()
                .map(table -> new IcebergTableIdentifier(NAMESPACE, table.name()))
                .toList());
    }

    /**
     * Clients first request {@code polls.files} as a table, and try it as a metadata table only after
     * NoSuchTableException.
     */
    @GET
    @Path("namespaces/{namespace}/tables/{table}")
    @Operation(summary = "Iceberg: the metadata of the version of a table that readers see")
    public LoadTableResponse loadTable(@RestPath String namespace, @RestPath("table") String name) {
        requireNamespace(namespace, ErrorCode.TABLE_NOT_FOUND);
        WarehouseSnapshot snapshot = snapshots.createCurrent();
        Table table = snapshot.getCatalog().getTable(name);
        IcebergMetadataStore.MetadataFile metadata = tables.getOrCreateMetadata(table, snapshot.getPublished(table));
        return new LoadTableResponse(metadata.location(), metadata.json());
    }

    @HEAD
    @Path("namespaces/{namespace}/tables/{table}")
    @Operation(summary = "Iceberg: whether a table exists")
    public void checkTableExists(@RestPath String namespace, @RestPath("table") String name) {
        requireNamespace(namespace, ErrorCode.TABLE_NOT_FOUND);
        snapshots.createCurrent().getCatalog().getTable(name);
    }

    /** Older clients request views regardless of {@code ENDPOINTS}, and treat 404 as no views. */
    @GET
    @Path("{any: .+}")
    @Operation(hidden = true)
    public void rejectUnknownPath() {
        throw new FreshetException(
                ErrorCode.NOT_FOUND, "This catalog has only tables, all in the namespace 'freshet'.");
    }

    @POST
    @Path("{any: .+}")
    @Operation(hidden = true)
    public void rejectPost() {
        throw createReadOnlyError();
    }

    @DELETE
    @Path("{any: .+}")
    @Operation(hidden = true)
    public void rejectDelete() {
        throw createReadOnlyError();
    }

    private static FreshetException createReadOnlyError() {
        return new FreshetException(
                ErrorCode.FORBIDDEN,
                "This catalog is read-only: tables change only through their files and definitions.");
    }

    private static void requireNamespace(String namespace, ErrorCode errorCode) {
        if (!namespace.equalsIgnoreCase(NAMESPACE.get(0))) {
            throw new FreshetException(
                    errorCode, "There is no namespace '" + namespace + "'; every table is in 'freshet'.");
        }
    }
}
