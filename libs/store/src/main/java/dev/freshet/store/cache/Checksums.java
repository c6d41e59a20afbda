package dev.freshet.store.cache;

import dev.freshet.model.directory.DataObject;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/** The checksum that a directory records for each object. */
public final class Checksums {
    private Checksums() {}

    public static long computeChecksum(Path file) {
        try (CheckedInputStream content = new CheckedInputStream(Files.newInputStream(file), new CRC32C())) {
            content.transferTo(OutputStream.nullOutputStream());
            return content.getChecksum().getValue();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Logs the object's key, which the user's error message must not contain. */
    static FreshetException createMismatchError(DataObject object) {
        System.getLogger(Checksums.class.getName())
                .log(System.Logger.Level.ERROR, "{0} is missing or does not match its checksum", object.key());
        return new FreshetException(
                ErrorCode.DAMAGED_DATA,
                "A stored object is missing or does not match its checksum; the server's log names it.");
    }
}
