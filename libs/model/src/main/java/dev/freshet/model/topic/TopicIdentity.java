package dev.freshet.model.topic;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.definition.TopicName;
import java.util.Optional;

/**
 * The topic to which a table's offsets refer.
 *
 * @param id Kafka's topic id, which changes if the topic is recreated; empty while the topic does not exist
 * @param generation counts the table's earlier topics, whose offsets this one reuses
 */
public record TopicIdentity(
        @JsonProperty("topic") TopicName topic,
        @JsonProperty("id") Optional<String> id,
        @JsonProperty("generation") int generation) {
    TopicIdentity createSuccessor(TopicName newTopic, Optional<String> newId) {
        return new TopicIdentity(newTopic, newId, (generation + 1) % RecordPosition.GENERATION_COUNT);
    }
}
