package dev.freshet.query.encoding;

import dev.freshet.engine.EngineException;
import dev.freshet.engine.Sql;
import dev.freshet.engine.parquet.ParquetTypeMapping;
import dev.freshet.engine.result.BoundQuery;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** A Parquet file. The engine writes only files, so it is whole on disk before its first byte is sent. */
public record ParquetEncoder(String scratch, long maxBytes) implements ResultEncoder {
    /** {@link #withScratchDirectory} must be called before it writes. */
    public ParquetEncoder(long maxBytes) {
        this("", maxBytes);
    }

    @Override
    public ResultEncoder withScratchDirectory(Path directory) {
        return new ParquetEncoder(directory.toString(), maxBytes);
    }

    @Override
    public void write(BoundQuery query, OutputStream out) {
        String columns = Sql.join(
                query.describeAsSubquery(),
                column -> ParquetTypeMapping.toStorageType(column.type()).equals(column.type())
                        ? Sql.quoteIdentifier(column.name())
                        : "CAST(" + Sql.quoteIdentifier(column.name()) + " AS "
                                + ParquetTypeMapping.toStorageType(column.type()) + ") AS "
                                + Sql.quoteIdentifier(column.name()));
        Path file = Path.of(scratch, UUID.randomUUID() + ".parquet");
        try (Closeable unused = () -> Files.deleteIfExists(file)) {
            Files.createDirectories(Path.of(scratch));
            query.runWrapped(
                    "COPY (SELECT " + columns + " FROM (",
                    ")) TO " + Sql.quoteString(file.toAbsolutePath().toString())
                            + " (FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, USE_TMP_FILE false)",
                    copy -> writeFile(copy, file));
            Files.copy(file, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void writeFile(BoundQuery copy, Path file) {
        CompletableFuture<Void> ended = new CompletableFuture<>();
        AtomicBoolean tooLarge = new AtomicBoolean();
        monitorSize(file, ended, () -> {
            tooLarge.set(true);
            copy.session().cancel();
        });
        try {
            copy.session().execute(copy.sql(), copy.parameters());
        } catch (EngineException e) {
            throw tooLarge.get() ? createSizeError() : e;
        } finally {
            ended.complete(null);
        }
        if (file.toFile().length() > maxBytes) {
            throw createSizeError();
        }
    }

    private void monitorSize(Path file, CompletableFuture<Void> ended, Runnable onTooLarge) {
        CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS, Runnable::run)
                .execute(() -> {
                    if (!ended.isDone()) {
                        if (file.toFile().length() > maxBytes) {
                            onTooLarge.run();
                        }
                        monitorSize(file, ended, onTooLarge);
                    }
                });
    }

    private FreshetException createSizeError() {
        return new FreshetException(
                ErrorCode.LIMIT_EXCEEDED,
                "The Parquet result exceeds freshet.query.largest-parquet (" + maxBytes
                        + " bytes). Request fewer rows, or Arrow.");
    }
}
