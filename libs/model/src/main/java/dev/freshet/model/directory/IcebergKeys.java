package dev.freshet.model.directory;

import java.time.Duration;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The keys of the files that describe table versions to Iceberg readers. They are written on demand and no commit
 * references them. Each key therefore contains the last version that it may be served for, and is garbage once the
 * fence passes that version.
 */
public final class IcebergKeys {
    /** How long a version stays readable after it was last served, regardless of the time-travel window. */
    public static final Duration GRACE_PERIOD = Duration.ofHours(6);

    private static final String METADATA_SUFFIX = ".metadata.json";
    private static final Pattern VERSIONED_KEY = Pattern.compile("/iceberg/(\\d{1,18})-[^/]+$");

    private IcebergKeys() {}

    /** The common prefix of these keys for a table. */
    public static String getKeyPrefix(String tableId) {
        return "tables/" + tableId + "/iceberg/";
    }

    public static String buildKey(String tableId, long lastVersion, String name) {
        return getKeyPrefix(tableId) + lastVersion + "-" + name;
    }

    /** The key of the file that readers start from. It is written last. */
    public static String buildMetadataKey(String tableId, long version, String name) {
        return buildKey(tableId, version, name + METADATA_SUFFIX);
    }

    /** The {@code lastVersion} that was passed to {@link #buildKey}, or 0 for a key of any other form. */
    public static long parseLastVersion(String key) {
        Matcher versioned = VERSIONED_KEY.matcher(key);
        return versioned.find() ? Long.parseLong(versioned.group(1)) : 0;
    }

    /** The versions that have a metadata file among {@code keys}, and so may have been served. */
    public static NavigableSet<Long> findDescribedVersions(List<String> keys) {
        return keys.stream()
                .filter(key -> key.endsWith(METADATA_SUFFIX))
                .map(IcebergKeys::parseLastVersion)
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
