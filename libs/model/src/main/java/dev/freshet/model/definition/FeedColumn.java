package dev.freshet.model.definition;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Optional;

/**
 * A declared column of a raw table.
 *
 * @param type its SQL type, as the engine writes it
 * @param from header names or JSON paths; when empty, the column's own name
 * @param formats time formats to try in order; when empty, {@code iso}
 * @param metadata the property of the record's file or message that the column holds, in place of a field
 */
public record FeedColumn(
        @JsonProperty("name") String name,
        @JsonProperty("type") String type,
        @JsonProperty("from") List<String> from,
        @JsonProperty("formats") List<String> formats,
        @JsonProperty("expr") Optional<String> expr,
        @JsonProperty("required") boolean required,
        @JsonProperty("metadata") Optional<String> metadata) {
    /** A column that is read from a field or computed. */
    public FeedColumn(
            String name,
            String type,
            List<String> from,
            List<String> formats,
            Optional<String> expr,
            boolean required) {
        this(name, type, from, formats, expr, required, Optional.empty());
    }
}
