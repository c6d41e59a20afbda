package dev.freshet.model.schema;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The columns that users see in a table.
 *
 * @param time the name of the column that partitions it
 * @param lastId the highest field id that the table has ever used
 */
public record Schema(
        @JsonProperty("columns") List<Column> columns,
        @JsonProperty("time") Optional<String> time,
        @JsonProperty("lastId") int lastId) {
    public static final Schema EMPTY = new Schema(List.of(), Optional.empty(), 0);

    public Schema {
        columns = List.copyOf(columns);
    }

    /** Finds a column, ignoring letter case as SQL does. */
    public Optional<Column> findColumn(String name) {
        return columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .findFirst();
    }

    public Optional<Column> findTimeColumn() {
        return time.flatMap(this::findColumn);
    }

    public List<String> getColumnNames() {
        return columns.stream().map(Column::name).toList();
    }

    /**
     * The next schema, with the names and types of {@code types} in iteration order. Existing names keep their field
     * ids.
     */
    public Schema evolve(Map<String, String> types, Optional<String> newTime) {
        int last = lastId;
        List<Column> evolved = new ArrayList<>();
        for (Map.Entry<String, String> entry : types.entrySet()) {
            Optional<Column> existing = findColumn(entry.getKey());
            evolved.add(
                    new Column(existing.isPresent() ? existing.get().id() : ++last, entry.getKey(), entry.getValue()));
        }
        return new Schema(evolved, newTime, last);
    }
}
