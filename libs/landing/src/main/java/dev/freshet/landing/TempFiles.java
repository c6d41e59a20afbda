package dev.freshet.landing;

import java.nio.file.Path;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Allocates names for temporary copies of landing files, and deletes the copies on close. Thread-safe. */
public final class TempFiles implements AutoCloseable {
    private final Path scratch;
    private final Queue<Path> allocatedPaths = new ConcurrentLinkedQueue<>();

    public TempFiles(Path scratch) {
        this.scratch = scratch;
    }

    public Path allocate() {
        Path tempFile = scratch.resolve("landed-" + UUID.randomUUID());
        allocatedPaths.add(tempFile);
        return tempFile;
    }

    @Override
    public void close() {
        // Most names were never used, and File.delete throws no exception for a missing file.
        allocatedPaths.forEach(tempFile -> tempFile.toFile().delete());
    }
}
