package dev.freshet.runtime;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A map that keeps its {@code maxSize} most recently inserted keys, in insertion order. Unlike a cache, it evicts
 * deterministically, so it can detect repeated messages. Not thread-safe.
 */
public final class FifoMap<K, V> extends LinkedHashMap<K, V> {
    private static final long serialVersionUID = 1L;

    private final int maxSize;

    public FifoMap(int maxSize) {
        this.maxSize = maxSize;
    }

    @Override
    protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
        return size() > maxSize;
    }
}
