package dev.freshet.definitions.yaml;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.model.definition.Check;
import dev.freshet.model.definition.Feed;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks that the JSON Schema for editors matches the parser. */
class TableSchemaTest {
    static Stream<Arguments> names() {
        return Stream.of(
                Arguments.of("/properties", DefinitionParser.ALL_KEYS),
                Arguments.of("/properties/rollup/properties", DefinitionParser.ROLLUP_KEYS),
                Arguments.of("/properties/correlate/additionalProperties/properties", DefinitionParser.DISTANCE_KEYS),
                Arguments.of("/properties/reads/additionalProperties/properties", DefinitionParser.DISTANCE_KEYS),
                Arguments.of("/properties/csv/properties", FeedParser.CSV_KEYS),
                Arguments.of("/properties/csv/properties/encoding/enum", FeedParser.ENCODINGS),
                Arguments.of("/properties/format/enum", toYamlNames(Feed.FileFormat.values())),
                Arguments.of("/properties/late/enum", toYamlNames(Feed.LateRowPolicy.values())),
                Arguments.of("/properties/on_change/enum", toYamlNames(Feed.OnChange.values())),
                Arguments.of("/properties/on_delete/enum", toYamlNames(Feed.OnDelete.values())),
                Arguments.of("/definitions/type/anyOf/0/enum", ColumnParser.TYPES.keySet()),
                Arguments.of("/definitions/column/properties", ColumnParser.KEYS),
                Arguments.of("/definitions/check/properties", CheckParser.KEYS),
                Arguments.of("/definitions/check/properties/fd/properties", CheckParser.DEPENDENCY_KEYS),
                Arguments.of("/definitions/check/properties/references/properties", CheckParser.INCLUSION_KEYS),
                Arguments.of("/definitions/check/properties/on_fail/enum", toYamlNames(Check.OnFail.values())));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("names")
    void schemaMatchesParserKeysAndEnums(String jsonPointer, Collection<String> parsed) throws IOException {
        try (InputStream text = DefinitionParser.class.getResourceAsStream("/table.schema.json")) {
            JsonNode schemaNode = new ObjectMapper().readTree(text).at(jsonPointer);

            assertThat(
                            schemaNode.isArray()
                                    ? schemaNode.valueStream().map(JsonNode::asText)
                                    : schemaNode.propertyStream().map(Map.Entry::getKey))
                    .containsExactlyInAnyOrderElementsOf(parsed);
        }
    }

    private static List<String> toYamlNames(Enum<?>[] constants) {
        return Stream.of(constants)
                .map(each -> each.name().toLowerCase(Locale.ROOT))
                .toList();
    }
}
