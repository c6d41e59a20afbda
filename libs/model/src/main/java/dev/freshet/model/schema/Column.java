package dev.freshet.model.schema;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * A column of a table.
 *
 * @param id its Parquet field id, which is stable while the table has the name and is never reused
 * @param type its SQL type, as the engine writes it
 */
public record Column(
        @JsonProperty("id") int id,
        @JsonProperty("name") String name,
        @JsonProperty("type") String type) {
    /** The hidden column of a raw table that holds the id of the file that each row came from. */
    public static final Column FILE_ID = new Column(1_000_000, "_freshet_file", "BIGINT");
}
