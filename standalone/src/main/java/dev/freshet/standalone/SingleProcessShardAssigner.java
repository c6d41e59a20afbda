package dev.freshet.standalone;

import dev.freshet.bus.ShardAssigner;
import dev.freshet.runtime.Threads;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.util.concurrent.CompletableFuture;

/** Owns every shard. The broker is embedded in this process, so there is no other replica and no group to join. */
@Singleton
final class SingleProcessShardAssigner implements ShardAssigner {
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();

    void start(@Observes @Priority(Interceptor.Priority.LIBRARY_AFTER) StartupEvent event) {
        started.complete(true);
    }

    @Override
    public boolean isSingleProcess() {
        return true;
    }

    @Override
    public ShardAssignment joinGroup(Group group, Runnable onChange) {
        Threads.named("shares")
                .newThread(() -> {
                    started.join();
                    onChange.run();
                })
                .start();
        return key -> true;
    }
}
