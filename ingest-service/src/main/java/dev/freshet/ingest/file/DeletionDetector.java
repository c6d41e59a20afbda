package dev.freshet.ingest.file;

import com.google.common.collect.Sets;
import dev.freshet.ingest.file.load.FileRules;
import dev.freshet.landing.DirectoryIdentity;
import dev.freshet.landing.LandingArea;
import dev.freshet.landing.LandingPaths;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.FileRecords;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Tells deleted files from the files of an unmounted volume. A directory looks unmounted if it holds none of its recorded
 * files, and is not the directory in which this process saw them. One listing at a time may use it.
 */
final class DeletionDetector {
    /** {@code missingDirectoryFault} names a subdirectory that looks unmounted, whose files are not in {@code deletedPaths}. */
    record Deletions(Set<String> deletedPaths, Optional<String> missingDirectoryFault) {}

    private final Table table;
    private final Feed feed;
    private final FilePattern pattern;
    private final LandingArea landing;

    /** The directory in which this process last listed the feed's files. */
    private volatile Optional<DirectoryIdentity> trustedIdentity = Optional.empty();

    private volatile Map<String, String> trustedSubdirectoryIds = Map.of();

    DeletionDetector(Table table, FilePattern pattern, LandingArea landing) {
        this.table = table;
        this.feed = table.findFeed().orElseThrow();
        this.pattern = pattern;
        this.landing = landing;
    }

    /** Whether deleting a file removes its rows. */
    boolean followsDeletions() {
        return feed.onDelete() == Feed.OnDelete.RETRACT || !feed.load();
    }

    /** Thread-safe. */
    boolean isDirectoryTrusted() {
        return trustedIdentity.equals(Optional.of(landing.getIdentity(pattern)));
    }

    /** For a feed that ignores deletions: throws if its files have all disappeared together with their volume. */
    void checkVolume(boolean haveFilesDisappeared) {
        DirectoryIdentity identity = landing.getIdentity(pattern);
        if (haveFilesDisappeared
                && trustedIdentity
                        .filter(trusted -> !trusted.volume().equals(identity.volume()))
                        .isPresent()) {
            throw createUnmountedError("");
        }
        trustDirectory(identity);
    }

    /** Compares {@code records} and {@code loadingPaths} with a full listing. Throws if the feed's own directory looks unmounted. */
    Deletions findDeletions(FileRecords records, Set<String> loadingPaths, Set<String> listedPaths) {
        DirectoryIdentity identity = landing.getIdentity(pattern);
        Set<String> missingPaths = new TreeSet<>();
        Set<String> intactDirectories = new HashSet<>();
        records.stream()
                .filter(file -> FileRules.followsDeletion(feed, file) && pattern.matches(file.path()))
                .map(FileRecord::path)
                .forEach(path -> {
                    if (isMissing(path, listedPaths)) {
                        missingPaths.add(path);
                    } else {
                        intactDirectories.add(LandingPaths.getParent(path));
                    }
                });
        if (!missingPaths.isEmpty() && intactDirectories.isEmpty() && !trustedIdentity.equals(Optional.of(identity))) {
            throw createUnmountedError(getAdvice("/"));
        }
        trustDirectory(identity);
        Set<String> vanished = FileRules.protectsMissingDirectories(feed)
                        && landing.getDirectory().isPresent()
                ? findVanishedDirectories(missingPaths, intactDirectories, listedPaths)
                : Set.of();
        missingPaths.removeIf(path -> vanished.contains(LandingPaths.getParent(path)));
        // The batch in progress may commit a file that was deleted after it was read.
        loadingPaths.stream().filter(path -> isMissing(path, listedPaths)).forEach(missingPaths::add);
        return new Deletions(missingPaths, vanished.stream().findFirst().map(this::describeVanishedDirectory));
    }

    private Set<String> findVanishedDirectories(
            Set<String> missingPaths, Set<String> intactDirectories, Set<String> listedPaths) {
        Map<String, String> ids = new HashMap<>();
        Set<String> vanished = new TreeSet<>();
        Set<String> listedDirectories =
                listedPaths.stream().map(LandingPaths::getParent).collect(Collectors.toSet());
        Set<String> emptiedDirectories =
                missingPaths.stream().map(LandingPaths::getParent).collect(Collectors.toSet());
        for (String directory : Sets.union(listedDirectories, emptiedDirectories)) {
            landing.findDirectoryId(directory).ifPresent(id -> ids.put(directory, id));
        }
        // A directory with other files was overwritten, as a batch job does with a partition.
        for (String directory : Sets.difference(emptiedDirectories, listedDirectories)) {
            String trustedId = trustedSubdirectoryIds.get(directory);
            boolean isTrusted = trustedId != null && trustedId.equals(ids.get(directory));
            if (!isTrusted && !intactDirectories.contains(directory) && !directory.equals(pattern.getPrefix())) {
                vanished.add(directory);
            }
        }
        vanished.forEach(directory -> ids.compute(directory, (key, id) -> trustedSubdirectoryIds.get(key)));
        trustedSubdirectoryIds = ids;
        return vanished;
    }

    /** Names the highest ancestor that is missing too, so that one retraction covers all that was removed. */
    private String describeVanishedDirectory(String directory) {
        String highest = directory;
        while (highest.length() > pattern.getPrefix().length()
                && landing.findDirectoryId(LandingPaths.getParent(highest)).isEmpty()) {
            highest = LandingPaths.getParent(highest);
        }
        return "All files under '" + highest
                + "' have disappeared together with their directory, which looks unmounted. The table keeps their rows."
                + getAdvice(highest);
    }

    /** A finder may omit old files, so a path that it does not print is missing only if the landing area lacks it. */
    private boolean isMissing(String path, Set<String> listedPaths) {
        return !listedPaths.contains(path)
                && (feed.finder().isEmpty() || landing.findFile(path).isEmpty());
    }

    private void trustDirectory(DirectoryIdentity identity) {
        if (identity.directory().isPresent()) {
            trustedIdentity = Optional.of(identity);
        }
    }

    private String getAdvice(String directory) {
        return " If the files were deleted on purpose, run: freshet retract " + table.name() + " " + directory;
    }

    private FreshetException createUnmountedError(String advice) {
        return new FreshetException(
                ErrorCode.SERVICE_UNAVAILABLE,
                "None of the files that matched '" + pattern + "' is in the landing area, which looks unmounted. The"
                        + " table keeps its rows, and loads nothing until they are back." + advice);
    }
}
