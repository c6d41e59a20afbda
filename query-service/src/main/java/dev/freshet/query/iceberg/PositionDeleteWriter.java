package dev.freshet.query.iceberg;

import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.engine.parquet.ParquetWriter;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.IcebergKeys;
import dev.freshet.model.schema.Column;
import dev.freshet.store.object.ObjectStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/** Writes the deletion vectors of a table version as Iceberg position delete files, one for each object. Thread-safe. */
final class PositionDeleteWriter {
    private static final List<Column> COLUMNS = List.of(
            new Column(MetadataColumns.DELETE_FILE_PATH.fieldId(), MetadataColumns.DELETE_FILE_PATH.name(), "VARCHAR"),
            new Column(MetadataColumns.DELETE_FILE_POS.fieldId(), MetadataColumns.DELETE_FILE_POS.name(), "BIGINT"));

    private final ObjectStore store;
    private final StoreAddress address;
    private final Supplier<SqlEngine> engines;
    private final Path scratchDirectory;

    /** {@code engines} opens an engine that may write in {@code scratchDirectory}. */
    PositionDeleteWriter(ObjectStore store, StoreAddress address, Supplier<SqlEngine> engines, Path scratchDirectory) {
        this.store = store;
        this.address = address;
        this.engines = engines;
        this.scratchDirectory = scratchDirectory;
    }

    /** Stores the delete files and the manifest that lists them. Empty if no object has a deletion vector. */
    synchronized Optional<ManifestFile> writeManifest(IcebergTableVersion table, PartitionSpec spec) {
        List<DataObject> objects = table.objects().stream()
                .filter(object -> !object.getDeletedRows().isEmpty())
                .toList();
        if (objects.isEmpty()) {
            return Optional.empty();
        }
        String key = createKey(table, ".avro");
        InMemoryOutputFile file = new InMemoryOutputFile(address.toLocation(key));
        ManifestWriter<DeleteFile> manifest =
                ManifestFiles.writeDeleteManifest(ManifestCache.FORMAT_VERSION, spec, file, null);
        try (manifest;
                SqlEngine engine = engines.get();
                SqlSession session = engine.openSession()) {
            objects.forEach(object -> manifest.add(writeDeleteFile(session, table, spec, object)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        store.write(key, file.toByteArray());
        return Optional.of(manifest.toManifestFile());
    }

    private DeleteFile writeDeleteFile(
            SqlSession session, IcebergTableVersion table, PartitionSpec spec, DataObject object) {
        String dataLocation = address.toLocation(object.key());
        String positions =
                object.getDeletedRows().stream().mapToObj(Integer::toString).collect(Collectors.joining(","));
        String query = "SELECT " + Sql.quoteString(dataLocation) + " AS file_path, unnest(string_split("
                + Sql.quoteString(positions) + ", ','))::BIGINT AS pos ORDER BY pos";
        String key = createKey(table, ".deletes.parquet");
        Path outputPath = scratchDirectory.resolve(UUID.randomUUID().toString());
        try {
            ParquetWriter.WrittenFile written = ParquetWriter.writeSingleFile(session, query, COLUMNS, outputPath)
                    .get(0);
            store.upload(key, written.file());
            // Equal bounds on the path tell readers that the file applies to one data file.
            Map<Integer, ByteBuffer> pathBounds = Map.of(
                    MetadataColumns.DELETE_FILE_PATH.fieldId(),
                    Conversions.toByteBuffer(Types.StringType.get(), dataLocation));
            return FileMetadata.deleteFileBuilder(spec)
                    .ofPositionDeletes()
                    .withPath(address.toLocation(key))
                    .withFormat(FileFormat.PARQUET)
                    .withFileSizeInBytes(written.bytes())
                    .withMetrics(new Metrics(written.rows(), null, null, null, null, pathBounds, pathBounds))
                    .withReferencedDataFile(dataLocation)
                    .build();
        } finally {
            FileUtils.deleteQuietly(outputPath.toFile());
        }
    }

    private static String createKey(IcebergTableVersion table, String suffix) {
        return IcebergKeys.buildKey(table.table().id(), table.directory().version(), UUID.randomUUID() + suffix);
    }
}
