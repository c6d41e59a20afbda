package dev.freshet.model.definition;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.time.Duration;

/** When the stale ranges of a derived table are due. */
public sealed interface RefreshPolicy {
    /** As soon as they are stale. */
    @JsonTypeName("Eager")
    record Eager() implements RefreshPolicy {}

    /** When all source time that a partition reads is before the sources' safe edges. */
    @JsonTypeName("Safe")
    record Safe() implements RefreshPolicy {}

    /** At most once in each {@code period}. */
    @JsonTypeName("Every")
    record Periodic(@JsonProperty("period") Duration period) implements RefreshPolicy {}
}
