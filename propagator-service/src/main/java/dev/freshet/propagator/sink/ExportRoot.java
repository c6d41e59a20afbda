package dev.freshet.propagator.sink;

import dev.freshet.store.object.ObjectStore;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;
import java.util.UUID;

/** The directory or bucket prefix under which file sinks write. Thread-safe. */
interface ExportRoot {
    /** Replaces the file at {@code path} atomically and durably with a copy of {@code content}. */
    void replaceFile(String path, Path content) throws IOException;

    void deleteFile(String path) throws IOException;

    /** A prefix of a bucket, in which every write is atomic. */
    record BucketRoot(ObjectStore store) implements ExportRoot {
        @Override
        public void replaceFile(String path, Path content) {
            store.upload(path, content);
        }

        @Override
        public void deleteFile(String path) {
            store.delete(path);
        }
    }

    /** A directory, in which a file is written under a hidden name and then renamed. */
    record DirectoryRoot(Path directory) implements ExportRoot {
        @Override
        public void replaceFile(String path, Path content) throws IOException {
            Path target = directory.resolve(path);
            Path parent = Files.createDirectories(Objects.requireNonNull(target.getParent()));
            String prefix = "." + target.getFileName() + ".freshet-";
            // A crash leaves its temporary file, and the same path is written again after it.
            try (DirectoryStream<Path> leftovers = Files.newDirectoryStream(parent, prefix + "*")) {
                for (Path leftover : leftovers) {
                    Files.deleteIfExists(leftover);
                }
            }
            Path temporary = Files.copy(content, parent.resolve(prefix + UUID.randomUUID()));
            flush(temporary);
            Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
            flush(parent);
        }

        @Override
        public void deleteFile(String path) throws IOException {
            Files.deleteIfExists(directory.resolve(path));
        }

        private static void flush(Path path) throws IOException {
            try (FileChannel channel = FileChannel.open(path)) {
                channel.force(true);
            }
        }
    }
}
