package dev.freshet.model.directory;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.schema.Schema;
import java.util.List;

/**
 * What a table must remember of erasures.
 *
 * @param version the last commit of an erasure, or 0. Objects based on an earlier version may hold erased rows, and cannot be committed
 * @param conditions for a raw table, the rows that loads omit
 */
public record ErasureState(
        @JsonProperty("version") long version,
        @JsonProperty("conditions") List<ErasureCondition> conditions) {
    public static final ErasureState NONE = new ErasureState(0, List.of());

    /**
     * A condition that selects erased rows.
     *
     * @param sql a validated expression in parentheses
     * @param columns the names of the columns that it reads
     */
    public record ErasureCondition(
            @JsonProperty("sql") String sql,
            @JsonProperty("columns") List<String> columns) {}

    /** The conditions whose columns are all in {@code schema}. */
    public List<ErasureCondition> findApplicable(Schema schema) {
        return conditions.stream()
                .filter(condition -> condition.columns().stream()
                        .allMatch(name -> schema.findColumn(name).isPresent()))
                .toList();
    }
}
