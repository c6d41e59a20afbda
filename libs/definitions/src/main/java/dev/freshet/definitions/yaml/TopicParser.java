package dev.freshet.definitions.yaml;

import dev.freshet.model.definition.ExportPattern;
import dev.freshet.model.definition.Sink;
import dev.freshet.model.definition.TopicName;
import dev.freshet.model.definition.TopicSource;
import dev.freshet.model.time.Times;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Parses the keys that name Kafka topics, and the other keys of sinks. */
final class TopicParser {
    static final List<String> FEED_KEYS = List.of("cluster", "start", "envelope");
    static final List<String> SINK_KEYS = List.of("topic", "cluster", "files");

    private static final Pattern TOPIC_NAME = Pattern.compile("(?!\\.\\.?$)[\\w.-]{1,249}");
    private static final Pattern SINK_NAME = Pattern.compile("[\\w-]{1,100}");

    private TopicParser() {}

    static Optional<TopicSource> parseSource(YamlMapping keys) {
        if (keys.get("topic").isEmpty()) {
            keys.forbidKeys(FEED_KEYS, "needs `topic`.");
            return Optional.empty();
        }
        keys.forbidKeys(
                List.of("on_change", "on_delete", "on_duplicate", "load", "extract", "finder"),
                "is for files, and this table has `topic`.");
        Instant start = keys.get("start").flatMap(TopicParser::parseStart).orElse(Times.BEGINNING);
        boolean isDebezium = keys.get("envelope")
                .flatMap(value -> value.asOneOf(List.of("debezium")))
                .isPresent();
        if (keys.get("primary_key").isEmpty()) {
            keys.forbidKeys(List.of("envelope"), "needs `primary_key`.");
        }
        if (isDebezium) {
            keys.forbidKeys(
                    List.of("sequence_by", "records"),
                    "cannot be used with `envelope: debezium`, whose events have their own order and structure.");
        }
        return parseTopicName(keys).map(topic -> new TopicSource(topic, start, isDebezium));
    }

    static Optional<Sink> parseSink(String name, YamlValue value, boolean hasTime) {
        if (!SINK_NAME.matcher(name).matches()) {
            return value.reject("must have a name of up to 100 letters, digits, _ and -.");
        }
        YamlMapping keys = new YamlMapping(value).allowOnly(SINK_KEYS);
        return keys.requireOneOf(List.of("topic", "files")).flatMap(kind -> {
            if (kind.equals("topic")) {
                return parseTopicName(keys).map(topic -> new Sink(name, Optional.of(topic), Optional.empty()));
            }
            keys.forbidKeys(List.of("cluster"), "needs `topic`.");
            YamlValue files = keys.get("files").orElseThrow();
            return files.parseWith(ExportPattern::parse)
                    .flatMap(pattern -> pattern.getUnit().isPresent() && !hasTime
                            ? files.reject("has a placeholder, which needs `time`.")
                            : Optional.of(new Sink(name, Optional.empty(), Optional.of(pattern.toString()))));
        });
    }

    /** Parses a column's {@code metadata}. */
    static Optional<String> parseMetadata(YamlValue value) {
        return value.asText()
                .flatMap(name -> TopicSource.METADATA_NAMES.contains(name)
                                || (name.startsWith(TopicSource.HEADER_PREFIX)
                                        && name.length() > TopicSource.HEADER_PREFIX.length())
                        ? Optional.of(name)
                        : value.reject("must be " + String.join(", ", TopicSource.METADATA_NAMES)
                                + " or header.NAME for a topic, not '" + name + "'."));
    }

    private static Optional<TopicName> parseTopicName(YamlMapping keys) {
        Optional<String> cluster = keys.getText("cluster");
        return keys.get("topic")
                .flatMap(value -> value.asText()
                        .flatMap(name -> TOPIC_NAME.matcher(name).matches()
                                ? Optional.of(new TopicName(cluster, name))
                                : value.reject(
                                        "must be a topic name of up to 249 letters, digits, '.', '_' and '-', not '"
                                                + name + "'.")));
    }

    private static Optional<Instant> parseStart(YamlValue value) {
        return value.asText().flatMap(text -> switch (text) {
            case "earliest" -> Optional.of(Times.BEGINNING);
            case "latest" -> Optional.of(Times.END);
            default ->
                parseTimestamp(text)
                        .or(() -> value.reject(
                                "must be earliest, latest or a timestamp such as 2025-01-01T00:00:00Z, not '" + text
                                        + "'."));
        });
    }

    /** A date or a time without an offset is in UTC. */
    private static Optional<Instant> parseTimestamp(String text) {
        try {
            TemporalAccessor parsed = DateTimeFormatter.ISO_DATE_TIME
                    .withZone(ZoneOffset.UTC)
                    .parse(text.length() == "2025-01-01".length() ? text + "T00:00" : text.replaceFirst(" ", "T"));
            return Optional.of(Instant.from(parsed)).filter(time -> !Times.isLimit(time));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }
}
