package dev.freshet.bus;

import java.time.Instant;
import java.util.Locale;

/**
 * A CloudEvent on {@code freshet.events}.
 *
 * @param id the same each time that the event is repeated
 * @param table its subject and its Kafka key
 * @param data a record or a map, sent as JSON
 */
public record Event(String id, Type type, String table, Instant time, Object data) {
    public enum Type {
        TABLE_UPDATED,
        /** Rows before the safe edge changed. */
        TABLE_REVISED,
        FILE_LOADED,
        FILE_FAILED,
        CHECK_FAILED,
        ALERT_RAISED,
        ALERT_CLEARED;

        public String getCloudEventType() {
            return "dev.freshet." + name().toLowerCase(Locale.ROOT).replace('_', '.');
        }
    }
}
