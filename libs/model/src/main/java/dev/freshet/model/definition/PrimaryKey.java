package dev.freshet.model.definition;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How the rows of a feed replace each other. See {@link KeyLog}.
 *
 * @param sequenceBy the column whose greatest value marks the newest row of a key
 * @param deleteWhen a SQL condition under which a row deletes its key
 * @param where the definition's {@code where}, which applies to the newest row of each key
 */
public record PrimaryKey(
        @JsonProperty("columns") List<String> columns,
        @JsonProperty("sequenceBy") Optional<String> sequenceBy,
        @JsonProperty("deleteWhen") Optional<String> deleteWhen,
        @JsonProperty("where") Optional<String> where) {
    /** Whether even a row that deletes its key needs a value in the column. */
    public boolean requiresColumn(String name) {
        return Stream.concat(columns.stream(), sequenceBy.stream()).anyMatch(name::equalsIgnoreCase);
    }
}
