package dev.freshet.service.wiring;

import dev.freshet.store.object.ObjectStore;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/** Counts and times store requests, by operation and kind of key. */
record MeteredStore(ObjectStore store, MeterRegistry meters) implements ObjectStore {
    private static final List<String> KEY_KINDS = List.of("catalog", "log", "checkpoints", "data", "quality");

    @Override
    public Optional<byte[]> read(String key) {
        return timeRequest("get", key, () -> store.read(key));
    }

    @Override
    public Optional<byte[]> readRange(String key, long offset, int length) {
        return timeRequest("get", key, () -> store.readRange(key, offset, length));
    }

    @Override
    public boolean create(String key, byte[] content) {
        return timeRequest("put", key, () -> store.create(key, content));
    }

    @Override
    public void write(String key, byte[] content) {
        getTimer("put", key).record(() -> store.write(key, content));
    }

    @Override
    public void upload(String key, Path file) {
        getTimer("put", key).record(() -> store.upload(key, file));
    }

    @Override
    public boolean download(String key, Path file) {
        return timeRequest("get", key, () -> store.download(key, file));
    }

    @Override
    public List<String> list(String prefix) {
        return timeRequest("list", prefix, () -> store.list(prefix));
    }

    @Override
    public List<String> listDirectories(String prefix) {
        return timeRequest("list", prefix, () -> store.listDirectories(prefix));
    }

    @Override
    public boolean isEmpty() {
        return timeRequest("list", "", store::isEmpty);
    }

    @Override
    public void delete(String key) {
        getTimer("delete", key).record(() -> store.delete(key));
    }

    private <T> T timeRequest(String operation, String key, Supplier<T> request) {
        return Objects.requireNonNull(getTimer(operation, key).record(request));
    }

    private Timer getTimer(String operation, String key) {
        String kind = KEY_KINDS.stream()
                .filter(each -> key.startsWith(each + "/") || key.contains("/" + each + "/"))
                .findFirst()
                .orElse("other");
        return meters.timer("freshet.store.requests", "operation", operation, "kind", kind);
    }
}
