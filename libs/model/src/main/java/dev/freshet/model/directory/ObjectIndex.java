package dev.freshet.model.directory;

import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.TreePMap;

/**
 * The objects of a table, immutable and searchable by time.
 *
 * <p>Objects may overlap, and one that spans a year may lie among a million short ones. They are therefore grouped by
 * size class, the power of two above their length in seconds, and sorted by end time. In each class, the objects that
 * overlap a range end between its start and its end plus the class's size.
 */
public final class ObjectIndex {
    private record Position(Instant end, String key) {
        static final Comparator<Position> ORDER =
                Comparator.comparing(Position::end).thenComparing(Position::key);
    }

    public static final ObjectIndex EMPTY = new ObjectIndex(HashTreePMap.empty(), HashTreePMap.empty(), 0, 0);

    private static final Comparator<DataObject> BY_START = Comparator.<DataObject, Instant>comparing(
                    object -> object.range().start())
            .thenComparing(DataObject::key);

    /** The size class of objects with a NULL time. Every other class is at least 2. */
    private static final long NULL_TIME_CLASS = 1;

    private final PMap<String, DataObject> byKey;
    private final PMap<Long, TreePMap<Position, DataObject>> sizeClasses;
    private final long rowCount;
    private final long byteCount;

    private ObjectIndex(
            PMap<String, DataObject> byKey, PMap<Long, TreePMap<Position, DataObject>> shelves, long rows, long bytes) {
        this.byKey = byKey;
        this.sizeClasses = shelves;
        this.rowCount = rows;
        this.byteCount = bytes;
    }

    public int size() {
        return byKey.size();
    }

    public long getRowCount() {
        return rowCount;
    }

    public long getByteCount() {
        return byteCount;
    }

    public boolean contains(String key) {
        return byKey.containsKey(key);
    }

    public Optional<DataObject> find(String key) {
        return Optional.ofNullable(byKey.get(key));
    }

    /** Every object, oldest first. */
    public List<DataObject> getAll() {
        return byKey.values().stream().sorted(BY_START).toList();
    }

    /** The objects that may hold a row in the ranges, oldest first. */
    public List<DataObject> findOverlapping(TimeRanges ranges) {
        Set<DataObject> found = new TreeSet<>(BY_START);
        for (TimeRange range : ranges.ranges()) {
            sizeClasses.forEach((sizeClass, entries) -> {
                Position low = new Position(range.start(), "");
                Position high = new Position(range.end().plusSeconds(sizeClass), "");
                for (DataObject object : entries.subMap(low, high).values()) {
                    if (object.range().overlaps(range)) {
                        found.add(object);
                    }
                }
            });
        }
        return List.copyOf(found);
    }

    /** The objects whose rows have a NULL time. */
    public List<DataObject> getNullTimeObjects() {
        return sizeClasses.containsKey(NULL_TIME_CLASS)
                ? findOverlapping(TimeRanges.of(DataObject.NULL_TIME)).stream()
                        .filter(DataObject::hasNullTime)
                        .toList()
                : List.of();
    }

    /** From the oldest row to just past the newest, without rows that have a NULL time. */
    public Optional<TimeRange> findExtent() {
        Optional<TimeRange> approximateExtent = sizeClasses.minus(NULL_TIME_CLASS).values().stream()
                .flatMap(entries -> Stream.of(entries.firstEntry(), entries.lastEntry()))
                .map(entry -> entry.getValue().range())
                .reduce(TimeRange::span);
        return approximateExtent.map(range -> findOverlapping(TimeRanges.before(range.start())).stream()
                .filter(object -> !object.hasNullTime())
                .map(DataObject::range)
                .reduce(range, TimeRange::span));
    }

    /** The time of the newest row that is not ahead of {@code now}; see {@link DataObject#findNewestRow}. */
    public Optional<Instant> findNewestRow(Instant now) {
        Position present = new Position(now.plus(Times.TICK), "");
        Stream<DataObject> newestPastObjects = sizeClasses.minus(NULL_TIME_CLASS).values().stream()
                .flatMap(entries -> Stream.ofNullable(entries.lowerEntry(present)))
                .map(Map.Entry::getValue);
        TimeRanges tolerance = TimeRanges.between(now, Times.plus(now, DataObject.CLOCK_TOLERANCE));
        return Stream.concat(newestPastObjects, findOverlapping(tolerance).stream())
                .flatMap(object -> object.findNewestRow(now).stream())
                .max(Comparator.naturalOrder());
    }

    public ObjectIndex plus(List<DataObject> objects) {
        ObjectIndex index = this;
        for (DataObject object : objects) {
            index = index.replaceSizeClass(
                    object, index.getSizeClassEntries(object).plus(getPosition(object), object), 1);
        }
        return index;
    }

    public ObjectIndex minus(List<String> keys) {
        ObjectIndex index = this;
        for (String key : keys) {
            DataObject object = Objects.requireNonNull(index.byKey.get(key), key);
            index = index.replaceSizeClass(
                    object, index.getSizeClassEntries(object).minus(getPosition(object)), -1);
        }
        return index;
    }

    private ObjectIndex replaceSizeClass(DataObject object, TreePMap<Position, DataObject> entries, int sign) {
        return new ObjectIndex(
                sign > 0 ? byKey.plus(object.key(), object) : byKey.minus(object.key()),
                entries.isEmpty()
                        ? sizeClasses.minus(getSizeClass(object))
                        : sizeClasses.plus(getSizeClass(object), entries),
                rowCount + sign * object.getLiveRowCount(),
                byteCount + sign * object.bytes());
    }

    private TreePMap<Position, DataObject> getSizeClassEntries(DataObject object) {
        return sizeClasses.getOrDefault(getSizeClass(object), TreePMap.empty(Position.ORDER));
    }

    private static long getSizeClass(DataObject object) {
        return object.hasNullTime()
                ? NULL_TIME_CLASS
                : Long.highestOneBit(object.range().getLength().toSeconds() + 1) * 2;
    }

    private static Position getPosition(DataObject object) {
        return new Position(object.range().end(), object.key());
    }
}
