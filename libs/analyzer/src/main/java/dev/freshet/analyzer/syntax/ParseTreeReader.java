package dev.freshet.analyzer.syntax;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads the fields of the engine's JSON parse tree, and rejects a node that has a field that the caller does not expect. */
final class ParseTreeReader {
    private static final Set<String> COMMON_FIELDS =
            Set.of("class", "type", "alias", "query_location", "query_location_length");

    private final IdentityHashMap<Object, Integer> offsets;
    private final SyntaxTree.ErrorFactory errors;

    ParseTreeReader(IdentityHashMap<Object, Integer> offsets, SyntaxTree.ErrorFactory errors) {
        this.offsets = offsets;
        this.errors = errors;
    }

    void requireOnlyFields(JsonNode node, String... expected) {
        for (Map.Entry<String, JsonNode> field : node.properties()) {
            if (!COMMON_FIELDS.contains(field.getKey())
                    && !Arrays.asList(expected).contains(field.getKey())) {
                throw reject(node, "This kind of clause (" + field.getKey() + ") is not allowed.");
            }
        }
    }

    RuntimeException reject(JsonNode node, String message) {
        return errors.create(message, findOffset(node));
    }

    /** Records that {@code part} was read from {@code node}, and returns it. */
    <T> T recordOffset(JsonNode node, T part) {
        findOffset(node).ifPresent(offset -> offsets.put(part, offset));
        return part;
    }

    /** The constant of {@code type} that {@code name} denotes. */
    <E extends Enum<E>> E readEnum(JsonNode node, Class<E> type, String name) {
        return Stream.of(type.getEnumConstants())
                .filter(constant -> constant.name().equals(name))
                .findFirst()
                .orElseThrow(() -> reject(node, "This kind of clause (" + name + ") is not allowed."));
    }

    static String readText(JsonNode node, String field) {
        return node.required(field).asText();
    }

    static String readIdentifier(JsonNode node, String field) {
        return SqlIdentifiers.foldCase(readText(node, field));
    }

    static boolean readFlag(JsonNode node, String field) {
        return node.required(field).asBoolean();
    }

    static List<String> readIdentifiers(JsonNode node, String field) {
        return readList(node, field, element -> SqlIdentifiers.foldCase(element.asText()));
    }

    static <T> List<T> readList(JsonNode node, String field, Function<JsonNode, T> reader) {
        List<T> values = new ArrayList<>();
        for (JsonNode element : node.required(field)) {
            values.add(reader.apply(element));
        }
        return Collections.unmodifiableList(values);
    }

    static <T> Optional<T> readOptional(JsonNode node, String field, Function<JsonNode, T> reader) {
        return node.hasNonNull(field) ? Optional.of(reader.apply(node.get(field))) : Optional.empty();
    }

    private static OptionalInt findOffset(JsonNode node) {
        JsonNode location = node.path("query_location");
        return location.isInt() ? OptionalInt.of(location.asInt()) : OptionalInt.empty();
    }
}
