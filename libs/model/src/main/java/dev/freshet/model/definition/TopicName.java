package dev.freshet.model.definition;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Optional;

/**
 * A Kafka topic that a definition names.
 *
 * @param cluster a cluster that the operator registered; empty for the default
 */
public record TopicName(
        @JsonProperty("cluster") Optional<String> cluster,
        @JsonProperty("name") String name) {}
