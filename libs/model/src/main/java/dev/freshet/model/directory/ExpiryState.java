package dev.freshet.model.directory;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * What a table needs, beside its floor, to undo expiry and to read sources that have expired rows.
 *
 * @param lastVersion the commit that raised the floor to its present value, if that can be undone
 * @param incompleteBefore after the floor was lowered, rows before this time may still be missing
 * @param sourceFloors by table id, the time before which a source had no rows when this table was first computed
 */
public record ExpiryState(
        @JsonProperty("lastVersion") Optional<Long> lastVersion,
        @JsonProperty("incompleteBefore") Optional<Instant> incompleteBefore,
        @JsonProperty("sourceFloors") Map<String, Instant> sourceFloors) {
    public static final ExpiryState NONE = new ExpiryState(Optional.empty(), Optional.empty(), Map.of());
}
