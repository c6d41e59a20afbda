package dev.freshet.query.execution;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Removes the server's file paths from text that users see. */
public final class PathRedactor {
    private final Pattern paths;

    /** Redacts every path below {@code directories}. */
    public PathRedactor(List<Path> directories) {
        paths = Pattern.compile(directories.stream()
                .map(directory -> Pattern.quote(directory.toAbsolutePath().toString()))
                .collect(Collectors.joining("|", "(?:", ")[^\\s'\",\\]]*")));
    }

    public String redact(String text) {
        return paths.matcher(text).replaceAll("<storage>");
    }
}
