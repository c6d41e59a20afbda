package dev.freshet.definitions.yaml;

import dev.freshet.model.error.SpellingSuggestions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.BiFunction;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;

/** A YAML mapping, in document order. A node that is not a mapping is reported, and treated as empty. */
final class YamlMapping {
    private static final int MAX_KEY_COUNT = 2_000;

    private final YamlValue map;
    private final Map<String, YamlValue> values = new LinkedHashMap<>();

    /** A mapping with arbitrary keys. */
    YamlMapping(YamlValue map) {
        this.map = map;
        if (!(map.node() instanceof MappingNode mapping)) {
            map.reject("must be a map of keys to values.");
        } else if (mapping.getValue().size() > MAX_KEY_COUNT) {
            map.reject("may have at most " + MAX_KEY_COUNT + " keys.");
        } else {
            rejoinDecimals(mapping.getValue()).forEach(this::addEntry);
        }
    }

    /** Reports and removes the keys that are not in {@code allowed}. */
    YamlMapping allowOnly(Collection<String> allowed) {
        for (String key : List.copyOf(values.keySet())) {
            if (!allowed.contains(key)) {
                String location = map.key().isEmpty() ? "" : " in `" + map.key() + "`";
                map.document()
                        .reportProblem(
                                Objects.requireNonNull(values.remove(key)).line(),
                                "Unknown key '" + key + "'" + location + ". " + suggestKey(key, allowed));
            }
        }
        return this;
    }

    Optional<YamlValue> get(String key) {
        return Optional.ofNullable(values.get(key));
    }

    Optional<YamlValue> getRequired(String key) {
        return get(key).or(() ->
                map.node() instanceof MappingNode ? map.reject("needs `" + key + "`.") : Optional.empty());
    }

    Optional<String> getText(String key) {
        return get(key).flatMap(YamlValue::asText);
    }

    List<String> getTexts(String key) {
        return get(key).map(YamlValue::asTexts).orElse(List.of());
    }

    /** Parses every entry, and omits those that fail. */
    <T> Map<String, T> parseEntries(BiFunction<String, YamlValue, Optional<T>> reader) {
        Map<String, T> results = new LinkedHashMap<>();
        values.forEach((key, value) -> reader.apply(key, value).ifPresent(result -> results.put(key, result)));
        return results;
    }

    /** The single key of {@code alternatives} that the mapping has. None or several is a problem. */
    Optional<String> requireOneOf(List<String> alternatives) {
        List<String> present = alternatives.stream().filter(values::containsKey).toList();
        if (present.size() > 1) {
            return get(present.get(1)).orElseThrow().reject("cannot be used together with `" + present.get(0) + "`.");
        }
        return present.isEmpty() && map.node() instanceof MappingNode
                ? map.reject("needs one of `" + String.join("`, `", alternatives) + "`.")
                : present.stream().findFirst();
    }

    /** Reports each of {@code keys} that the mapping has. */
    void forbidKeys(Collection<String> keys, String reason) {
        keys.forEach(key -> get(key).ifPresent(value -> value.reject(reason)));
    }

    /** A key of dbt gets its counterpart, and a key that resembles no valid one gets the list of them. */
    private static String suggestKey(String key, Collection<String> allowed) {
        String counterpart = switch (key) {
            case "materialized" ->
                "A table with `sql` is stored and updated incrementally. For one that is not stored, use `view`.";
            case "unique_key" ->
                "Updates need no key. To check one, write `checks: {NAME: {key: COLUMN}}`; to keep one row for each, use QUALIFY row_number() in the SQL.";
            case "incremental_strategy", "on_schema_change" ->
                "Freshet derives how to update a table from its SQL, so remove it.";
            case "not_null" -> "Write a check as `assert: COLUMN IS NOT NULL`.";
            case "unique" -> "Write a check as `key: COLUMN`.";
            case "accepted_values" -> "Write a check as `assert: COLUMN IN (..)`.";
            case "relationships" -> "Write a check as `references: {columns: COLUMN, table: TABLE}`.";
            case "tests", "data_tests" ->
                "Rules on the data are the table's `checks`, and tests on fixed rows belong in NAME.test.yaml.";
            default -> "";
        };
        if (!counterpart.isEmpty()) {
            return counterpart;
        }
        return SpellingSuggestions.formatSuggestion(key, allowed).isEmpty()
                ? "The valid keys are " + String.join(", ", new TreeSet<>(allowed)) + "."
                : "The nearest valid key is '"
                        + SpellingSuggestions.findNearest(key, allowed).orElseThrow() + "'.";
    }

    private void addEntry(NodeTuple entry) {
        int line = YamlDocument.getLine(entry.getKeyNode().getStartMark());
        new YamlValue(map.document(), map.key(), line, entry.getKeyNode())
                .asLiteral()
                .ifPresent(key -> {
                    String path = map.key().isEmpty() ? key : map.key() + "." + key;
                    YamlValue value = new YamlValue(map.document(), path, line, entry.getValueNode());
                    map.document().recordLine(path, line);
                    if (values.putIfAbsent(key, value) != null) {
                        value.reject("is given twice.");
                    }
                });
    }

    /** In {@code {price: decimal(10,2)}} YAML ends the value at the comma; this joins the two parts. */
    private static List<NodeTuple> rejoinDecimals(List<NodeTuple> entries) {
        List<NodeTuple> joined = new ArrayList<>();
        for (NodeTuple entry : entries) {
            int last = joined.size() - 1;
            if (last >= 0
                    && joined.get(last).getValueNode() instanceof ScalarNode head
                    && head.getValue().matches("(?i)decimal\\( *\\d+")
                    && entry.getKeyNode() instanceof ScalarNode tail
                    && tail.getValue().matches("\\d+ *\\)")) {
                String type = head.getValue() + "," + tail.getValue();
                Node whole =
                        new ScalarNode(Tag.STR, type, head.getStartMark(), tail.getEndMark(), head.getScalarStyle());
                joined.set(last, new NodeTuple(joined.get(last).getKeyNode(), whole));
            } else {
                joined.add(entry);
            }
        }
        return joined;
    }
}
