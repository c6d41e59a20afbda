package dev.freshet.query.iceberg;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.engine.parquet.ParquetWriter;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.TableContents;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.store.log.CatalogLog;
import dev.freshet.tables.TableWriter;
import java.util.List;
import java.util.Optional;

/**
 * Finds the columns that an object was written with. The object records only their hash, so the table's earlier
 * definitions are searched. Thread-safe.
 */
final class ObjectLayoutResolver {
    private static final int MAX_CACHE_ENTRIES = 1000;

    private final CatalogLog catalogs;
    private final Cache<String, List<Column>> cache =
            Caffeine.newBuilder().maximumSize(MAX_CACHE_ENTRIES).build();

    ObjectLayoutResolver(CatalogLog catalogs) {
        this.catalogs = catalogs;
    }

    /** Returns empty for an object whose nested columns have no field ids, because its hash matches no definition. */
    Optional<List<Column>> findColumns(Table table, TableContents contents, String layout) {
        return Optional.ofNullable(cache.getIfPresent(layout))
                .or(() -> searchRevisions(table, contents.schema(), contents.revision(), layout));
    }

    private Optional<List<Column>> searchRevisions(Table table, Schema schema, long revision, String layout) {
        List<Column> columns = TableWriter.getStoredColumns(table, schema);
        if (ParquetWriter.computeLayout(columns).equals(layout)) {
            cache.put(layout, columns);
            return Optional.of(columns);
        }
        return catalogs.getVersion(revision - 1)
                .findTableById(table.id())
                .flatMap(earlier -> searchRevisions(table, earlier.schema(), earlier.revision(), layout));
    }
}
