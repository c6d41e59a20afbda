package dev.freshet.query.iceberg;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.IcebergKeys;
import dev.freshet.store.object.ObjectStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.inmemory.InMemoryOutputFile;

/**
 * Lists a table's objects in manifests, and rewrites only the manifests that a commit changed. Thread-safe.
 *
 * <p>The objects are sorted by time and split by content: a manifest ends after each object whose key hash is a
 * multiple of {@code MEAN_OBJECTS_PER_MANIFEST}. Such a manifest is reused for up to {@code VERSIONS_PER_EPOCH}
 * versions. The last manifest changes with every commit and serves one version.
 */
final class ManifestCache {
    static final int FORMAT_VERSION = 2;

    private static final int MEAN_OBJECTS_PER_MANIFEST = 256;
    private static final int VERSIONS_PER_EPOCH = 1024;
    private static final int MAX_CACHE_ENTRIES = 4096;

    private final ObjectStore store;
    private final StoreAddress address;
    private final Cache<String, ManifestFile> cache =
            Caffeine.newBuilder().maximumSize(MAX_CACHE_ENTRIES).build();

    ManifestCache(ObjectStore store, StoreAddress address) {
        this.store = store;
        this.address = address;
    }

    List<ManifestFile> getOrWriteManifests(IcebergTableVersion table, PartitionSpec spec) {
        long version = table.directory().version();
        long lastVersionOfEpoch = (version / VERSIONS_PER_EPOCH + 1) * VERSIONS_PER_EPOCH - 1;
        List<DataObject> objects = table.objects();
        List<ManifestFile> manifests = new ArrayList<>();
        int start = 0;
        for (int end = 1; end <= objects.size(); end++) {
            if (end == objects.size()) {
                manifests.add(write(table, spec, objects.subList(start, end), version));
            } else if (objects.get(end - 1).key().hashCode() % MEAN_OBJECTS_PER_MANIFEST == 0) {
                manifests.add(reuseOrWrite(table, spec, objects.subList(start, end), lastVersionOfEpoch));
                start = end;
            }
        }
        return manifests;
    }

    private ManifestFile reuseOrWrite(
            IcebergTableVersion table, PartitionSpec spec, List<DataObject> objects, long lastVersion) {
        String content = ContentDigest.of(Stream.concat(
                Stream.of(
                        lastVersion, table.directory().marks().getErasureState().version(), table.columns()),
                objects.stream().map(DataObject::key)));
        return cache.asMap().computeIfAbsent(content, absent -> write(table, spec, objects, lastVersion));
    }

    private ManifestFile write(
            IcebergTableVersion table, PartitionSpec spec, List<DataObject> objects, long lastVersion) {
        String key = IcebergKeys.buildKey(table.table().id(), lastVersion, UUID.randomUUID() + ".avro");
        InMemoryOutputFile file = new InMemoryOutputFile(address.toLocation(key));
        // With no snapshot id of their own, the entries take that of whichever snapshot lists the manifest.
        ManifestWriter<DataFile> writer = ManifestFiles.write(FORMAT_VERSION, spec, file, null);
        try (writer) {
            objects.forEach(object -> writer.add(DataFiles.builder(spec)
                    .withPath(address.toLocation(object.key()))
                    .withFormat(FileFormat.PARQUET)
                    .withFileSizeInBytes(object.bytes())
                    .withMetrics(ObjectMetrics.of(table, object))
                    .build()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        store.write(key, file.toByteArray());
        return writer.toManifestFile();
    }
}
