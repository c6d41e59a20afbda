package dev.freshet.simulation;

import dev.freshet.store.object.ObjectStore;
import dev.freshet.store.object.StoreException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/** An in-memory object store that lets other actors run before each request, and injects faults. */
final class MemoryStore implements ObjectStore {
    /** The fault injected into one request. */
    enum RequestFault {
        NONE,
        REJECTED,
        /** The request takes effect, and the caller gets an error. */
        RESPONSE_LOST,
        /** The caller gets an error, and the request takes effect later. */
        DELAYED
    }

    private final NavigableMap<String, byte[]> contents = new TreeMap<>();
    private final Deque<Runnable> delayed = new ArrayDeque<>();
    private Supplier<RequestFault> faults = () -> RequestFault.NONE;

    /** {@code faultSource} is called before each request. It may advance the clock and run other actors. */
    void setFaultSource(Supplier<RequestFault> faultSource) {
        faults = faultSource;
    }

    /** Applies the oldest delayed write. Returns false if there is none. */
    boolean applyDelayedWrite() {
        Runnable write = delayed.poll();
        if (write != null) {
            write.run();
        }
        return write != null;
    }

    @Override
    public Optional<byte[]> read(String key) {
        return executeRequest(() -> Optional.ofNullable(contents.get(key)));
    }

    @Override
    public boolean create(String key, byte[] content) {
        return executeRequest(() -> contents.putIfAbsent(key, content) == null);
    }

    @Override
    public void write(String key, byte[] content) {
        executeRequest(() -> contents.put(key, content));
    }

    @Override
    public void upload(String key, Path file) {
        throw new UnsupportedOperationException("Simulated objects are never files");
    }

    @Override
    public boolean download(String key, Path file) {
        throw new UnsupportedOperationException("Simulated objects are never files");
    }

    @Override
    public List<String> list(String prefix) {
        return executeRequest(() -> List.copyOf(
                contents.subMap(prefix, prefix + Character.MAX_VALUE).keySet()));
    }

    @Override
    public List<String> listDirectories(String prefix) {
        return list(prefix).stream()
                .map(key -> key.substring(prefix.length(), key.indexOf('/', prefix.length())))
                .distinct()
                .toList();
    }

    @Override
    public void delete(String key) {
        executeRequest(() -> contents.remove(key));
    }

    private <T> T executeRequest(Supplier<T> effect) {
        RequestFault fault = faults.get();
        if (fault == RequestFault.NONE) {
            return effect.get();
        }
        Runnable effectWithoutResponse = () -> {
            var unused = effect.get();
        };
        if (fault == RequestFault.RESPONSE_LOST) {
            effectWithoutResponse.run();
        } else if (fault == RequestFault.DELAYED) {
            delayed.add(effectWithoutResponse);
        }
        throw new StoreException("answer", new IOException("timed out"));
    }
}
