package dev.freshet.service.wiring;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.store.object.FileErrors;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.commons.io.file.PathUtils;

/** The data directory of one process, which holds a lock on it until it exits. */
public final class DataDirectory {
    private final Path root;

    @SuppressWarnings("unused") // An unreachable lock is released by the garbage collector.
    private final FileLock lock;

    private DataDirectory(Path root, FileLock lock) {
        this.root = root;
        this.lock = lock;
    }

    /**
     * Locks {@code path} for this process and empties the scratch directory. Throws if another process holds the lock.
     */
    public static DataDirectory acquire(Path path) {
        Path root = path.toAbsolutePath().normalize();
        try {
            Files.createDirectories(root);
            FileLock lock = FileChannel.open(root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)
                    .tryLock();
            if (lock == null) {
                throw new FreshetException(
                        ErrorCode.BAD_CONFIGURATION,
                        "Another Freshet process is using " + root + "; stop it, or choose another data directory.");
            }
            DataDirectory directory = new DataDirectory(root, lock);
            PathUtils.cleanDirectory(Files.createDirectories(directory.getScratchDirectory()));
            return directory;
        } catch (IOException e) {
            throw new FreshetException(
                    ErrorCode.BAD_CONFIGURATION,
                    "The data directory " + root + " cannot be written (" + FileErrors.describeError(e)
                            + "); choose another.",
                    e);
        }
    }

    public Path getRoot() {
        return root;
    }

    /** For files that do not outlive the process. */
    public Path getScratchDirectory() {
        return root.resolve("scratch");
    }

    public Path getCacheDirectory() {
        return root.resolve("cache");
    }
}
