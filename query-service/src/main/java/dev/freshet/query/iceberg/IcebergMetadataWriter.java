package dev.freshet.query.iceberg;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.util.concurrent.MoreExecutors;
import dev.freshet.model.directory.IcebergKeys;
import dev.freshet.store.object.ObjectStore;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.JsonUtil;

/** Writes a table version as an unpartitioned Iceberg table with one snapshot. Thread-safe. */
final class IcebergMetadataWriter {
    private final ObjectStore store;
    private final StoreAddress address;
    private final ManifestCache manifests;
    private final PositionDeleteWriter deleteWriter;

    IcebergMetadataWriter(ObjectStore store, StoreAddress address, PositionDeleteWriter deleteWriter) {
        this.deleteWriter = deleteWriter;
        this.store = store;
        this.address = address;
        this.manifests = new ManifestCache(store, address);
    }

    /** Stores the manifests and their list, and returns the metadata file that names them. */
    byte[] write(IcebergTableVersion table) {
        String id = table.table().id();
        Schema schema = buildSchema(table);
        // TableMetadata.newTableMetadata would reassign the field ids.
        TableMetadata empty = TableMetadata.buildFromEmpty(ManifestCache.FORMAT_VERSION)
                .assignUUID(UUID.nameUUIDFromBytes(id.getBytes(StandardCharsets.UTF_8))
                        .toString())
                .setLocation(address.toLocation(IcebergKeys.getKeyPrefix(id)).replaceAll("/$", ""))
                .setCurrentSchema(schema, schema.highestFieldId())
                .setDefaultPartitionSpec(PartitionSpec.unpartitioned())
                .setDefaultSortOrder(SortOrder.unsorted())
                .setProperties(buildProperties(table))
                .build();
        TableMetadata metadata = TableMetadata.buildFrom(empty)
                .setBranchSnapshot(writeSnapshot(table, empty), SnapshotRef.MAIN_BRANCH)
                .build();
        return setTimestamps(
                        TableMetadataParser.toJson(metadata), table.directory().committedAt())
                .getBytes(StandardCharsets.UTF_8);
    }

    /** Iceberg stamps metadata with the present, and a reader that selects the snapshot at its own start time then finds none. */
    private static String setTimestamps(String json, Instant commitTime) {
        ObjectNode metadata = (ObjectNode) JsonUtil.parse(json, node -> node);
        metadata.put("last-updated-ms", commitTime.toEpochMilli());
        Stream.of("snapshots", "snapshot-log")
                .flatMap(key -> metadata.path(key).valueStream())
                .forEach(entry -> ((ObjectNode) entry).put("timestamp-ms", commitTime.toEpochMilli()));
        return metadata.toString();
    }

    private static Schema buildSchema(IcebergTableVersion table) {
        try {
            return new Schema(table.columns().stream()
                    .map(column -> Types.NestedField.optional(
                            column.id(), column.name(), IcebergTypes.of(column).orElseThrow()))
                    .toList());
        } catch (ValidationException clashingNames) {
            throw IcebergTableVersion.createUnsupportedError(
                    table.table(), clashingNames.getMessage() + ". Rename the column.");
        }
    }

    private static Map<String, String> buildProperties(IcebergTableVersion table) {
        Map<String, String> properties = new HashMap<>();
        // Keeps engines from purging the table or removing its "orphans", which they do without asking the catalog.
        properties.put(TableProperties.GC_ENABLED, "false");
        properties.put("freshet.version", Long.toString(table.directory().version()));
        table.directory().marks().safeEdge().ifPresent(edge -> properties.put("freshet.safe-edge", edge.toString()));
        table.table().definition().description().ifPresent(description -> properties.put("comment", description));
        return properties;
    }

    /** Iceberg writes a manifest list only as part of an append, so one is prepared and never committed. */
    private Snapshot writeSnapshot(IcebergTableVersion table, TableMetadata empty) {
        String key =
                IcebergKeys.buildKey(table.table().id(), table.directory().version(), UUID.randomUUID() + ".list.avro");
        InMemoryOutputFile list = new InMemoryOutputFile(address.toLocation(key));
        InMemoryFileIO intoList = new InMemoryFileIO() {
            @Override
            public OutputFile newOutputFile(String location) {
                return list;
            }
        };
        StaticTableOperations operations = new StaticTableOperations(empty, intoList) {
            @Override
            public String metadataFileLocation(String fileName) {
                return list.location();
            }
        };
        long bytes = table.directory().published().objects().getByteCount();
        AppendFiles append = new BaseTable(operations, table.table().name())
                .newFastAppend()
                .scanManifestsWith(MoreExecutors.newDirectExecutorService())
                .set(SnapshotSummary.ADDED_FILE_SIZE_PROP, Long.toString(bytes));
        manifests.getOrWriteManifests(table, empty.spec()).forEach(append::appendManifest);
        // Position deletes apply to the data files of their own snapshot.
        deleteWriter.writeManifest(table, empty.spec()).ifPresent(append::appendManifest);
        Snapshot snapshot = append.apply();
        store.write(key, list.toByteArray());
        return snapshot;
    }
}
