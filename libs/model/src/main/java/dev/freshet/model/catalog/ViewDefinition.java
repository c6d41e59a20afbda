package dev.freshet.model.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.schema.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A named query that is expanded wherever SQL reads it.
 *
 * @param text its whole definition, as written
 * @param sql its query, as written
 * @param columnDescriptions by column name, in lower case
 * @param tables the stored tables that it reads, also through other views and through macros
 */
public record ViewDefinition(
        @JsonProperty("name") String name,
        @JsonProperty("text") String text,
        @JsonProperty("sql") String sql,
        @JsonProperty("description") Optional<String> description,
        @JsonProperty("columnDescriptions") Map<String, String> columnDescriptions,
        @JsonProperty("columns") List<Column> columns,
        @JsonProperty("tables") List<String> tables) {
    public ViewDefinition withAnalysis(List<Column> newColumns, List<String> newTables) {
        return new ViewDefinition(name, text, sql, description, columnDescriptions, newColumns, newTables);
    }
}
