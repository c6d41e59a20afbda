package dev.freshet.store.format;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.store.object.ObjectStore;

/** Validates a store's format marker before the store is used. */
public final class StoreFormat {
    public static final int VERSION = 2;

    private static final String KEY = "format.json";

    record Marker(@JsonProperty("version") int version) {}

    private StoreFormat() {}

    /**
     * Marks an empty store, and upgrades the marker of an older one; every format-1 document is valid in format 2. Rejects a
     * location that holds other data, a store of a newer format, and one that ignores create-if-absent.
     */
    public static void open(ObjectStore store) {
        byte[] marker = Json.encode(new Marker(VERSION));
        if (store.read(KEY).isEmpty()) {
            // Another service may have created the marker, and then other keys, since it was read.
            if (!store.isEmpty() && store.read(KEY).isEmpty()) {
                throw new FreshetException(
                        ErrorCode.UNSUPPORTED_STORE,
                        "The store's location is not empty and has no " + KEY
                                + ", so its content is not Freshet's. Set --store or freshet.store to an empty directory or prefix.");
            }
            store.create(KEY, marker);
        }
        int found = Json.read(store, KEY, Marker.class).map(Marker::version).orElse(VERSION);
        if (found > VERSION) {
            throw new FreshetException(
                    ErrorCode.UNSUPPORTED_STORE,
                    "The store has format version " + found + " and this release reads up to " + VERSION
                            + "; upgrade Freshet.");
        }
        if (store.create(KEY, marker)) {
            throw new FreshetException(
                    ErrorCode.UNSUPPORTED_STORE,
                    "The object store ignores 'If-None-Match: *', so two commits could overwrite each other;"
                            + " use a release that honours it.");
        }
        if (found < VERSION) {
            store.write(KEY, marker);
        }
    }
}
