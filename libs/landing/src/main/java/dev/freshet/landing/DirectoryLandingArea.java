package dev.freshet.landing;

import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.store.object.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A landing area in a local or mounted directory. A symbolic link is followed only to a file that could itself be read. */
public final class DirectoryLandingArea implements LandingArea {

    private final Path root;
    private final LandingPaths paths;
    private final LandingDirectoryWatcher watcher;

    /** Files under the {@code reservedDirectories} directories are never read or written. */
    public DirectoryLandingArea(Path root, List<Path> reservedDirectories) {
        this.root = resolveRealPath(root);
        this.paths = new LandingPaths(reservedDirectories.stream()
                .map(DirectoryLandingArea::resolveRealPath)
                .filter(directory -> directory.startsWith(this.root))
                .map(directory -> this.root.relativize(directory) + "/")
                .toList());
        if (paths.reservedDirectories().contains("/")) {
            throw new FreshetException(
                    ErrorCode.BAD_CONFIGURATION,
                    "The landing directory " + root + " cannot be Freshet's own directory too.");
        }
        this.watcher = new LandingDirectoryWatcher(this.root);
    }

    @Override
    public void visitFiles(FilePattern pattern, String subdirectory, Visitor visitor) {
        String start = subdirectory.startsWith(pattern.getPrefix()) ? subdirectory : pattern.getPrefix();

        try {
            if (watchAncestors(start).equals(start) && isInsideRoot(root.resolve(start))) {
                listRecursively(root.resolve(start), start, pattern, visitor);
            }

        } catch (IOException | InvalidPathException e) {
            throw toUnavailableError(e);
        }
    }

    @Override
    public DirectoryIdentity getIdentity(FilePattern pattern) {
        try {
            String existingPrefix = watchAncestors(pattern.getPrefix());
            Path directory = root.resolve(existingPrefix);
            if (!isInsideRoot(directory)) {
                throw new FreshetException(
                        ErrorCode.SERVICE_UNAVAILABLE,
                        "The directory '" + existingPrefix
                                + "' is hidden, is the warehouse's own, or is a link that leads out of"
                                + " the landing area; no file in it is read.");
            }
            return new DirectoryIdentity(
                    Inode.of(root).getIdentity() + " " + Inode.of(directory).getDevice(),
                    existingPrefix.equals(pattern.getPrefix())
                            ? Optional.of(Inode.of(directory).getIdentity())
                            : Optional.empty());
        } catch (IOException | InvalidPathException e) {
            throw toUnavailableError(e);
        }
    }

    @Override
    public Optional<String> findDirectoryId(String directory) {
        try {
            return Inode.find(root.resolve(directory))
                    .filter(Inode::isDirectory)
                    .map(Inode::getIdentity);
        } catch (IOException | InvalidPathException e) {
            throw toUnavailableError(e);
        }
    }

    @Override
    public Optional<LandedFile> findFile(String path) {
        try {
            Optional<Inode> found = paths.isAllowed(path) ? Inode.find(root.resolve(path)) : Optional.empty();
            if (found.isEmpty()) {
                requireRoot();
            }
            return found.flatMap(inode -> inode.toLandedFile(path));
        } catch (IOException | InvalidPathException e) {
            throw toUnavailableError(e);
        }
    }

    @Override
    public Optional<Path> fetchFile(LandedFile file, Path tempFile) {
        if (hasUndecodableName(file)) {
            throw new FreshetException(ErrorCode.BAD_FILE, "The file's name is not valid UTF-8; rename it.");
        }
        try {
            Path local = root.resolve(file.path());
            if (!isInsideRoot(local)) {
                throw new FreshetException(
                        ErrorCode.BAD_FILE, "The file is a link that leads out of the landing area, and is not read.");
            }
            if (!Files.isReadable(local)) {
                throw new FreshetException(ErrorCode.BAD_FILE, "The server has no permission to read the file.");
            }
            return Optional.of(local);

        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw toUnavailableError(e);
        }
    }

    @Override
    public boolean isUnchanged(LandedFile file) {
        return hasUndecodableName(file) || findFile(file.path()).equals(Optional.of(file));
    }

    @Override
    public LandedFile putFile(String path, InputStream content) {
        paths.requireWritable(path);
        Path target = root.resolve(path);

        try {
            createDirectories(path);
            PartialUploads.write(content, target);
            syncDirectory(target.resolveSibling("."));
            return findFile(path).orElseThrow(() -> new NoSuchFileException(path));
        } catch (IOException e) {
            throw toUnavailableError(e);
        }
    }

    @Override
    public Optional<Path> getDirectory() {
        return Optional.of(root);
    }

    @Override
    public void watch(Listener listener) {
        watcher.start(listener);
    }

    @Override
    public boolean isWatched() {
        return watcher.isComplete();
    }

    @Override
    public boolean awaitNotifications(Path scratch) {
        return watcher.awaitNotifications(scratch.resolve("landing-markers"));
    }

    @Override
    public void close() {
        watcher.close();
    }

    @Override
    public String toString() {
        return root.toString();
    }

    /** Watches the ancestors of a directory and the directory itself, and returns the longest prefix that exists. */
    private String watchAncestors(String directory) throws IOException {
        requireRoot();
        String existingPrefix = "";
        watcher.watchDirectory(existingPrefix);
        for (int slash = directory.indexOf('/'); slash >= 0; slash = directory.indexOf('/', slash + 1)) {
            if (Inode.find(root.resolve(directory.substring(0, slash)))
                    .filter(Inode::isDirectory)
                    .isEmpty()) {
                break;
            }
            existingPrefix = directory.substring(0, slash + 1);
            watcher.watchDirectory(existingPrefix);
        }
        return existingPrefix;
    }

    private void listRecursively(Path directory, String prefix, FilePattern pattern, Visitor visitor)
            throws IOException {
        // The watch is registered first, so that a file created during the listing is not missed.
        watcher.watchDirectory(prefix);
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
            for (Path entry : entries) {
                String path = prefix + entry.getFileName();
                try {
                    visitEntry(entry, path, pattern, visitor);
                } catch (AccessDeniedException | NoSuchFileException | NotDirectoryException e) {
                    // Deleted concurrently, or unreadable like lost+found. A listing alone never retracts rows.
                }
            }
        } catch (DirectoryIteratorException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private void visitEntry(Path entry, String path, FilePattern pattern, Visitor visitor) throws IOException {
        PartialUploads.deleteIfAbandoned(entry);
        boolean matches = pattern.matches(path);
        boolean mayMatchUnder = pattern.mayMatchUnder(path);
        if (!paths.isAllowed(path)) {
            return;
        }
        Optional<Inode> found = (matches || mayMatchUnder) ? Inode.find(entry) : Optional.empty();
        if (found.isPresent() && found.get().isDirectory()) {
            if (mayMatchUnder && Files.isSymbolicLink(entry)) {
                visitor.onLinkedDirectory(path);
            } else if (mayMatchUnder) {
                listRecursively(entry, path + "/", pattern, visitor);
            }
        } else if (matches) {
            found.flatMap(inode -> inode.toLandedFile(path)).ifPresent(visitor::onFile);
        } else {
            visitor.onUnmatchedPath(path);
        }
    }

    /** Creates the parents of {@code path} one by one, so that none is created beyond a link or in place of a missing root. */
    private void createDirectories(String path) throws IOException {
        for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
            Path directory = root.resolve(path.substring(0, slash));
            if (!Files.exists(directory, LinkOption.NOFOLLOW_LINKS)) {
                requireRoot();
                syncDirectory(Files.createDirectories(directory).resolveSibling("."));
            }
            if (!Files.isDirectory(directory) || !isInsideRoot(directory)) {
                throw new FreshetException(
                        ErrorCode.CONFLICT,
                        "'" + path.substring(0, slash) + "' is not a directory of the landing area.");
            }
        }
        if (Files.isDirectory(root.resolve(path))) {
            throw new FreshetException(ErrorCode.CONFLICT, "'" + path + "' is a directory.");
        }
    }

    /** A name that could not be decoded is listed, but cannot be found again by its text. */
    private static boolean hasUndecodableName(LandedFile file) {
        return file.path().indexOf('\uFFFD') >= 0;
    }

    private boolean isInsideRoot(Path file) throws IOException {
        Path real = file.toRealPath();
        return real.equals(root)
                || (real.startsWith(root)
                        && paths.isAllowed(root.relativize(real).toString()));
    }

    /** A missing root must not be mistaken for an empty one. */
    private void requireRoot() throws IOException {
        if (!Inode.of(root).isDirectory()) {
            throw new NoSuchFileException(root.toString());
        }
    }

    private static void syncDirectory(Path directory) throws IOException {
        try (FileChannel channel = FileChannel.open(directory)) {
            channel.force(true);
        }
    }

    /** Resolves the symbolic links in the part of {@code path} that exists. */
    private static Path resolveRealPath(Path path) {
        try {
            return path.toFile().getCanonicalFile().toPath();
        } catch (IOException e) {
            throw toUnavailableError(e);
        }
    }

    private static FreshetException toUnavailableError(Exception cause) {
        return new FreshetException(
                ErrorCode.SERVICE_UNAVAILABLE,
                "The landing directory cannot be used: " + FileErrors.describeError(cause) + ".",
                cause);
    }
}
