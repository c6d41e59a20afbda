package dev.freshet.query.execution;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.ObjectIndex;
import dev.freshet.model.feed.LandedObjects;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The objects that a query reads of each table, selected from the partition directories before any object is fetched.
 */
final class ReadPlan {
    /**
     * {@code matchingObjectCount} objects match the query's conditions; {@code objects} are those of them within the
     * edge.
     */
    record TableRead(Table table, Directory directory, int matchingObjectCount, List<DataObject> objects) {
        ObjectIndex getAllObjects() {
            return directory.published().objects();
        }
    }

    private final Edge edge;
    private final Edge.EdgePosition position;
    private final List<TableRead> reads = new ArrayList<>();

    ReadPlan(WarehouseSnapshot snapshot, List<Table> tables, Edge edge, Map<String, List<DataObject>> matching) {
        this.edge = edge;
        this.position = edge.resolve(tables, snapshot::getPublished);
        for (Table table : tables) {
            Directory directory = snapshot.getPublished(table);
            boolean hasTimeColumn = directory.getSchema(table).time().isPresent();
            List<DataObject> objects = Objects.requireNonNull(matching.get(table.name()));
            reads.add(new TableRead(
                    table,
                    directory,
                    objects.size(),
                    objects.stream()
                            .filter(object ->
                                    !hasTimeColumn || getRetainedRanges().overlaps(object.range()))
                            .toList()));
        }
    }

    List<TableRead> getReads() {
        return reads;
    }

    /** The time ranges within the edge. */
    TimeRanges getRetainedRanges() {
        return position.retainedRanges();
    }

    /** The objects to fetch from the store. */
    List<DataObject> getStoredObjects() {
        return reads.stream()
                .flatMap(read -> read.objects().stream())
                .filter(object -> !LandedObjects.isLanded(object))
                .toList();
    }

    /** The total row count of the objects to read. */
    long countRows() {
        return reads.stream()
                .flatMap(read -> read.objects().stream())
                .mapToLong(DataObject::getLiveRowCount)
                .sum();
    }

    ReadSummary summarize() {
        Map<String, Long> versions = new TreeMap<>();
        reads.forEach(read -> versions.put(read.table().name(), read.directory().version()));
        return new ReadSummary(
                position.at(),
                versions,
                Optional.of(new ReadSummary.ReadCounts(
                        reads.stream().mapToInt(read -> read.objects().size()).sum(),
                        reads.stream()
                                .mapToInt(read -> read.getAllObjects().size())
                                .sum(),
                        countRows())));
    }

    /** The lines that EXPLAIN shows ahead of the engine's plan. */
    List<String> explain() {
        List<String> lines = new ArrayList<>();
        lines.add("Edge: " + edge.name().toLowerCase(Locale.ROOT)
                + position.at().map(at -> " at " + at).orElse(""));
        for (TableRead read : reads) {
            List<DataObject> objects = read.objects();
            lines.add(String.format(
                    Locale.ROOT,
                    "Table %s, version %d: reads %d of %d objects, %d of %d rows, %d of %d bytes",
                    read.table().name(),
                    read.directory().version(),
                    objects.size(),
                    read.getAllObjects().size(),
                    objects.stream().mapToLong(DataObject::getLiveRowCount).sum(),
                    read.getAllObjects().getRowCount(),
                    objects.stream().mapToLong(DataObject::bytes).sum(),
                    read.getAllObjects().getByteCount()));
            lines.add("  | Objects skipped by the query's conditions: "
                    + (read.getAllObjects().size() - read.matchingObjectCount()));
            lines.add("  | Objects skipped by the edge: " + (read.matchingObjectCount() - objects.size()));
            objects.stream()
                    .map(DataObject::range)
                    .reduce(TimeRange::span)
                    .filter(TimeRange::isBounded)
                    .ifPresent(span ->
                            lines.add("  | Objects read span: " + span.start() + " to " + span.getLastInstant()));
        }
        return lines;
    }
}
