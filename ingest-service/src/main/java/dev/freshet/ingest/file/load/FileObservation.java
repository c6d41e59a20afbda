package dev.freshet.ingest.file.load;

import dev.freshet.landing.LandedFile;
import java.util.Optional;

/**
 * A path that is due for loading or retraction.
 *
 * @param file the version that was last seen at {@code path}; empty if the file was deleted
 */
public record FileObservation(String path, Optional<LandedFile> file) {
    public static FileObservation of(LandedFile file) {
        return new FileObservation(file.path(), Optional.of(file));
    }
}
