package dev.freshet.ingest.file.load;

import dev.freshet.landing.LandedFile;
import dev.freshet.landing.LandingArea;
import dev.freshet.landing.LandingPaths;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.directory.FileRecord;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/** The naming conventions of log rotation. A name only suggests a relation; the content decides. */
public final class RotatedLogs {
    private static final Pattern COMPRESSION_EXTENSION = Pattern.compile("\\.(gz|zst|bz2|xz|zip)$");

    /** A counter or a date, then the extension of a compression format: {@code .1}, {@code -20250105.gz}. */
    private static final Pattern ROTATION_SUFFIX =
            Pattern.compile("([.-]\\d[\\d_.-]*)?(" + COMPRESSION_EXTENSION.pattern() + ")?$");

    private static final int MAX_CANDIDATE_COUNT = 4;

    private RotatedLogs() {}

    public static boolean hasCompressionExtension(String path) {
        return COMPRESSION_EXTENSION.matcher(path).find();
    }

    /** The path of the log that {@code path} was rotated from, or {@code path} itself if it has no rotation suffix. */
    public static String getBasePath(String path) {
        return ROTATION_SUFFIX.matcher(path).replaceFirst("");
    }

    /**
     * The newest files that {@code pattern} does not match and that the content of {@code record} may have been rotated to.
     * They are in its directory, and their names begin like its name up to the first dot.
     */
    static List<LandedFile> findCandidates(LandingArea landing, FilePattern pattern, FileRecord record) {
        String path = record.path();
        int dot = path.indexOf('.', path.lastIndexOf('/') + 1);
        String stem = dot < 0 ? path : path.substring(0, dot);
        // A character that has a meaning in patterns is matched by a wildcard.
        FilePattern similarNames = FilePattern.parse(stem.replaceAll("[*{}\\\\\\p{Cntrl}]", "?") + "*");
        return landing.listFiles(similarNames, LandingPaths.getParent(path)).stream()
                .filter(file ->
                        !pattern.matches(file.path()) && !file.changedAt().isBefore(record.landedAt()))
                .sorted(Comparator.comparing(LandedFile::changedAt).reversed().thenComparing(LandedFile::path))
                .limit(MAX_CANDIDATE_COUNT)
                .toList();
    }
}
