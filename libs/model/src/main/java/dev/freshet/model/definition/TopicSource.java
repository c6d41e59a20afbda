package dev.freshet.model.definition;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.List;

/**
 * The Kafka topic of a raw table.
 *
 * @param start the time of the first record to load: {@link Times#BEGINNING} for {@code earliest}, {@link Times#END} for {@code latest}
 * @param debezium whether the records are Debezium change events
 */
public record TopicSource(
        @JsonProperty("topic") TopicName topic,
        @JsonProperty("start") Instant start,
        @JsonProperty("debezium") boolean debezium) {
    public static final String KEY = "key";
    public static final String TIMESTAMP = "timestamp";
    public static final String PARTITION = "partition";
    public static final String OFFSET = "offset";
    public static final String HEADER_PREFIX = "header.";

    /** The values of {@code metadata} that a column may declare, besides those with {@link #HEADER_PREFIX}. */
    public static final List<String> METADATA_NAMES = List.of(KEY, TIMESTAMP, PARTITION, OFFSET);
}
