package dev.freshet.quality.engine;

import dev.freshet.engine.SqlResult;
import dev.freshet.engine.SqlSession;
import dev.freshet.engine.result.JsonValues;
import dev.freshet.model.schema.Column;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads rows as values that JSON can hold. */
public final class JsonRowReader {
    public static final int MAX_TEXT_LENGTH = 500;

    private JsonRowReader() {}

    /** Truncates long texts, so that a few rows always fit in an event. */
    public static List<Map<String, Object>> readTruncatedRows(SqlSession session, String query) {
        return session.queryList(query, row -> {
            Map<String, Object> values = new LinkedHashMap<>();
            for (Column column : row.getColumns()) {
                Object value = readValue(row, column.id());
                values.put(
                        column.name(),
                        value instanceof String text && text.codePointCount(0, text.length()) > MAX_TEXT_LENGTH
                                ? text.substring(0, text.offsetByCodePoints(0, MAX_TEXT_LENGTH)) + "..."
                                : value);
            }
            return values;
        });
    }

    public static @Nullable Object readValue(SqlResult row, int column) {
        Object value = row.getObject(column);
        return value == null || value instanceof Number || value instanceof Boolean
                ? value
                : JsonValues.formatValue(value);
    }
}
