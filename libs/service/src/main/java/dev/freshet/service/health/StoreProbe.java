package dev.freshet.service.health;

import dev.freshet.runtime.Threads;
import dev.freshet.store.object.ObjectStore;
import dev.freshet.store.object.StoreException;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Checks that the store is reachable. At most one request is in flight, however often this is called. */
@Singleton
final class StoreProbe {
    private static final System.Logger LOG = System.getLogger(StoreProbe.class.getName());
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    private final ObjectStore store;
    private final Executor executor = Executors.newSingleThreadExecutor(Threads.named("store-probe"));
    private CompletableFuture<Boolean> result = CompletableFuture.completedFuture(true);

    StoreProbe(ObjectStore store) {
        this.store = store;
    }

    boolean isReachable() {
        return startProbe()
                .copy()
                .completeOnTimeout(false, TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private synchronized CompletableFuture<Boolean> startProbe() {
        if (result.isDone()) {
            result = result.thenApplyAsync(this::readMarker, executor);
        }
        return result;
    }

    private boolean readMarker(boolean wasReachable) {
        try {
            store.read("format.json");
            if (!wasReachable) {
                LOG.log(System.Logger.Level.INFO, "The store is reachable again.");
            }
            return true;
        } catch (StoreException e) {
            if (wasReachable) {
                LOG.log(System.Logger.Level.WARNING, e.getMessage());
            }
            return false;
        }
    }
}
