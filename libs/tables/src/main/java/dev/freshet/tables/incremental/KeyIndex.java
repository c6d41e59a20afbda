package dev.freshet.tables.incremental;

import dev.freshet.engine.SqlSession;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;

/**
 * The rows of one object, sorted by key hash and ordinal. It is a memory-mapped file without a name, so it takes no heap
 * and leaves nothing behind. Immutable and thread-safe.
 */
final class KeyIndex {
    private static final int UNORDERED_ENTRY_BYTES = Long.BYTES + Integer.BYTES;

    private final ByteBuffer entries;
    private final int entryBytes;

    private KeyIndex(ByteBuffer entries, int entryBytes) {
        this.entries = entries;
        this.entryBytes = entryBytes;
    }

    /** Builds the index from {@code query}, whose columns are the hash, the row position and, if {@code isOrdered}, the ordinal. */
    static KeyIndex build(SqlSession session, String query, boolean isOrdered, Path directory) {
        try (FileChannel file = FileChannel.open(
                directory.resolve(UUID.randomUUID() + ".index"),
                StandardOpenOption.CREATE_NEW,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
            DataOutputStream output =
                    new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), 1 << 16));
            session.forEach(query + (isOrdered ? " ORDER BY 1, 3" : " ORDER BY 1"), row -> {
                try {
                    output.writeLong(row.getLong(1));
                    output.writeInt((int) row.getLong(2));
                    if (isOrdered) {
                        output.writeLong(row.getLong(3));
                    }
                } catch (IOException e) {
                    throw createWriteException(directory, e);
                }
            });
            output.flush();
            return new KeyIndex(
                    file.map(FileChannel.MapMode.READ_ONLY, 0, file.size()),
                    UNORDERED_ENTRY_BYTES + (isOrdered ? Long.BYTES : 0));
        } catch (IOException e) {
            throw createWriteException(directory, e);
        }
    }

    int getByteCount() {
        return entries.capacity();
    }

    /** The first entry that is not before ({@code hash}, {@code ordinal}). */
    int findFirst(long hash, long ordinal) {
        int low = 0;
        int high = entries.capacity() / entryBytes;
        while (low < high) {
            int middle = (low + high) >>> 1;
            long found = entries.getLong(middle * entryBytes);
            if (found < hash || (found == hash && getOrdinal(middle) < ordinal)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Whether {@code entry} exists and has {@code hash}. */
    boolean hasHash(int entry, long hash) {
        return entry >= 0 && entry < entries.capacity() / entryBytes && entries.getLong(entry * entryBytes) == hash;
    }

    int getPosition(int entry) {
        return entries.getInt(entry * entryBytes + Long.BYTES);
    }

    /** 0 in an index that is not ordered. */
    long getOrdinal(int entry) {
        return entryBytes == UNORDERED_ENTRY_BYTES ? 0 : entries.getLong(entry * entryBytes + UNORDERED_ENTRY_BYTES);
    }

    private static FreshetException createWriteException(Path directory, IOException cause) {
        return new FreshetException(
                ErrorCode.CACHE_FULL, "Cannot write a key index in '" + directory + "': " + cause.getMessage(), cause);
    }
}
