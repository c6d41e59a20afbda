package dev.freshet.store.cache;

import dev.freshet.model.directory.DataObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The cache file of one object, which may be absent or damaged. A thread that writes it holds this monitor. */
final class CacheEntry {
    private static final System.Logger LOG = System.getLogger(CacheEntry.class.getName());

    private record Fingerprint(long bytes, FileTime modified) {}

    private final Path file;
    private final long bytes;
    private volatile @Nullable Fingerprint verifiedFingerprint;

    CacheEntry(Path file, long bytes) {
        this.file = file;
        this.bytes = bytes;
    }

    Path file() {
        return file;
    }

    long bytes() {
        return bytes;
    }

    /** Whether the file has matched its checksum and is unmodified since. It does not read the content. */
    boolean isVerified() {
        return readFingerprint()
                .filter(current -> current.equals(verifiedFingerprint))
                .isPresent();
    }

    /** Reads the file, and marks it as verified if its size and checksum match {@code object}. */
    boolean verify(DataObject object) {
        Optional<Fingerprint> matching = readFingerprint()
                .filter(found ->
                        found.bytes() == object.bytes() && Checksums.computeChecksum(file) == object.checksum());
        verifiedFingerprint = matching.orElse(null);
        return matching.isPresent();
    }

    void delete() {
        verifiedFingerprint = null;
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            LOG.log(System.Logger.Level.WARNING, "A cached object cannot be deleted: {0}", e.toString());
        }
    }

    private Optional<Fingerprint> readFingerprint() {
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            return Optional.of(new Fingerprint(attributes.size(), attributes.lastModifiedTime()));
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
