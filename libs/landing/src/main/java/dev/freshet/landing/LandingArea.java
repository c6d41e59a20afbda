package dev.freshet.landing;

import dev.freshet.model.definition.FilePattern;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The landing area: a directory, or a prefix of a bucket. Thread-safe.
 *
 * <p>If the area is unreachable, a method throws {@code service_unavailable}; it never reports that files are absent.
 * An error that concerns one file is {@code bad_file} or {@code file_unavailable}. Paths that {@link LandingPaths}
 * excludes are never found.
 */
public interface LandingArea extends AutoCloseable {
    /** Receives change notifications, on a thread that it must not block. Notifications may be repeated or lost. */
    interface Listener {
        /** The file at {@code path} may have been created, modified or deleted. */
        void onFileChanged(String path);

        /** Any file under {@code directory} may have changed. It is empty for the root, or ends in {@code /}. */
        void onDirectoryChanged(String directory);
    }

    /** Receives the entries of a listing, in no particular order. */
    interface Visitor {
        void onFile(LandedFile file);

        /** {@code path} does not match. It is not hidden, and in a directory landing area it may be a directory. */
        default void onUnmatchedPath(String path) {}

        /** {@code path} is a symbolic link to a directory that could hold matches, and is not followed. */
        default void onLinkedDirectory(String path) {}
    }

    /** Visits the files that match {@code pattern} under {@code subdirectory}, which is empty for the root or ends in {@code /}. */
    void visitFiles(FilePattern pattern, String subdirectory, Visitor visitor);

    default List<LandedFile> listFiles(FilePattern pattern, String subdirectory) {
        List<LandedFile> files = new ArrayList<>();
        visitFiles(pattern, subdirectory, files::add);
        return files;
    }

    /** Identifies {@code directory}, which is empty for the root or ends in {@code /}; empty if it does not exist. In a bucket all exist. */
    Optional<String> findDirectoryId(String directory);

    /** Identifies the volume and directory that currently hold the matches of {@code pattern}. */
    DirectoryIdentity getIdentity(FilePattern pattern);

    Optional<LandedFile> findFile(String path);

    /**
     * Returns a local file with the content, which the caller must not modify, or empty if the file was deleted. It may
     * be the landing file itself, so a caller that needs exactly this version calls {@code isUnchanged} after reading
     * it.
     *
     * @param tempFile an unused name for a copy
     */
    Optional<Path> fetchFile(LandedFile file, Path tempFile);

    /** Whether the fetched local file has held this version of {@code file} since it was fetched. */
    boolean isUnchanged(LandedFile file);

    /**
     * Writes a file atomically and durably, replacing any at {@code path}. If {@code content} fails, nothing is
     * written.
     */
    LandedFile putFile(String path, InputStream content);

    /** The landing root, if it is a directory. Files in a directory are visible while they are still being written. */
    Optional<Path> getDirectory();

    /**
     * Starts sending notifications to {@code listener}, if the area supports them. A directory is watched once it has
     * been listed.
     */
    void watch(Listener listener);

    /** Whether every change produces a notification, so that listing is only a safeguard. */
    boolean isWatched();

    /**
     * Waits until the listener has received the notifications of all changes so far. Returns false if that cannot be
     * guaranteed, which is so for all but local file systems.
     *
     * @param scratch a writable local directory
     */
    boolean awaitNotifications(Path scratch);

    @Override
    void close();
}
