package dev.freshet.query.execution;

import dev.freshet.model.schema.Column;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Pattern;

/** Detects SQL whose result may depend on the session's time zone. Pruning and grants are defined in UTC. */
final class TimeZoneDependence {
    static final String ZONED_TYPE = "TIMESTAMP WITH TIME ZONE";

    /** Matches every type, function and keyword that produces a zoned or local time, and some that do not. */
    private static final Pattern ZONED_EXPRESSION =
            Pattern.compile("(?i)tz|zone|\\b(now|today)\\b|current_|_timestamp|localtime|strptime");

    private TimeZoneDependence() {}

    static boolean isUtc(ZoneId zone) {
        return zone.normalized().equals(ZoneOffset.UTC);
    }

    /** {@code columns} are those that {@code sql} may read. */
    static boolean mayDependOn(ZoneId zone, String sql, List<Column> columns) {
        return !isUtc(zone)
                && (ZONED_EXPRESSION.matcher(sql).find()
                        || columns.stream().anyMatch(column -> column.type().contains(ZONED_TYPE)));
    }
}
