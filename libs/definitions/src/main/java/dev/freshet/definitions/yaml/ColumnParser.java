package dev.freshet.definitions.yaml;

import dev.freshet.model.definition.FeedColumn;
import dev.freshet.model.error.SpellingSuggestions;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the {@code columns} of a raw table. */
final class ColumnParser {
    static final List<String> KEYS =
            List.of("type", "from", "format", "expr", "required", ColumnDescriptionParser.KEY, "metadata");
    static final List<String> FILE_METADATA = List.of("path", "line", "landed_at");
    static final Map<String, String> TYPES = Map.of(
            "text",
            "VARCHAR",
            "int",
            "INTEGER",
            "bigint",
            "BIGINT",
            "ubigint",
            "UBIGINT",
            "double",
            "DOUBLE",
            "boolean",
            "BOOLEAN",
            "date",
            "DATE",
            "timestamp",
            "TIMESTAMP",
            "json",
            "JSON");

    private static final List<String> NAMED_FORMATS = List.of("iso", "epoch_s", "epoch_ms", "epoch_us", "epoch_ns");
    private static final Pattern DECIMAL = Pattern.compile("decimal *\\( *(\\d{1,3}) *, *(\\d{1,3}) *\\)");
    private static final int MAX_PRECISION = 38;

    private ColumnParser() {}

    static List<FeedColumn> parseColumns(YamlValue value, boolean hasTopic) {
        return List.copyOf(new YamlMapping(value)
                .parseEntries((name, column) -> parseColumn(name, column, hasTopic))
                .values());
    }

    private static Optional<FeedColumn> parseColumn(String name, YamlValue value, boolean hasTopic) {
        if (name.isBlank()) {
            return value.reject("is a column without a name.");
        }
        if (value.isScalar()) {
            return parseType(value)
                    .map(type -> new FeedColumn(name, type, List.of(), List.of(), Optional.empty(), false));
        }
        YamlMapping keys = new YamlMapping(value).allowOnly(KEYS);
        Optional<String> type = keys.getRequired("type").flatMap(ColumnParser::parseType);
        if (type.filter(typeName -> !typeName.equals("TIMESTAMP") && !typeName.equals("DATE"))
                .isPresent()) {
            keys.forbidKeys(List.of("format"), "is for timestamp and date columns.");
        }
        List<String> from = keys.get("from").map(YamlValue::asNonEmptyTexts).orElse(List.of());
        List<String> formats = keys.get("format")
                .map(formatList -> formatList.asList(ColumnParser::parseFormat))
                .orElse(List.of());
        Optional<String> expr = keys.getText("expr");
        boolean required = keys.get("required").flatMap(YamlValue::asBoolean).orElse(false);
        Optional<String> metadata = keys.get("metadata")
                .flatMap(source -> hasTopic ? TopicParser.parseMetadata(source) : source.asOneOf(FILE_METADATA));
        if (metadata.isPresent()) {
            keys.forbidKeys(
                    List.of("from", "expr"),
                    "cannot be combined with `metadata`. Compute from this column in another one.");
        }
        return type.map(typeName -> new FeedColumn(name, typeName, from, formats, expr, required, metadata));
    }

    private static Optional<String> parseType(YamlValue value) {
        return value.asText().map(text -> text.toLowerCase(Locale.ROOT)).flatMap(text -> {
            Matcher decimal = DECIMAL.matcher(text);
            if (!decimal.matches()) {
                return Optional.ofNullable(TYPES.get(text))
                        .or(() -> value.reject(
                                "has the unknown type '" + text + "'. The types are text, int, bigint, ubigint,"
                                        + " double, decimal(p,s), boolean, date, timestamp and json."
                                        + SpellingSuggestions.formatSuggestion(text, TYPES.keySet())));
            }
            int precision = Integer.parseInt(decimal.group(1));
            int scale = Integer.parseInt(decimal.group(2));
            return precision >= 1 && precision <= MAX_PRECISION && scale <= precision
                    ? Optional.of("DECIMAL(" + precision + "," + scale + ")")
                    : value.reject("must have 1 to " + MAX_PRECISION + " digits, and no more decimals than digits.");
        });
    }

    private static Optional<String> parseFormat(YamlValue value) {
        return value.asText()
                .flatMap(text -> NAMED_FORMATS.contains(text) || text.contains("%")
                        ? Optional.of(text)
                        : value.reject(
                                "must be iso, epoch_s, epoch_ms, epoch_us, epoch_ns or a strptime pattern such as"
                                        + " \"%d/%m/%Y %H:%M\", not '" + text + "'."));
    }
}
