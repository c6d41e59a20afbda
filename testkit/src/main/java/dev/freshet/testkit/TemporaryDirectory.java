package dev.freshet.testkit;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.file.PathUtils;

/** A directory that is deleted on close, unless {@code FRESHET_KEEP=true}. */
public record TemporaryDirectory(Path path) implements AutoCloseable {
    /** Its name has a space, so that every test shows that such paths work. */
    public static TemporaryDirectory create(String purpose) {
        return new TemporaryDirectory(Unchecked.call(() -> Files.createTempDirectory("freshet " + purpose + "-")));
    }

    @Override
    public void close() {
        if (Boolean.parseBoolean(System.getenv("FRESHET_KEEP"))) {
            System.out.println("Kept " + path);
        } else {
            Unchecked.call(() -> PathUtils.deleteDirectory(path));
        }
    }
}
