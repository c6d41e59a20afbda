package dev.freshet.tables.incremental;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.primitives.Ints;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.directory.DataObject;
import java.nio.file.Path;
import java.util.function.Supplier;

/** The key indexes of one process. Objects are immutable, so an index stays valid until it is evicted. Thread-safe. */
public final class KeyIndexCache {
    /** Every index is a memory mapping, and Linux allows a process about 65,000. */
    private static final int MAX_INDEX_COUNT = 16_384;

    /** An object of at most this many rows is scanned, or rewritten, in less time than its index takes to build. */
    private static final int DEFAULT_SMALL_OBJECT_ROW_COUNT = 2048;

    private record IndexId(String objectKey, String definition) {}

    private final Path directory;
    private final int smallObjectRowCount;
    private final Cache<IndexId, KeyIndex> indexes;

    /** Keeps at most {@code maxBytes} of indexes on the file system of {@code directory}. */
    public KeyIndexCache(Path directory, long maxBytes) {
        this(directory, maxBytes, DEFAULT_SMALL_OBJECT_ROW_COUNT);
    }

    /** As the other constructor, where objects of at most {@code smallObjectRowCount} rows count as small. */
    public KeyIndexCache(Path directory, long maxBytes, int smallObjectRowCount) {
        this.smallObjectRowCount = smallObjectRowCount;
        this.directory = directory;
        int minWeight = Ints.saturatedCast(maxBytes / MAX_INDEX_COUNT);
        this.indexes = Caffeine.newBuilder()
                .maximumWeight(maxBytes)
                .<IndexId, KeyIndex>weigher((id, index) -> Math.max(minWeight, index.getByteCount()))
                .build();
    }

    boolean isSmall(long rowCount) {
        return rowCount <= smallObjectRowCount;
    }

    /** The index of {@code object} under {@code definition}, built from the query that {@code entries} gives if it is not cached. */
    KeyIndex get(
            SqlSession session, DataObject object, String definition, boolean isOrdered, Supplier<String> entries) {
        IndexId id = new IndexId(object.key(), definition);
        KeyIndex index = indexes.getIfPresent(id);
        if (index == null) {
            index = KeyIndex.build(session, entries.get(), isOrdered, directory);
            indexes.put(id, index);
        }
        return index;
    }
}
