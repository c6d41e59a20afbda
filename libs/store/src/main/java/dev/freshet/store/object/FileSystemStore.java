package dev.freshet.store.object;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * An object store in a local directory. A file is synced before it is linked to its key, and {@code link} fails if the
 * key exists.
 */
public final class FileSystemStore implements ObjectStore {
    private static final String STAGING = ".staging";

    private final Path root;

    public FileSystemStore(Path root) {
        this.root = root.toAbsolutePath().normalize();
        try {
            createDirectory(this.root.resolve(STAGING));
        } catch (IOException e) {
            throw new StoreException("open " + root, e);
        }
    }

    public Path getRoot() {
        return root;
    }

    /** The file of {@code key}, which may be read directly. */
    public Path resolveKey(String key) {
        Path path = root.resolve(key).normalize();
        if (!path.startsWith(root)) {
            throw new IllegalArgumentException("The key leaves the store: " + key);
        }
        return path;
    }

    @Override
    public Optional<byte[]> read(String key) {
        Path file = resolveKey(key);
        try {
            // Most reads probe for an absent log entry, and an exception costs more than the existence check.
            return file.toFile().exists() ? Optional.of(Files.readAllBytes(file)) : verifyRootExists();
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw new StoreException("read " + key, e);
        }
    }

    @Override
    public boolean create(String key, byte[] content) {
        try {
            publish(key, staged -> Files.write(staged, content), Files::createLink);
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        } catch (IOException e) {
            throw new StoreException("create " + key, e);
        }
    }

    @Override
    public void write(String key, byte[] content) {
        try {
            publish(
                    key,
                    staged -> Files.write(staged, content),
                    (target, staged) -> Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE));
        } catch (IOException e) {
            throw new StoreException("write " + key, e);
        }
    }

    @Override
    public void upload(String key, Path file) {
        try {
            boolean sameDevice = Files.getAttribute(file, "unix:dev").equals(Files.getAttribute(root, "unix:dev"));
            publish(
                    key,
                    sameDevice ? staged -> Files.createLink(staged, file) : staged -> Files.copy(file, staged),
                    Files::createLink);
        } catch (IOException e) {
            throw new StoreException("store " + key, e);
        }
    }

    @Override
    public boolean download(String key, Path file) {
        try {
            if (!Files.exists(resolveKey(key))) {
                return false;
            }
            Files.copy(resolveKey(key), file, StandardCopyOption.REPLACE_EXISTING);
            return true;
        } catch (IOException e) {
            throw new StoreException("read " + key, e);
        }
    }

    @Override
    public List<String> list(String prefix) {
        List<String> keys = new ArrayList<>();
        try {
            Files.walkFileTree(resolveKey(prefix), new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                    if (!file.startsWith(root.resolve(STAGING))) {
                        keys.add(root.relativize(file).toString());
                    }
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
                    if (failure instanceof NoSuchFileException) {
                        return FileVisitResult.CONTINUE;
                    }
                    throw failure;
                }
            });
        } catch (IOException e) {
            throw new StoreException("list " + prefix, e);
        }
        Collections.sort(keys);
        return keys;
    }

    @Override
    public List<String> listDirectories(String prefix) {
        try (Stream<Path> children = Files.list(resolveKey(prefix))) {
            return children.filter(Files::isDirectory)
                    .map(child -> child.getFileName().toString())
                    .sorted()
                    .toList();
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (IOException e) {
            throw new StoreException("list " + prefix, e);
        }
    }

    /** A new volume has {@code lost+found}. Any other entry counts, so a large directory is not walked. */
    @Override
    public boolean isEmpty() {
        try (Stream<Path> entries = Files.list(root)) {
            return entries.allMatch(entry -> entry.endsWith(STAGING) || entry.endsWith("lost+found"));
        } catch (IOException e) {
            throw new StoreException("list " + root, e);
        }
    }

    @Override
    public void delete(String key) {
        try {
            Files.deleteIfExists(resolveKey(key));
        } catch (IOException e) {
            throw new StoreException("delete " + key, e);
        }
    }

    /** A directory that is unmounted or unreadable must not read as an empty store. */
    private Optional<byte[]> verifyRootExists() throws IOException {
        if (!root.resolve(STAGING).toFile().exists()) {
            throw new IOException("its directory is gone or cannot be read");
        }
        return Optional.empty();
    }

    private interface ContentWriter {
        void writeContent(Path staged) throws IOException;
    }

    private interface Publisher {
        void publishFile(Path target, Path staged) throws IOException;
    }

    private void publish(String key, ContentWriter writer, Publisher publisher) throws IOException {
        Path target = resolveKey(key);
        Path directory = Objects.requireNonNull(target.getParent());
        Path staged = root.resolve(STAGING).resolve(UUID.randomUUID().toString());
        try {
            writer.writeContent(staged);
            syncToDisk(staged);
            createDirectory(directory);
            publisher.publishFile(target, staged);
            syncToDisk(directory);
        } finally {
            Files.deleteIfExists(staged);
        }
    }

    private static void createDirectory(Path directory) throws IOException {
        Path parent = directory.getParent();
        if (parent != null && !Files.isDirectory(directory)) {
            createDirectory(parent);
            Files.createDirectories(directory);
            syncToDisk(parent);
        }
    }

    private static void syncToDisk(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
            channel.force(true);
        }
    }
}
