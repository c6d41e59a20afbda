package dev.freshet.model.feed;

import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.schema.Column;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;

/**
 * The entries by which a table with {@code load: false} lists its landing files among its objects, so that freshness
 * and pruning by time work as for any table. Nothing is stored under their keys, and they have no statistics for the
 * visible columns.
 */
public final class LandedObjects {
    private static final String SUFFIX = ".landed";

    private LandedObjects() {}

    /** Creates the entry for {@code file}, which must have rows. */
    public static DataObject of(Directory base, FileRecord file) {
        Optional<String> id = Optional.of(Long.toString(file.id()));
        return new DataObject(
                DataObject.getKeyPrefix(base.tableId()) + base.version() + "-"
                        + URLEncoder.encode(file.path(), StandardCharsets.UTF_8) + SUFFIX,
                file.range().orElseThrow(),
                file.rows(),
                0,
                0,
                "landed",
                Map.of(Column.FILE_ID.id(), new DataObject.ColumnStatistics(id, id, 0)));
    }

    public static boolean isLanded(DataObject object) {
        return object.key().endsWith(SUFFIX);
    }

    /** The path of the entry's file in the landing area. */
    public static String getPath(DataObject object) {
        String key = object.key();
        String encoded = key.substring(key.indexOf('-', key.lastIndexOf('/')) + 1, key.length() - SUFFIX.length());
        return URLDecoder.decode(encoded, StandardCharsets.UTF_8);
    }
}
