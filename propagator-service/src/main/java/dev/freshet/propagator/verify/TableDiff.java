package dev.freshet.propagator.verify;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonRawValue;
import java.util.List;
import java.util.Optional;

/**
 * How a table's rows would differ under new definitions.
 *
 * @param addedRows empty if the rows could not be compared; {@code notes} then says why
 * @param examples some of the rows that differ, oldest first
 */
public record TableDiff(
        @JsonProperty("addedRows") Optional<Long> addedRows,
        @JsonProperty("removedRows") Optional<Long> removedRows,
        @JsonProperty("addedColumns") List<String> addedColumns,
        @JsonProperty("removedColumns") List<String> removedColumns,
        @JsonProperty("examples") List<ChangedRow> examples,
        @JsonProperty("notes") List<String> notes) {
    /**
     * A row that differs.
     *
     * @param change {@code added} or {@code removed}
     * @param row a JSON object
     */
    public record ChangedRow(
            @JsonProperty("change") String change,
            @JsonProperty("row") @JsonRawValue String row) {}

    static TableDiff ofUncompared(String reason) {
        return new TableDiff(Optional.empty(), Optional.empty(), List.of(), List.of(), List.of(), List.of(reason));
    }
}
