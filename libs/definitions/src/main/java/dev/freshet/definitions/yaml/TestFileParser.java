package dev.freshet.definitions.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.definitions.yaml.DefinitionTestCase.FixtureRow;
import dev.freshet.definitions.yaml.DefinitionTestCase.FixtureTable;
import dev.freshet.definitions.yaml.DefinitionTestCase.FixtureValue;
import dev.freshet.model.catalog.DefinitionProblem;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Parses a {@code NAME.test.yaml} file. */
public final class TestFileParser {
    /** YAML aliases can make a short text a huge or cyclic value. */
    private static final int MAX_NESTED_VALUE_COUNT = 100_000;

    private static final int MAX_VALUE_DEPTH = 12;

    /** The tests of a file. There are none if it has problems. */
    public record ParsedTests(List<DefinitionTestCase> tests, List<DefinitionProblem> problems) {}

    private final DefinitionFile file;
    private int nestedValueCount;

    private TestFileParser(DefinitionFile file) {
        this.file = file;
    }

    public static ParsedTests parse(DefinitionFile file) {
        YamlDocument document = new YamlDocument(file);
        List<DefinitionTestCase> tests = document.parseRoot()
                .map(root -> List.copyOf(new YamlMapping(root)
                        .parseEntries(new TestFileParser(file)::parseTest)
                        .values()))
                .orElse(List.of());
        return new ParsedTests(document.getProblems().isEmpty() ? tests : List.of(), document.getProblems());
    }

    private Optional<DefinitionTestCase> parseTest(String name, YamlValue value) {
        YamlMapping keys = new YamlMapping(value).allowOnly(List.of("given", "expect"));
        Map<String, FixtureTable> given = new LinkedHashMap<>();
        keys.get("given")
                .ifPresent(sources -> new YamlMapping(sources).parseEntries((source, rows) -> {
                    FixtureTable table = new FixtureTable(rows.line(), rows.asList(this::parseRow));
                    return given.put(source.toLowerCase(Locale.ROOT), table) == null
                            ? Optional.of(table)
                            : rows.reject("is given twice.");
                }));
        return keys.getRequired("expect")
                .map(rows -> new DefinitionTestCase(file, value.line(), name, given, rows.asList(this::parseRow)));
    }

    private Optional<FixtureRow> parseRow(YamlValue row) {
        return Optional.of(new FixtureRow(
                row.line(),
                new YamlMapping(row)
                        .parseEntries((column, value) -> value.isScalar()
                                ? Optional.of(new FixtureValue(
                                        value.line(), value.asLiteral().filter(text -> !value.isNull()), false))
                                : toJson(value, 0)
                                        .map(json ->
                                                new FixtureValue(value.line(), Optional.of(json.toString()), true)))));
    }

    private Optional<JsonNode> toJson(YamlValue value, int depth) {
        JsonNodeFactory json = JsonNodeFactory.instance;
        if (++nestedValueCount > MAX_NESTED_VALUE_COUNT || depth > MAX_VALUE_DEPTH) {
            return value.reject("exceeds the limit of " + MAX_NESTED_VALUE_COUNT + " values in a file, nested "
                    + MAX_VALUE_DEPTH + " deep.");
        }
        if (value.node() instanceof MappingNode) {
            ObjectNode object = json.objectNode();
            return Optional.of(
                    object.setAll(new YamlMapping(value).parseEntries((key, member) -> toJson(member, depth + 1))));
        }
        if (!value.isScalar()) {
            return Optional.of(json.arrayNode().addAll(value.asList(element -> toJson(element, depth + 1))));
        }
        Tag tag = value.node().getTag();
        return value.asLiteral().map(text -> {
            if (value.isNull()) {
                return json.nullNode();
            } else if (tag.equals(Tag.BOOL) && text.matches("(?i)true|false")) {
                return json.booleanNode(Boolean.parseBoolean(text));
            }
            return !tag.equals(Tag.STR) && text.matches("-?\\d+(\\.\\d+)?")
                    ? json.numberNode(new BigDecimal(text))
                    : json.textNode(text);
        });
    }
}
