package dev.freshet.query.system;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.SourceVector;
import dev.freshet.model.directory.TableContents;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.time.ReportedTimeRange;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRangeEntry;
import dev.freshet.model.time.TimeRangeMap;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.query.execution.WarehouseSnapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A window on a table's partition directory.
 *
 * @param partitions runs of neighbouring partitions that have the same stamp and vector, oldest first
 * @param truncated whether older runs or objects in the window were left out
 */
public record PartitionListing(
        @JsonProperty("version") long version,
        @JsonProperty("partitions") List<PartitionRun> partitions,
        @JsonProperty("objects") List<ObjectSummary> objects,
        @JsonProperty("truncated") boolean truncated) {
    /**
     * A run of partitions.
     *
     * @param stamp the version that last changed its rows
     * @param vector for a derived table, the version of each source that it reflects, by name
     */
    public record PartitionRun(
            @JsonProperty("range") @JsonUnwrapped ReportedTimeRange range,
            @JsonProperty("stamp") long stamp,
            @JsonProperty("vector") Map<String, Long> vector,
            @JsonProperty("stale") boolean stale) {}

    /** {@code key} is the object's key in the store, and {@code id} is its last segment. */
    public record ObjectSummary(
            @JsonProperty("id") String id,
            @JsonProperty("key") String key,
            @JsonProperty("range") @JsonUnwrapped ReportedTimeRange range,
            @JsonProperty("rows") long rows,
            @JsonProperty("bytes") long bytes) {}

    /** The newest {@code limit} runs and objects that overlap the window. */
    public static PartitionListing of(WarehouseSnapshot snapshot, Table table, TimeRanges window, int limit) {
        Directory directory = snapshot.getPublished(table);
        TableContents contents = directory.published();
        TimeRanges stale = TableStatusReader.findPropagation(snapshot, table)
                .map(Propagation::findStaleRanges)
                .orElse(TimeRanges.NONE);
        List<TimeRangeEntry<Long>> stamps =
                contents.stamps().getByTime().findWithin(table.getPartitioning().roundOutward(window));
        List<PartitionRun> partitions = new ArrayList<>();
        for (TimeRangeEntry<Long> stamp : takeNewest(stamps, limit)) {
            TimeRanges range = TimeRanges.of(stamp.range());
            TimeRangeMap<SourceVector> vectors =
                    TimeRangeMap.<SourceVector>empty().with(range, SourceVector.EMPTY);
            for (TimeRangeEntry<SourceVector> vector : contents.vectors().findWithin(range)) {
                vectors = vectors.with(vector.range(), vector.value());
            }
            for (TimeRangeEntry<SourceVector> run : vectors.getEntries()) {
                Map<String, Long> named = indexByTableName(snapshot.getCatalog(), run.value());
                TimeRanges whole = TimeRanges.of(run.range());
                Stream.concat(whole.minus(stale).stream(), whole.intersect(stale).stream())
                        .sorted(Comparator.comparing(TimeRange::start))
                        .forEach(part -> partitions.add(new PartitionRun(
                                ReportedTimeRange.ofClamped(part), stamp.value(), named, stale.overlaps(part))));
            }
        }
        List<DataObject> objects = contents.objects().findOverlapping(window);
        return new PartitionListing(
                directory.version(),
                takeNewest(partitions, limit),
                takeNewest(objects, limit).stream()
                        .map(PartitionListing::summarizeObject)
                        .toList(),
                Math.max(Math.max(stamps.size(), partitions.size()), objects.size()) > limit);
    }

    private static ObjectSummary summarizeObject(DataObject object) {
        String id = object.key().substring(object.key().lastIndexOf('/') + 1);
        return new ObjectSummary(
                id,
                object.key(),
                ReportedTimeRange.ofClamped(object.range()),
                object.getLiveRowCount(),
                object.bytes());
    }

    private static Map<String, Long> indexByTableName(Catalog catalog, SourceVector vector) {
        Map<String, Long> named = new TreeMap<>();
        vector.versions()
                .forEach((id, version) ->
                        named.put(catalog.findTableById(id).map(Table::name).orElse(id), version));
        return named;
    }

    private static <T> List<T> takeNewest(List<T> oldestFirst, int limit) {
        return oldestFirst.subList(Math.max(0, oldestFirst.size() - limit), oldestFirst.size());
    }
}
