package dev.freshet.simulation;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.TableContents;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.store.object.ObjectStore;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Stores rows as triples of numbers instead of Parquet. A missing object violates an invariant. */
record RowStore(ObjectStore store) {
    private static final int ROW_BYTES = 3 * Long.BYTES;

    List<SimulatedRow> read(List<DataObject> objects, TimeRanges ranges) {
        return objects.stream()
                .flatMap(object -> {
                    List<SimulatedRow> rows = readWithDeletedRows(object);
                    return IntStream.range(0, rows.size())
                            .filter(position -> !object.getDeletedRows().contains(position))
                            .mapToObj(rows::get);
                })
                .filter(row -> ranges.contains(row.time()))
                .toList();
    }

    List<SimulatedRow> read(TableContents contents, TimeRanges ranges) {
        return read(contents.objects().findOverlapping(ranges), ranges);
    }

    /** One object, or none for no rows. */
    List<DataObject> write(Table table, Directory base, List<SimulatedRow> rows) {
        if (rows.isEmpty()) {
            return List.of();
        }
        TimeRange range = table.schema().time().isEmpty()
                ? TimeRange.ALL
                : toTimeRanges(rows).findSpan().orElseThrow();
        DataObject object = new DataObject(
                DataObject.createKey(table.id(), base.version()), range, rows.size(), rows.size(), 0, "", Map.of());
        store.write(object.key(), encode(rows));
        return List.of(object);
    }

    private static byte[] encode(List<SimulatedRow> rows) {
        ByteBuffer bytes = ByteBuffer.allocate(rows.size() * ROW_BYTES);
        rows.forEach(row ->
                bytes.putLong(row.time().toEpochMilli()).putLong(row.value()).putLong(row.file()));
        return bytes.array();
    }

    private static Stream<SimulatedRow> decode(byte[] content) {
        ByteBuffer bytes = ByteBuffer.wrap(content);
        return Stream.generate(
                        () -> new SimulatedRow(Instant.ofEpochMilli(bytes.getLong()), bytes.getLong(), bytes.getLong()))
                .limit(content.length / ROW_BYTES);
    }

    static TimeRanges toTimeRanges(Collection<SimulatedRow> rows) {
        return new TimeRanges(rows.stream()
                .map(row -> TimeRange.closed(row.time(), row.time()))
                .toList());
    }

    /** The rows of {@code object} by position, ignoring its deletion vector. */
    List<SimulatedRow> readWithDeletedRows(DataObject object) {
        return decode(store.read(object.key())
                        .orElseThrow(() -> new FreshetException(ErrorCode.DAMAGED_DATA, "missing " + object.key())))
                .toList();
    }
}
