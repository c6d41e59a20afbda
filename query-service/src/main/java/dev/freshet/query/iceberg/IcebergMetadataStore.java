package dev.freshet.query.iceberg;

import com.google.common.base.Suppliers;
import dev.freshet.engine.SqlEngine;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.IcebergKeys;
import dev.freshet.model.schema.Schema;
import dev.freshet.store.Warehouse;
import dev.freshet.store.object.ObjectStore;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Provides the Iceberg metadata of table versions. Metadata is written at the first request for a version and stored,
 * so that every replica returns the same file. Thread-safe.
 */
final class IcebergMetadataStore {
    /** A table's metadata file. */
    record MetadataFile(String location, String json) {}

    private final ObjectStore store;
    private final StoreAddress address;
    private final ObjectLayoutResolver layouts;

    /** Lazy, because it loads Iceberg's classes. */
    private final Supplier<IcebergMetadataWriter> writer;

    /** {@code engines} opens an engine that may write in {@code scratchDirectory}. */
    IcebergMetadataStore(
            Warehouse warehouse, StoreAddress address, Supplier<SqlEngine> engines, Path scratchDirectory) {
        this.store = warehouse.getStore();
        this.address = address;
        this.layouts = new ObjectLayoutResolver(warehouse.getCatalogLog());
        this.writer = Suppliers.memoize(() -> new IcebergMetadataWriter(
                store, address, new PositionDeleteWriter(store, address, engines, scratchDirectory)));
    }

    /**
     * Returns the metadata of a version, or throws {@code unsupported_table} if a reader could return a wrong result.
     */
    MetadataFile getOrCreateMetadata(Table table, Directory directory) {
        Schema schema = directory.getSchema(table);
        // The key covers everything in the metadata but the version, so a store restored elsewhere gets new locations.
        String name = ContentDigest.of(
                Stream.of(address.root(), schema, table.definition().description()));
        String key = IcebergKeys.buildMetadataKey(table.id(), directory.version(), name);
        byte[] json = store.read(key).orElseGet(() -> {
            byte[] written = writer.get().write(IcebergTableVersion.of(table, directory, layouts));
            return store.create(key, written) ? written : store.read(key).orElse(written);
        });
        return new MetadataFile(address.toLocation(key), new String(json, StandardCharsets.UTF_8));
    }
}
