package dev.freshet.definitions.yaml;

import dev.freshet.model.definition.Check;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.KeyLog;
import dev.freshet.model.definition.Sink;
import dev.freshet.model.definition.TableOrigin;
import dev.freshet.model.time.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a table's definition from YAML or JSON. */
public final class DefinitionParser {
    public static final String RENAMED_FROM = "renamed_from";
    public static final String VIEW = "view";

    static final List<String> COMMON_KEYS = List.of(
            "time",
            "partition",
            "keep",
            "rollup",
            "priority",
            "target",
            "index",
            "correlate",
            "checks",
            "description",
            "sinks",
            "grants",
            RENAMED_FROM);
    static final List<String> ALL_KEYS = Stream.of(COMMON_KEYS, FeedParser.KEYS, DerivationParser.KEYS, List.of(VIEW))
            .flatMap(List::stream)
            .toList();
    static final List<String> ROLLUP_KEYS = List.of("after", "to");
    static final List<String> DISTANCE_KEYS = List.of("before", "after");

    private static final List<String> VIEW_KEYS = List.of(VIEW, "description", "columns");
    private static final Pattern TABLE_NAME = Pattern.compile("[a-z0-9_][a-z0-9_-]{0,99}");
    private static final Duration DEFAULT_PARTITION = Duration.ofHours(1);

    private DefinitionParser() {}

    /** Parses a definition without expanding macros. */
    public static DefinitionParseResult parse(DefinitionFile file) {
        return parse(file, sql -> sql);
    }

    /** {@code macroExpander} is applied to each SQL expression: those of checks, columns and filters. */
    public static DefinitionParseResult parse(DefinitionFile file, UnaryOperator<String> macroExpander) {
        YamlDocument document = new YamlDocument(file, macroExpander);
        if (!TABLE_NAME.matcher(KeyLog.getOwnerName(file.table())).matches()) {
            document.reportProblem(
                    1, "A table's name has up to 100 letters, digits, _ and -; '" + file.table() + "' is not one.");
        }
        Optional<YamlMapping> keys = document.parseRoot().map(root -> new YamlMapping(root).allowOnly(ALL_KEYS));
        Optional<Definition> definition = keys.flatMap(DefinitionParser::parseDefinition);
        Optional<String> renamedFrom =
                keys.flatMap(root -> root.get(RENAMED_FROM)).flatMap(value -> parsePreviousName(value, file.table()));
        Optional<YamlValue> view = keys.flatMap(root -> root.get(VIEW));
        view.ifPresent(query -> document.recordLine("sql", query.line()));
        return document.getProblems().isEmpty()
                ? createResult(file, definition.orElseThrow(), renamedFrom, view.isPresent(), document.getLines())
                : new DefinitionParseResult.Invalid(document.getProblems());
    }

    private static Optional<Definition> parseDefinition(YamlMapping keys) {
        Optional<TableOrigin> origin = keys.requireOneOf(List.of("files", "topic", "sql", "merge", VIEW))
                .map(kind -> parseOrigin(kind, keys));
        if (keys.get(VIEW).isEmpty() && keys.get("time").isEmpty()) {
            keys.forbidKeys(
                    List.of("partition", "keep", "rollup", "correlate", "lateness", "reads"),
                    "needs `time`: without a time column the table is one partition.");
        }
        Optional<String> time = keys.getText("time");
        Duration partition =
                keys.get("partition").flatMap(YamlValue::asPositiveDuration).orElse(DEFAULT_PARTITION);
        Optional<Duration> keep = keys.get("keep").flatMap(YamlValue::asPositiveDuration);
        Optional<Definition.Rollup> rollup = keys.get("rollup").flatMap(value -> parseRollup(value, partition));
        double priority = keys.get("priority")
                .flatMap(value -> value.asNumber(weight -> weight > 0, "a positive number"))
                .orElse(1.0);
        Optional<Duration> target = keys.get("target").flatMap(YamlValue::asPositiveDuration);
        List<String> index = keys.getTexts("index");
        Map<String, Definition.Correlation> correlate = keys.get("correlate")
                .map(value -> new YamlMapping(value).parseEntries((column, distance) -> parseCorrelation(distance)))
                .orElse(Map.of());
        List<Check> checks = keys.get("checks")
                .map(value -> List.copyOf(new YamlMapping(value)
                        .parseEntries(CheckParser::parseCheck)
                        .values()))
                .orElse(List.of());
        Optional<String> description = keys.getText("description").map(String::strip);
        Optional<List<Sink>> sinks = keys.get("sinks")
                .map(value -> List.copyOf(new YamlMapping(value)
                        .parseEntries((name, sink) -> TopicParser.parseSink(name, sink, time.isPresent()))
                        .values()));
        if (origin.filter(parsed -> parsed instanceof Feed feed && !feed.load()).isPresent()) {
            keys.forbidKeys(List.of("sinks"), "needs stored rows, and this table has `load: false`.");
        }
        Optional<Map<String, String>> grants = keys.get("grants")
                .map(value -> new YamlMapping(value)
                        .parseEntries((group, condition) -> condition
                                .asText()
                                .map(text -> text.equalsIgnoreCase(Definition.ALL_ROWS) ? Definition.ALL_ROWS : text)));
        return origin.map(parsedOrigin -> new Definition(
                parsedOrigin,
                time,
                partition,
                keep,
                rollup,
                priority,
                target,
                index,
                correlate,
                checks,
                description,
                sinks,
                keys.get("columns")
                        .map(columns -> ColumnDescriptionParser.parse(columns, parsedOrigin instanceof Feed))
                        .filter(descriptions -> !descriptions.isEmpty()),
                grants));
    }

    private static TableOrigin parseOrigin(String kind, YamlMapping keys) {
        if (kind.equals("files") || kind.equals("topic")) {
            keys.forbidKeys(DerivationParser.KEYS, "is for derived tables, and this one has `" + kind + "`.");
            return FeedParser.parseFeed(keys);
        }
        if (kind.equals(VIEW)) {
            keys.forbidKeys(
                    ALL_KEYS.stream().filter(key -> !VIEW_KEYS.contains(key)).toList(),
                    "is for stored tables, and this is a view.");
            return DerivationParser.parseDerivation(keys);
        }
        keys.forbidKeys(
                FeedParser.KEYS.stream().filter(key -> !key.equals("columns")).toList(),
                "is for raw tables, and this one has `" + kind + "`.");
        return DerivationParser.parseDerivation(keys);
    }

    private static Optional<Definition.Rollup> parseRollup(YamlValue value, Duration partition) {
        YamlMapping keys = new YamlMapping(value).allowOnly(ROLLUP_KEYS);
        Optional<Duration> after = keys.getRequired("after").flatMap(YamlValue::asDuration);
        Optional<Duration> to = keys.getRequired("to").flatMap(YamlValue::asPositiveDuration);
        if (to.filter(span -> span.compareTo(partition) < 0).isPresent()) {
            return value.reject("must go to a span of at least one partition, " + Durations.format(partition) + ".");
        }
        return after.flatMap(age -> to.map(span -> new Definition.Rollup(age, span)));
    }

    private static Optional<Definition.Correlation> parseCorrelation(YamlValue value) {
        YamlMapping keys = new YamlMapping(value).allowOnly(DISTANCE_KEYS);
        Optional<Duration> before = keys.getRequired("before").flatMap(YamlValue::asSignedDuration);
        Optional<Duration> after = keys.getRequired("after").flatMap(YamlValue::asSignedDuration);
        return before.flatMap(distanceBefore -> after.flatMap(
                distanceAfter -> distanceBefore.plus(distanceAfter).isNegative()
                        ? value.reject("ends before it starts.")
                        : Optional.of(new Definition.Correlation(distanceBefore, distanceAfter))));
    }

    private static Optional<String> parsePreviousName(YamlValue value, String tableName) {
        return value.asText()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .flatMap(name -> name.equals(tableName)
                        ? value.reject("must differ from the table's own name, '" + tableName + "'.")
                        : Optional.of(name));
    }

    /** A definition with a {@code primary_key} defines two tables, and the file's table name selects one. */
    private static DefinitionParseResult createResult(
            DefinitionFile file,
            Definition definition,
            Optional<String> renamedFrom,
            boolean isView,
            Map<String, Integer> lines) {
        if (!(definition.origin() instanceof Feed feed) || feed.primaryKey().isEmpty()) {
            return new DefinitionParseResult.Valid(file, definition, renamedFrom, isView, lines);
        }
        return KeyLog.isLogName(file.table())
                ? new DefinitionParseResult.Valid(
                        file,
                        KeyedTableDefinitions.createLogDefinition(definition, feed),
                        renamedFrom.map(name -> name + KeyLog.TABLE_SUFFIX),
                        false,
                        lines)
                : new DefinitionParseResult.Valid(
                        file,
                        KeyedTableDefinitions.createTableDefinition(file.table(), definition, feed),
                        renamedFrom,
                        false,
                        lines);
    }
}
