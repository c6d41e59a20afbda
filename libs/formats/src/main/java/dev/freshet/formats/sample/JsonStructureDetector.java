package dev.freshet.formats.sample;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.formats.parser.FileLimits;
import dev.freshet.formats.parser.JsonSample;
import dev.freshet.formats.parser.KeyPath;
import dev.freshet.formats.parser.Line;
import dev.freshet.model.definition.Feed;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Proposes the fields of JSON records: the scalars of nested objects with stable keys, and any other container whole. */
final class JsonStructureDetector {
    private static final int MAX_PATH_DEPTH = 3;

    /** In CloudTrail, the keys of these objects depend on the event, which a small sample does not show. */
    private static final Set<String> FREE_FORM_KEYS =
            Set.of("requestParameters", "responseElements", "additionalEventData", "serviceEventDetails");

    private JsonStructureDetector() {}

    static boolean isJson(List<Line> head) {
        return head.get(0).text().matches("(?s)\\s*(\\{.*|\\[\\s*(\\{.*|]\\s*)?)")
                || 2
                                * head.stream()
                                        .filter(line ->
                                                line.text().stripLeading().startsWith("{\""))
                                        .count()
                        > head.size();
    }

    /** Returns empty if there is no record. */
    static Optional<FileStructure> detect(JsonSample sample) {
        Map<String, String> fields = new LinkedHashMap<>();
        addFields(sample.records(), List.of(), fields);
        FileLimits.checkColumnCount(fields.size());
        return fields.isEmpty()
                ? Optional.empty()
                : Optional.of(new FileStructure(
                        Feed.FileFormat.JSON,
                        fields,
                        Optional.empty(),
                        sample.recordsPath().map(KeyPath::toString),
                        Map.of()));
    }

    private static void addFields(List<JsonNode> objects, List<String> parentSteps, Map<String, String> fields) {
        groupByKey(objects).forEach((key, values) -> {
            List<String> steps =
                    Stream.concat(parentSteps.stream(), Stream.of(key)).toList();
            if (steps.size() < MAX_PATH_DEPTH && !FREE_FORM_KEYS.contains(key) && hasStableKeys(values)) {
                addFields(values, steps, fields);
            } else {
                boolean isJson = FREE_FORM_KEYS.contains(key) || values.stream().anyMatch(JsonNode::isContainerNode);
                fields.put(
                        parentSteps.isEmpty() ? key : new KeyPath(steps).toString(),
                        isJson ? "JSON" : FileStructure.TEXT);
            }
        });
    }

    /** Whether all values are objects, and an average one has at least a third of all their keys. */
    private static boolean hasStableKeys(List<JsonNode> values) {
        int keyCount = groupByKey(values).size();
        return keyCount > 0
                && values.stream().allMatch(JsonNode::isObject)
                && 3 * values.stream().mapToInt(JsonNode::size).average().orElse(0) >= keyCount;
    }

    /** Returns the values other than null of each key, in order of first use. */
    private static Map<String, List<JsonNode>> groupByKey(List<JsonNode> objects) {
        Map<String, List<JsonNode>> values = new LinkedHashMap<>();
        objects.forEach(
                object -> object.forEachEntry((key, value) -> values.computeIfAbsent(key, absent -> new ArrayList<>())
                        .addAll(value.isNull() ? List.of() : List.of(value))));
        return values;
    }
}
