package dev.freshet.ingest.file;

import com.google.common.collect.Comparators;
import dev.freshet.landing.LandingPaths;
import dev.freshet.model.definition.FilePattern;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Collects, during one listing, the paths that look as if they were meant for a feed but are not loaded. Not thread-safe. */
final class UnmatchedFiles {
    private static final int MAX_EXAMPLE_COUNT = 5;

    /** Bounds the memory of a listing. Further groups go unreported. */
    private static final int MAX_GROUP_COUNT = 10_000;

    /** Documentation, configuration, checksums and the markers of batch jobs. */
    private static final Pattern AUXILIARY_NAME = Pattern.compile(
            "(?i)(readme|license|notice|changelog)(\\..*)?|.*\\.(md|pdf|html?|ya?ml|properties|sql|sh|py|md5|sha\\d*|crc|sig|asc|done|ok|lock|manifest)"
                    + "|_(success|started_.*|committed_.*|(common_)?metadata)|.*(\\$folder\\$|_copying_)");

    /** Counters, dates and random ids. */
    private static final Pattern VARIABLE_PART = Pattern.compile("[0-9a-f]*\\d[0-9a-f]*");

    /** The files of one directory whose names differ only in {@link #VARIABLE_PART}. */
    private record Group(String directory, String nameShape) {}

    private final FilePattern pattern;
    private final Set<String> feedDirectories = new HashSet<>();
    private final Map<Group, String> firstPaths = new HashMap<>();
    private final NavigableSet<String> linkedDirectories = new TreeSet<>();

    UnmatchedFiles(FilePattern pattern) {
        this.pattern = pattern;
        if (!pattern.getPrefix().isEmpty()) {
            feedDirectories.add(pattern.getPrefix());
        }
    }

    void addMatchedPath(String path) {
        feedDirectories.add(LandingPaths.getParent(path));
    }

    void addUnmatchedPath(String path) {
        String directory = LandingPaths.getParent(path);
        String name = path.substring(directory.length());
        Group group = new Group(directory, VARIABLE_PART.matcher(name).replaceAll("0"));
        if (firstPaths.size() < MAX_GROUP_COUNT || firstPaths.containsKey(group)) {
            firstPaths.merge(group, path, Comparators::min);
        }
    }

    void addLinkedDirectory(String path) {
        linkedDirectories.add(path);
    }

    /** The message of the alert, with one example of each kind of name. {@code isOrphanFile} tests that a path is a file of no table. */
    Optional<String> describe(Predicate<String> isOrphanFile) {
        Set<String> shapes = new HashSet<>();
        List<String> examples = firstPaths.entrySet().stream()
                .filter(entry -> feedDirectories.contains(entry.getKey().directory()))
                .sorted(Map.Entry.comparingByValue())
                .filter(entry -> shapes.add(entry.getKey().nameShape()))
                .map(Map.Entry::getValue)
                .filter(path -> !AUXILIARY_NAME
                                .matcher(path.substring(
                                        LandingPaths.getParent(path).length()))
                                .matches()
                        && isOrphanFile.test(path))
                .limit(MAX_EXAMPLE_COUNT)
                .toList();
        List<String> sentences = new ArrayList<>();
        if (!examples.isEmpty()) {
            sentences.add("Files beside those of '" + pattern + "' match no table and are not loaded, such as "
                    + String.join(", ", examples) + ". Widen `files`, or move them.");
        }
        if (!linkedDirectories.isEmpty()) {
            sentences.add("Symbolic links to directories are not followed, so no file is loaded through "
                    + linkedDirectories.stream().limit(MAX_EXAMPLE_COUNT).collect(Collectors.joining(", "))
                    + ". Mount or move the directory instead.");
        }
        return sentences.isEmpty() ? Optional.empty() : Optional.of(String.join(" ", sentences));
    }
}
