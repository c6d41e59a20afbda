package dev.freshet.model.definition;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.freshet.model.bounds.Bounds;
import java.util.List;
import java.util.Map;

/**
 * The origin of a derived or merge table.
 *
 * @param sql the query as written; for a merge table, the union by name of its members
 * @param members the tables of a merge table, and otherwise empty
 * @param reads the bounds that the user declared, by source name; they override the inferred ones
 */
@JsonTypeName("Derivation")
public record Derivation(
        @JsonProperty("sql") String sql,
        @JsonProperty("members") List<String> members,
        @JsonProperty("reads") Map<String, Bounds.Shift> reads,
        @JsonProperty("refresh") RefreshPolicy refresh)
        implements TableOrigin {}
