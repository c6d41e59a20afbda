package dev.freshet.model.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Optional;

/**
 * One {@code CREATE MACRO} statement. Names are in lower case.
 *
 * @param file the name of the file that defines it
 * @param line the line of that file, from 1, that is the first line of {@code body}
 * @param body an expression, or a query if {@code returnsTable}
 */
public record MacroDefinition(
        @JsonProperty("name") String name,
        @JsonProperty("file") String file,
        @JsonProperty("line") int line,
        @JsonProperty("parameters") List<MacroParameter> parameters,
        @JsonProperty("returnsTable") boolean returnsTable,
        @JsonProperty("body") String body) {
    /**
     * A parameter.
     *
     * @param type the SQL type that its argument is cast to
     * @param defaultValue an SQL expression
     */
    public record MacroParameter(
            @JsonProperty("name") String name,
            @JsonProperty("type") Optional<String> type,
            @JsonProperty("defaultValue") Optional<String> defaultValue) {}
}
