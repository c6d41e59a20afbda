package dev.freshet.tables;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.store.cache.LocalObjects;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.Stream;

/** Creates stagers for new objects. Thread-safe. */
public final class TableWriter {
    private final LocalObjects localObjects;
    private final Path scratchDirectory;
    private final InstantSource clock;

    /** The engine must be allowed to write in {@code scratchDirectory}. */
    public TableWriter(LocalObjects localObjects, Path scratchDirectory, InstantSource clock) {
        this.clock = clock;
        this.localObjects = localObjects;
        this.scratchDirectory = scratchDirectory;
    }

    /** A stager for the objects of a commit that is computed from the version {@code base}. */
    public ObjectStager createStager(Directory base) {
        return new ObjectStager(localObjects, scratchDirectory, base, clock);
    }

    /** The columns that a table's objects hold under a schema. */
    public static List<Column> getStoredColumns(Table table, Schema schema) {
        return table.findFeed().isPresent()
                ? Stream.concat(schema.columns().stream(), Stream.of(Column.FILE_ID))
                        .toList()
                : schema.columns();
    }
}
