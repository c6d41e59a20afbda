package dev.freshet.propagator.update;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.model.directory.DataObject;
import dev.freshet.store.cache.LocalObjects;
import java.util.List;

/** Compares state objects with their checksums, because an error in state would spread to every later result. Thread-safe. */
public final class StateChecksumVerifier {
    private static final int MAX_CACHE_ENTRIES = 100_000;

    private final LocalObjects localObjects;
    private final Cache<String, Boolean> verifiedKeys =
            Caffeine.newBuilder().maximumSize(MAX_CACHE_ENTRIES).build();

    public StateChecksumVerifier(LocalObjects localObjects) {
        this.localObjects = localObjects;
    }

    /** As {@link #verify}, for the objects that this process has not verified before. */
    void verifyOnce(List<DataObject> objects) {
        verify(objects.stream()
                .filter(object -> verifiedKeys.getIfPresent(object.key()) == null)
                .toList());
    }

    /** Repairs damaged local copies, and throws {@code damaged_data} if an object in the store is missing or damaged. */
    void verify(List<DataObject> objects) {
        localObjects.repair(objects);
        objects.forEach(object -> verifiedKeys.put(object.key(), true));
    }
}
