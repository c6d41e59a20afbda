package dev.freshet.engine.result;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The engine's plan of a query, as indented lines that name no file. */
public final class EnginePlanRenderer {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Set<String> HIDDEN_DETAILS = Set.of("Filename(s)", "Function", "Table");
    private static final Set<String> HIDDEN_OPERATORS = Set.of("", "EXECUTE", "RESULT_COLLECTOR", "EXPLAIN_ANALYZE");

    private EnginePlanRenderer() {}

    /** Returns the plan without running the query. */
    public static List<String> explainEstimated(BoundQuery query) {
        return explain(query, "EXPLAIN (FORMAT json) ");
    }

    /** Runs the query, and returns the plan with each operator's row count and time. */
    public static List<String> explainAnalyzed(BoundQuery query) {
        return explain(query, "EXPLAIN (ANALYZE, FORMAT json) ");
    }

    private static List<String> explain(BoundQuery query, String prefix) {
        List<String> lines = new ArrayList<>();
        query.runWrapped(
                prefix,
                "",
                explained -> explained.run(result -> {
                    while (result.next()) {
                        render(JSON.readTree(result.getString(2)), "", lines);
                    }
                }));
        return lines;
    }

    private static void render(JsonNode node, String indent, List<String> lines) {
        if (node.isArray()) {
            node.forEach(child -> render(child, indent, lines));
            return;
        }
        String name = node.path("name").asText(node.path("type").asText("")).strip();
        boolean shown = !HIDDEN_OPERATORS.contains(name);
        if (shown) {
            lines.add(indent + name + formatMetrics(node));
            node.path("extra_info")
                    .propertyStream()
                    .filter(detail -> !HIDDEN_DETAILS.contains(detail.getKey()))
                    .filter(detail -> !formatDetail(detail.getValue()).isEmpty())
                    .forEach(detail ->
                            lines.add(indent + "  | " + detail.getKey() + ": " + formatDetail(detail.getValue())));
        }
        Stream.of("operator", "children")
                .filter(node::has)
                .forEach(below -> render(node.get(below), shown ? indent + "  " : indent, lines));
    }

    private static String formatMetrics(JsonNode operator) {
        return operator.has("timing")
                ? String.format(
                        Locale.ROOT,
                        " (%d rows, %.1f ms)",
                        operator.path("intermediate_rows").asLong(),
                        operator.path("timing").asDouble() * 1000)
                : "";
    }

    private static String formatDetail(JsonNode value) {
        return value.isArray()
                ? value.valueStream().map(JsonNode::asText).collect(Collectors.joining(", "))
                : value.asText();
    }
}
