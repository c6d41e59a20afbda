package dev.freshet.testkit;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The checkout that the tests run in. */
public final class Project {
    private Project() {}

    public static Path getRoot() {
        return Stream.iterate(Path.of("").toAbsolutePath(), Objects::nonNull, Path::getParent)
                .filter(directory -> Files.isRegularFile(directory.resolve("freshet")))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("Run this from inside the project's directory."));
    }

    /** The command line that runs {@code ./freshet} with some arguments. */
    public static List<String> createLauncherCommand(List<String> arguments) {
        return Stream.concat(Stream.of(getRoot().resolve("freshet").toString()), arguments.stream())
                .toList();
    }
}
