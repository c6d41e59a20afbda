package dev.freshet.tables;

import dev.freshet.engine.ScanSource;
import dev.freshet.engine.SqlSession;
import dev.freshet.engine.parquet.ParquetColumnChunks;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Column;
import dev.freshet.store.cache.LocalObjects;
import dev.freshet.store.object.StoreException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Provides stored objects to a {@link StreamedScan} in batches, and fetches only the requested columns of each. */
final class ObjectScanSource implements ScanSource {
    private static final System.Logger LOG = System.getLogger(ObjectScanSource.class.getName());

    /** The objects of a split are fetched in parallel. An object above the byte limit is a split by itself. */
    private static final long MAX_SPLIT_BYTES = 32L << 20;

    private static final int MAX_SPLIT_OBJECTS = 16;

    /** Formats the query of one split. */
    interface SplitQuery {
        String format(List<Column> columns, List<DataObject> objects, List<Path> files);
    }

    private final LocalObjects local;
    private final SplitQuery splitQuery;
    private final List<List<DataObject>> splits = new ArrayList<>();

    ObjectScanSource(LocalObjects local, List<DataObject> objects, SplitQuery splitQuery) {
        this.local = local;
        this.splitQuery = splitQuery;
        int start = 0;
        long bytes = 0;
        for (int i = 0; i < objects.size(); i++) {
            bytes += objects.get(i).bytes();
            if (i + 1 == objects.size()
                    || i + 1 - start == MAX_SPLIT_OBJECTS
                    || bytes + objects.get(i + 1).bytes() > MAX_SPLIT_BYTES) {
                splits.add(objects.subList(start, i + 1));
                start = i + 1;
                bytes = 0;
            }
        }
    }

    @Override
    public int getSplitCount() {
        return splits.size();
    }

    @Override
    public long getRowCount(int splitIndex) {
        return DataObject.countRows(splits.get(splitIndex));
    }

    @Override
    public Split openSplit(SqlSession session, int splitIndex, List<Column> columns) {
        List<DataObject> objects = splits.get(splitIndex);
        try {
            LocalObjects.Lease lease =
                    local.fetchParts(objects, file -> ParquetColumnChunks.findByteRanges(session, file, columns));
            return new Split(splitQuery.format(columns, objects, lease.files()), lease::close);
        } catch (StoreException e) {
            // Its message names a key, which the reader of a query must not see.
            LOG.log(System.Logger.Level.WARNING, e.getMessage());
            throw new FreshetException(
                    e.code(), "The object store does not respond; the server's log has the cause.", e);
        }
    }
}
