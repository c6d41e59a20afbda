package dev.freshet.propagator.update;

import dev.freshet.engine.SqlSession;
import dev.freshet.engine.parquet.ParquetWriter;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.ObjectEdit;
import dev.freshet.model.schema.Column;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.tables.ObjectStager;
import dev.freshet.tables.OpenRelation;
import dev.freshet.tables.TableReader;
import dev.freshet.tables.TableWriter;
import dev.freshet.tables.incremental.TableEdit;
import dev.freshet.tables.sql.UpdateSql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Replaces a table's rows in some ranges with newly written ones, and finds the partitions that this changes. */
final class RangeReplacer {
    /** The rows of an object outside the updated ranges are split into at most this many objects, one for each range. */
    private static final int MAX_REMAINDER_COUNT = 3;

    private final SqlSession session;
    private final TableReader reader;
    private final ObjectStager stager;
    private final Table table;

    RangeReplacer(SqlSession session, TableReader reader, ObjectStager stager, Table table) {
        this.session = session;
        this.reader = reader;
        this.stager = stager;
        this.table = table;
    }

    /** Uploads the staged {@code newObjects}, and the rows that {@code oldObjects} have outside {@code ranges}, unless no row changes. */
    TableEdit replaceRanges(TimeRanges ranges, List<DataObject> oldObjects, List<DataObject> newObjects) {
        TimeRanges changed = findChangedPartitions(ranges, oldObjects, newObjects);
        if (changed.isEmpty()) {
            return TableEdit.NONE;
        }
        List<DataObject> added = new ArrayList<>(newObjects);
        oldObjects.stream()
                .filter(object -> !object.hasNullTime())
                .forEach(object -> added.addAll(writeRemainder(object, ranges)));
        stager.upload(added);
        return new TableEdit(
                new ObjectEdit(oldObjects.stream().map(DataObject::key).toList(), added, Map.of()), changed);
    }

    /** The partitions to stamp. Any row of a dependent may depend on a row with a NULL time, so a change in those stamps all. */
    private TimeRanges findChangedPartitions(
            TimeRanges ranges, List<DataObject> oldObjects, List<DataObject> newObjects) {
        TimeRanges differing =
                findDifferingPartitions(ranges.union(getNullTimeRange(newObjects)), oldObjects, newObjects);
        boolean hasNullTimes = !getNullTimeRange(oldObjects).isEmpty()
                || !getNullTimeRange(newObjects).isEmpty();
        return hasNullTimes && differing.overlaps(DataObject.NULL_TIME) ? TimeRanges.ALL : differing;
    }

    private static TimeRanges getNullTimeRange(List<DataObject> objects) {
        return objects.stream().anyMatch(DataObject::hasNullTime)
                ? TimeRanges.of(DataObject.NULL_TIME)
                : TimeRanges.NONE;
    }

    /** Compares the rows only where the directory cannot tell. A partition that is wrongly included costs only time. */
    private TimeRanges findDifferingPartitions(
            TimeRanges ranges, List<DataObject> oldObjects, List<DataObject> newObjects) {
        List<Column> columns = table.schema().columns();
        TimeRanges occupied = table.getPartitioning()
                .roundOutward(new TimeRanges(Stream.concat(oldObjects.stream(), newObjects.stream())
                        .map(DataObject::range)
                        .toList()))
                .intersect(ranges);
        String layout = ParquetWriter.computeLayout(columns);
        if (oldObjects.isEmpty()
                || oldObjects.stream().anyMatch(object -> !object.layout().equals(layout))) {
            return occupied;
        }
        boolean isSinglePartition =
                occupied.equals(TimeRanges.of(table.getPartitioning().getPartition(occupied.getStart())))
                        && oldObjects.stream().allMatch(object -> ranges.contains(object.range()));
        if (isSinglePartition && differInMetadata(oldObjects, newObjects)) {
            return occupied;
        }
        try (OpenRelation before = openObjects(oldObjects, ranges)) {
            return UpdateSql.findChangedPartitions(session, table, before.sql(), stager.buildScan(columns, newObjects));
        }
    }

    private static boolean differInMetadata(List<DataObject> oldObjects, List<DataObject> newObjects) {
        return DataObject.countRows(oldObjects) != DataObject.countRows(newObjects)
                || (oldObjects.size() == 1
                        && newObjects.size() == 1
                        && !oldObjects
                                .get(0)
                                .statistics()
                                .equals(newObjects.get(0).statistics()));
    }

    /** Writes the rows of {@code object} that lie outside {@code ranges}. */
    private List<DataObject> writeRemainder(DataObject object, TimeRanges ranges) {
        TimeRanges outside = TimeRanges.of(object.range()).minus(ranges);
        List<TimeRanges> remainders = outside.ranges().size() <= MAX_REMAINDER_COUNT
                ? outside.stream().map(TimeRanges::of).toList()
                : List.of(outside);
        List<DataObject> written = new ArrayList<>();
        for (TimeRanges remainder : remainders) {
            try (OpenRelation stored = openObjects(List.of(object), remainder)) {
                written.addAll(stager.writeRows(session, table, stored.sql(), object.rows()));
            }
        }
        return written;
    }

    private OpenRelation openObjects(List<DataObject> objects, TimeRanges ranges) {
        return reader.open(table.schema(), TableWriter.getStoredColumns(table, table.schema()), objects, ranges);
    }
}
