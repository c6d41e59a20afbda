package dev.freshet.tables.feed;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.landing.LandedFile;
import dev.freshet.model.catalog.Table;
import dev.freshet.store.format.Json;
import dev.freshet.store.object.ObjectStore;
import java.util.List;

/**
 * Stores the list of files that wait to be loaded, as last reported by each feed's ingest replica. It is outside the
 * log because it changes no row, and only {@code system.files} reads it.
 */
public final class WaitingFileStore {
    /** A report holds at most this many files, from the head of the queue. */
    public static final int MAX_FILE_COUNT = 10_000;

    record Report(@JsonProperty("files") List<LandedFile> files) {}

    private final ObjectStore store;

    public WaitingFileStore(ObjectStore store) {
        this.store = store;
    }

    public List<LandedFile> read(Table table) {
        return Json.read(store, getKey(table), Report.class).map(Report::files).orElse(List.of());
    }

    public void write(Table table, List<LandedFile> files) {
        if (files.isEmpty()) {
            store.delete(getKey(table));
        } else {
            store.write(getKey(table), Json.encode(new Report(files)));
        }
    }

    private static String getKey(Table table) {
        return "tables/" + table.id() + "/waiting.json";
    }
}
