package dev.freshet.model.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.bounds.Bounds;
import java.util.Optional;

/**
 * A table that a derived table reads.
 *
 * @param unboundedBy the construct in the SQL that left a side of the bounds without a limit
 */
public record TableSource(
        @JsonProperty("name") String name,
        @JsonProperty("bounds") Bounds bounds,
        @JsonProperty("unboundedBy") Optional<String> unboundedBy) {}
