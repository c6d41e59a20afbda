package dev.freshet.store.cache;

import com.google.common.collect.Range;
import dev.freshet.model.directory.DataObject;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Gives the SQL engine, which holds no credentials, the store's objects as local files. */
public interface LocalObjects {
    /** The directory that contains all the files. */
    Path getDirectory();

    /** Makes the objects available as local files until the lease is closed. */
    Lease fetch(List<DataObject> objects);

    /**
     * As {@link #fetch}, but it never waits for space. It returns empty if the objects are better read a few at a time, with {@link
     * #fetchParts}.
     */
    default Optional<Lease> tryFetch(List<DataObject> objects) {
        return Optional.of(fetch(objects));
    }

    /**
     * Provides files in which at least the Parquet footer and the selected ranges are valid. It needs no space in the cache, so the
     * caller must request few bytes at a time.
     *
     * @param selectRanges returns the half-open byte ranges needed of a file whose footer is valid; it is called by one thread at a time
     */
    default Lease fetchParts(List<DataObject> objects, Function<Path, List<Range<Long>>> selectRanges) {
        return fetch(objects);
    }

    /**
     * Verifies the objects' local files and downloads the damaged ones again; call it after the engine fails to read
     * them. Returns whether any was damaged, or throws {@code damaged_data} if the stored object is.
     */
    boolean repair(List<DataObject> objects);

    /** Uploads a new object and caches a copy. The caller still owns {@code file}. */
    void upload(DataObject object, Path file);

    /** Local files, in the order of their objects. */
    record Lease(List<Path> files, Runnable release) implements AutoCloseable {
        @Override
        public void close() {
            release.run();
        }
    }
}
