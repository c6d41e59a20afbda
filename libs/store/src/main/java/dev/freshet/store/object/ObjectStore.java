package dev.freshet.store.object;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * A flat key space with {@code /} between segments: the warehouse's only source of truth.
 *
 * <p>Every write is atomic, durable when it returns, and visible to all later reads and listings. A write that throws
 * {@link StoreException} has an unknown outcome and may still take effect, so its caller must delete nothing that the
 * write refers to.
 */
public interface ObjectStore {
    Optional<byte[]> read(String key);

    /**
     * Writes the key only if it is absent; exactly one of any concurrent callers succeeds. {@code false} may also mean
     * that the caller's own earlier attempt succeeded, so it must read the key to know.
     */
    boolean create(String key, byte[] content);

    /** Writes the key, replacing any earlier content. */
    void write(String key, byte[] content);

    /** Stores {@code file} under an unused key. The file is not deleted, and must not be modified afterwards. */
    void upload(String key, Path file);

    /** Copies an object to {@code file}, replacing it. Returns whether the key exists. */
    boolean download(String key, Path file);

    /** Reads {@code length} bytes at {@code offset}, which must lie within the object. Returns empty if the key is absent. */
    default Optional<byte[]> readRange(String key, long offset, int length) {
        return read(key).map(content -> Arrays.copyOfRange(content, (int) offset, (int) offset + length));
    }

    /** The keys at any depth under a prefix that ends in {@code /}, in order. */
    List<String> list(String prefix);

    /** The names of the next level under a prefix that ends in {@code /}. Some may hold no key any more. */
    List<String> listDirectories(String prefix);

    /** Whether the store holds no key. */
    default boolean isEmpty() {
        return list("").isEmpty();
    }

    /** Deletes the key if it exists. */
    void delete(String key);
}
