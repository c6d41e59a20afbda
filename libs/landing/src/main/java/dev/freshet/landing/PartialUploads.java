package dev.freshet.landing;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;

/**
 * The temporary files of uploads into a landing directory. The uploader locks each, so a file that can be locked was left
 * by a process that died. Safe for any thread.
 */
final class PartialUploads {
    private static final Pattern NAME = Pattern.compile("\\.upload-\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    /** Covers the time between the creation of a file and its lock. */
    private static final Duration MIN_AGE = Duration.ofSeconds(1);

    /** Closing any channel of a file releases the whole process's locks on it, so these must not be probed. */
    private static final Set<Path> IN_PROGRESS = ConcurrentHashMap.newKeySet();

    private PartialUploads() {}

    /** Writes {@code content} durably, and then renames it to {@code target}. */
    static void write(InputStream content, Path target) throws IOException {
        Path part = target.resolveSibling(".upload-" + UUID.randomUUID());
        IN_PROGRESS.add(part);
        try (FileChannel out = FileChannel.open(part, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
                FileLock unused = out.lock()) {
            content.transferTo(Channels.newOutputStream(out));
            out.force(true);
            Files.move(part, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            FileUtils.deleteQuietly(part.toFile());
            IN_PROGRESS.remove(part);
        }
    }

    /** Deletes {@code file} if it is the temporary file of an upload that no process continues. */
    static void deleteIfAbandoned(Path file) {
        String name = String.valueOf(file.getFileName());
        if (!name.startsWith(".") || !NAME.matcher(name).matches() || IN_PROGRESS.contains(file)) {
            return;
        }
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
                FileLock lock = channel.tryLock()) {
            if (lock != null
                    && Files.getLastModifiedTime(file)
                            .toInstant()
                            .isBefore(Instant.now().minus(MIN_AGE))) {
                Files.delete(file);
            }
        } catch (IOException | OverlappingFileLockException e) {
            System.getLogger(PartialUploads.class.getName()).log(System.Logger.Level.DEBUG, "Cannot delete " + file, e);
        }
    }
}
