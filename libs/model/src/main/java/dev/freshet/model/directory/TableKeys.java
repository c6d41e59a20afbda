package dev.freshet.model.directory;

import java.util.regex.Pattern;

/** Recognises the keys that Freshet writes under {@code tables/ID/}. Garbage collection deletes no other key. */
public final class TableKeys {
    private static final Pattern METADATA_KEY = Pattern.compile(
            "(log|checkpoints)/\\d{19}\\.json|waiting\\.json|quality/.+|sinks/[\\w-]+\\.json|iceberg/\\d{1,18}-[^/]+");

    private TableKeys() {}

    public static boolean isOwn(String tableId, String key) {
        String prefix = "tables/" + tableId + "/";
        return DataObject.isOwnKey(tableId, key)
                || (key.startsWith(prefix)
                        && METADATA_KEY.matcher(key.substring(prefix.length())).matches());
    }
}
