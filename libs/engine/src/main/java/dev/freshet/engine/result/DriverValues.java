package dev.freshet.engine.result;

import java.sql.Array;
import java.sql.Blob;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.duckdb.DuckDBStruct;
import org.duckdb.JsonNode;
import org.jspecify.annotations.Nullable;

/** Converts the driver's values to types that do not depend on it. */
final class DriverValues {
    private DriverValues() {}

    /**
     * Returns a Boolean, Number, String, UUID, {@code byte[]}, Instant, LocalDate, LocalTime, OffsetTime or {@link JsonText},
     * or a List or Map of these. A struct is a Map, and an interval a String.
     */
    static @Nullable Object convert(@Nullable Object value) throws SQLException {
        if (value instanceof Array array) {
            List<@Nullable Object> elements = new ArrayList<>();
            for (Object element : (Object[]) array.getArray()) {
                elements.add(convert(element));
            }
            return elements;
        }
        if (value instanceof DuckDBStruct struct) {
            return convert(struct.getMap());
        }
        if (value instanceof Map<?, ?> map) {
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                entries.put(convert(entry.getKey()), convert(entry.getValue()));
            }
            return entries;
        }
        if (value instanceof Timestamp time) {
            return time.toLocalDateTime().toInstant(ZoneOffset.UTC);
        }
        if (value instanceof OffsetDateTime time) {
            return time.toInstant();
        }
        if (value instanceof Blob blob) {
            return blob.length() == 0 ? new byte[0] : blob.getBytes(1, (int) blob.length());
        }
        return value instanceof JsonNode document ? new JsonText(document.toString()) : value;
    }
}
