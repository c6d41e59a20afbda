package dev.freshet.formats;

import dev.freshet.formats.staging.RejectWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.FileUtils;

/** The scratch directory of one batch, which holds its staged records and rejects. Thread-safe. */
final class BatchDirectory implements AutoCloseable {
    private final Path directory;
    private final AtomicInteger pathCount = new AtomicInteger();
    private final List<Path> rejectFiles = new CopyOnWriteArrayList<>();

    BatchDirectory(Path scratch) {
        try {
            directory =
                    Files.createDirectories(scratch.resolve(UUID.randomUUID().toString()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Path allocatePath() {
        return directory.resolve(pathCount.getAndIncrement() + ".parquet");
    }

    RejectWriter openRejectWriter() {
        Path path = allocatePath();
        rejectFiles.add(path);
        return new RejectWriter(path);
    }

    /** Every writer must be closed. */
    String buildRejectsQuery() {
        return RejectWriter.buildQuery(rejectFiles);
    }

    @Override
    public void close() {
        FileUtils.deleteQuietly(directory.toFile());
    }
}
