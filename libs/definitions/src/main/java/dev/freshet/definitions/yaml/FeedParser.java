package dev.freshet.definitions.yaml;

import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FeedColumn;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.definition.TopicSource;
import dev.freshet.model.error.SpellingSuggestions;
import dev.freshet.model.time.Durations;
import dev.freshet.model.time.TimeRange;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** Reads the keys of a raw table. */
final class FeedParser {
    static final List<String> KEYS = List.of(
            "files",
            "columns",
            "format",
            "pattern",
            "records",
            "csv",
            "timezone",
            "where",
            "settle",
            "lateness",
            "late",
            "on_change",
            "on_delete",
            "on_duplicate",
            "max_future",
            "load",
            "extract",
            "finder",
            "topic",
            "cluster",
            "start",
            "envelope",
            "primary_key",
            "sequence_by",
            "delete_when");
    static final List<String> CSV_KEYS = List.of(
            "delimiter", "decimal", "header", "skip", "nulls", "encoding", "quote", "escape", "comment", "footer");
    static final List<String> ENCODINGS = List.of("utf-8", "utf-16", "windows-1252", "latin-1");

    private static final Duration DEFAULT_SETTLE = Duration.ofSeconds(1);
    private static final Duration DEFAULT_TOPIC_SETTLE = Duration.ofMillis(250);
    private static final int MAX_SKIPPED_LINES = 1_000_000;

    private FeedParser() {}

    static Feed parseFeed(YamlMapping keys) {
        Feed.FileFormat format = keys.get("format")
                .flatMap(value -> value.asEnum(Feed.FileFormat.class))
                .orElse(Feed.FileFormat.CSV);
        if (format != Feed.FileFormat.LINES) {
            keys.forbidKeys(List.of("pattern"), "needs `format: lines`.");
        }
        if (format != Feed.FileFormat.JSON) {
            keys.forbidKeys(List.of("records"), "needs `format: json`.");
        }
        Optional<TopicSource> topic = TopicParser.parseSource(keys);
        boolean hasTopic = keys.get("topic").isPresent();
        if (format == (hasTopic ? Feed.FileFormat.PARQUET : Feed.FileFormat.AVRO)) {
            keys.forbidKeys(
                    List.of("format"),
                    hasTopic ? "must be json, csv, lines or avro for a topic." : "can be avro only for a `topic`.");
        }
        if (format != Feed.FileFormat.JSON && format != Feed.FileFormat.AVRO) {
            keys.forbidKeys(List.of("envelope"), "needs `format: json` or `format: avro`.");
        }
        List<FeedColumn> columns = keys.getRequired("columns")
                .map(value -> ColumnParser.parseColumns(value, hasTopic))
                .orElse(List.of());
        if (format != Feed.FileFormat.CSV && format != Feed.FileFormat.LINES) {
            keys.forbidKeys(List.of("csv"), "is for the formats csv and lines.");
        }
        return new Feed(
                keys.get("files")
                        .flatMap(value -> value.parseWith(FilePattern::parse))
                        .map(FilePattern::toString)
                        .orElse(""),
                columns,
                format,
                format == Feed.FileFormat.LINES
                        ? keys.getRequired("pattern").flatMap(YamlValue::asText)
                        : Optional.empty(),
                keys.getText("records"),
                keys.get("csv").map(FeedParser::parseCsvOptions).orElse(Feed.CsvOptions.DEFAULTS),
                keys.get("timezone").flatMap(FeedParser::parseZone).orElse(ZoneId.of("UTC")),
                keys.getText("where"),
                keys.get("settle")
                        .flatMap(YamlValue::asDuration)
                        .orElse(hasTopic ? DEFAULT_TOPIC_SETTLE : DEFAULT_SETTLE),
                keys.get("lateness").flatMap(YamlValue::asDuration),
                keys.get("late")
                        .flatMap(value -> value.asEnum(Feed.LateRowPolicy.class))
                        .orElse(Feed.LateRowPolicy.LOAD),
                keys.get("on_change")
                        .flatMap(value -> value.asEnum(Feed.OnChange.class))
                        .orElse(Feed.OnChange.REPLACE),
                keys.get("on_delete")
                        .flatMap(value -> value.asEnum(Feed.OnDelete.class))
                        .orElse(Feed.OnDelete.KEEP),
                keys.get("load").flatMap(YamlValue::asBoolean).orElse(true),
                keys.getText("extract"),
                keys.getText("finder"),
                keys.get("on_duplicate").flatMap(value -> value.asEnum(Feed.OnDuplicate.class)),
                keys.get("max_future").flatMap(FeedParser::parseMaxFuture),
                topic,
                KeyedTableDefinitions.parsePrimaryKey(keys, columns));
    }

    private static Optional<Duration> parseMaxFuture(YamlValue value) {
        return value.parseWith(
                text -> text.equalsIgnoreCase("all") ? TimeRange.ALL.getLength() : Durations.parse(text));
    }

    private static Optional<ZoneId> parseZone(YamlValue value) {
        try {
            return value.asText().map(ZoneId::of);
        } catch (DateTimeException e) {
            return value.reject("must be a time zone such as UTC, Europe/Paris or +02:00."
                    + SpellingSuggestions.formatSuggestion(value.asText().orElseThrow(), ZoneId.getAvailableZoneIds()));
        }
    }

    private static Feed.CsvOptions parseCsvOptions(YamlValue value) {
        YamlMapping keys = new YamlMapping(value).allowOnly(CSV_KEYS);
        Optional<String> delimiter = keys.get("delimiter").flatMap(FeedParser::parseDelimiter);
        return new Feed.CsvOptions(
                delimiter,
                keys.get("decimal").flatMap(mark -> mark.asOneOf(List.of(".", ","))),
                keys.get("header").flatMap(YamlValue::asBoolean).orElse(true),
                keys.get("skip")
                        .flatMap(skip -> skip.asNumber(
                                lines -> lines >= 0 && lines <= MAX_SKIPPED_LINES && lines % 1 == 0,
                                "a whole number of lines, up to " + MAX_SKIPPED_LINES))
                        .map(Double::intValue),
                keys.get("nulls")
                        .map(nulls -> nulls.asList(YamlValue::asLiteral))
                        .orElse(List.of()),
                keys.get("encoding").flatMap(encoding -> encoding.asOneOf(ENCODINGS)),
                keys.get("quote").flatMap(quote -> parseSyntaxCharacter(quote, delimiter)),
                keys.get("escape").flatMap(escape -> parseSyntaxCharacter(escape, delimiter)),
                keys.getText("comment"),
                keys.getText("footer"));
    }

    private static Optional<String> parseSyntaxCharacter(YamlValue value, Optional<String> delimiter) {
        return value.asLiteral()
                .flatMap(text -> text.isEmpty()
                                || (text.matches("\\p{Punct}")
                                        && !delimiter.orElse(",;|").contains(text))
                        ? Optional.of(text)
                        : value.reject(
                                "must be one ASCII punctuation character other than the delimiter, or \"\" for none, not '"
                                        + text + "'."));
    }

    private static Optional<String> parseDelimiter(YamlValue value) {
        return value.asLiteral()
                .map(text -> text.equals("\\t") ? "\t" : text)
                .flatMap(text -> text.matches("[^\"\r\n]+") && text.getBytes(StandardCharsets.UTF_8).length <= 4
                        ? Optional.of(text)
                        : value.reject("must be one to four bytes in quotes, such as ';' or '\\t'."));
    }
}
