package dev.freshet.model.alert;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * A condition that an operator should know of while it lasts.
 *
 * @param kind a stable name in snake case, such as {@code target_missed}
 * @param table the table's name, or empty if it concerns the whole warehouse
 * @param subject distinguishes conditions of one kind on one table, such as two checks; usually empty
 */
public record AlertCondition(
        @JsonProperty("kind") String kind,
        @JsonProperty("table") String table,
        @JsonProperty("subject") String subject,
        @JsonProperty("message") String message) {
    /** Creates a condition with no subject. */
    public static AlertCondition of(String kind, String table, String message) {
        return new AlertCondition(kind, table, "", message);
    }

    /** Equal for two reports of the same condition, whatever their messages. */
    public String getKey() {
        return kind + "/" + table + "/" + subject;
    }
}
