package dev.freshet.model.definition;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Optional;

/** A destination that follows a table's rows. Exactly one of {@code topic} and {@code files} is present. */
public record Sink(
        @JsonProperty("name") String name,
        @JsonProperty("topic") Optional<TopicName> topic,
        @JsonProperty("files") Optional<String> files) {}
