package dev.freshet.tables;

import dev.freshet.engine.Sql;
import dev.freshet.engine.StreamedScan;
import dev.freshet.engine.parquet.ParquetScan;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.feed.LandedObjects;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.store.cache.LocalObjects;
import dev.freshet.tables.feed.FeedViewReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Opens pinned directories as relations that the engine can read. Thread-safe. */
public final class TableReader {
    /** No stored column has this field id. */
    private static final int ROW_ID_FIELD = -1;

    private final LocalObjects localObjects;

    private final Supplier<FeedViewReader> views;

    /** A reader of stored rows only. */
    public TableReader(LocalObjects localObjects) {
        this(localObjects, () -> {
            throw new IllegalStateException("This reader has no landing area");
        });
    }

    /** The landing area is opened only when a table with {@code load: false} is read. */
    public TableReader(LocalObjects localObjects, Supplier<FeedViewReader> views) {
        this.localObjects = localObjects;
        this.views = views;
    }

    /** The published rows of a table in some ranges, with the columns that users see. */
    public OpenRelation open(Table table, Directory directory, TimeRanges ranges) {
        return open(table, directory, directory.published().objects().findOverlapping(ranges), ranges);
    }

    /** The published rows in {@code ranges} of only {@code objects}, such as those that remain after pruning. */
    public OpenRelation open(Table table, Directory directory, List<DataObject> objects, TimeRanges ranges) {
        Schema schema = directory.getSchema(table);
        List<DataObject> landedObjects =
                objects.stream().filter(LandedObjects::isLanded).toList();
        if (landedObjects.isEmpty()) {
            return open(schema, schema.columns(), objects, ranges);
        }
        List<DataObject> storedObjects = objects.stream()
                .filter(object -> !LandedObjects.isLanded(object))
                .toList();
        OpenRelation stored = open(schema, schema.columns(), storedObjects, ranges);
        try {
            OpenRelation files = views.get().open(table, directory, landedObjects);
            return new OpenRelation(
                    stored.sql() + " UNION ALL " + ParquetScan.filterByTime(files.sql(), schema, ranges), () -> {
                        stored.close();
                        files.close();
                    });
        } catch (RuntimeException e) {
            stored.close();
            throw e;
        }
    }

    /** Throws if any of {@code objects} stands for a landing file that has changed since {@code directory}, as time travel requires. */
    public void requireUnchangedFiles(Table table, Directory directory, List<DataObject> objects) {
        List<DataObject> landedObjects =
                objects.stream().filter(LandedObjects::isLanded).toList();
        if (!landedObjects.isEmpty()) {
            views.get().requireUnchanged(table, directory, landedObjects);
        }
    }

    /** The rows of stored {@code objects} in {@code ranges}. {@code columns} may include hidden columns. */
    public OpenRelation open(Schema schema, List<Column> columns, List<DataObject> objects, TimeRanges ranges) {
        OpenRelation scan = openObjects(columns, objects);
        boolean isWithinRanges = objects.stream().allMatch(object -> ranges.contains(object.range()));
        return isWithinRanges
                ? scan
                : new OpenRelation(restrictTime(scan.sql(), schema, objects, ranges), scan.release());
    }

    /** All live rows of stored {@code objects}. The engine reads cached files directly, and streams what the cache cannot or should not hold. */
    public OpenRelation openObjects(List<Column> columns, List<DataObject> objects) {
        return openRelation(columns, objects, ParquetScan::of);
    }

    /** See {@link ParquetScan#selectWithRowIds}. */
    public OpenRelation openWithRowIds(List<Column> columns, Map<Long, DataObject> byFirstRowId) {
        Map<String, Long> firstRowIds = new HashMap<>();
        byFirstRowId.forEach((firstRowId, object) -> firstRowIds.put(object.key(), firstRowId));
        Column rowId = new Column(ROW_ID_FIELD, ParquetScan.ROW_ID, "BIGINT");
        return openRelation(
                Stream.concat(columns.stream(), Stream.of(rowId)).toList(),
                List.copyOf(byFirstRowId.values()),
                (requested, objects, files) -> ParquetScan.selectWithRowIds(
                        requested.stream()
                                .filter(column -> !column.equals(rowId))
                                .toList(),
                        objects,
                        files,
                        objects.stream()
                                .map(object -> Objects.requireNonNull(firstRowIds.get(object.key())))
                                .toList()));
    }

    private OpenRelation openRelation(
            List<Column> columns, List<DataObject> objects, ObjectScanSource.SplitQuery query) {
        Optional<LocalObjects.Lease> lease = StreamedScan.supportsColumns(columns)
                ? localObjects.tryFetch(objects)
                : Optional.of(localObjects.fetch(objects));
        if (lease.isPresent()) {
            return new OpenRelation(query.format(columns, objects, lease.get().files()), lease.get()::close);
        }
        StreamedScan scan = StreamedScan.open(columns, new ObjectScanSource(localObjects, objects, query));
        return new OpenRelation(scan.getSql(), scan::close);
    }

    /** The rows of {@code scan}, which reads some of {@code objects}, that lie in {@code ranges}. */
    public static String restrictTime(String scan, Schema schema, List<DataObject> objects, TimeRanges ranges) {
        boolean includesNullTimes = ranges.overlaps(DataObject.NULL_TIME)
                && !ranges.equals(TimeRanges.ALL)
                && objects.stream().anyMatch(DataObject::hasNullTime);
        return ParquetScan.filterByTime(scan, schema, ranges)
                + (includesNullTimes
                        ? " OR " + Sql.quoteIdentifier(schema.time().orElseThrow()) + " IS NULL"
                        : "");
    }
}
