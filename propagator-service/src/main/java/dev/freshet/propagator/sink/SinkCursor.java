package dev.freshet.propagator.sink;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Sink;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.store.format.Json;
import dev.freshet.store.object.ObjectStore;
import java.util.Optional;

/**
 * How far a sink has followed its table. It is stored, so a sink resumes after a crash or on another replica.
 *
 * @param destination the topic's id, or the export root and the pattern; another destination starts from a snapshot
 * @param version the destination reflects at least this version; 0 before the first snapshot
 * @param writtenPeriods the periods for which a file sink may have written a file, and so may delete one
 */
public record SinkCursor(
        @JsonProperty("destination") String destination,
        @JsonProperty("version") long version,
        @JsonProperty("writtenPeriods") TimeRanges writtenPeriods) {
    static SinkCursor read(ObjectStore store, Table table, Sink sink, String destination) {
        return Json.read(store, getKey(table, sink), SinkCursor.class)
                .filter(cursor -> cursor.destination.equals(destination))
                .orElse(new SinkCursor(destination, 0, TimeRanges.NONE));
    }

    void write(ObjectStore store, Table table, Sink sink) {
        store.write(getKey(table, sink), Json.encode(this));
    }

    private static String getKey(Table table, Sink sink) {
        return "tables/" + table.id() + "/sinks/" + sink.name() + ".json";
    }

    /** The version that {@code sink} has published, if it has published any. */
    public static Optional<Long> findVersion(ObjectStore store, Table table, Sink sink) {
        return Json.read(store, getKey(table, sink), SinkCursor.class).map(SinkCursor::version);
    }
}
