package dev.freshet.cli.tables;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.cli.framework.ApiClient;
import dev.freshet.cli.framework.ApiJson;
import dev.freshet.cli.framework.ClientCommand;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.OutputFormat;
import dev.freshet.cli.framework.Terminal;
import dev.freshet.cli.framework.TextFormats;
import dev.freshet.cli.framework.TextTable;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "status",
        description = "Show the state of every table, or of one and why it is behind.",
        footer = {"  freshet status", "  freshet status hourly", "  freshet status --format json | jq '.tables[].state'"
        })
public final class StatusCommand extends ClientCommand {
    @Parameters(paramLabel = "TABLE", arity = "0..1", description = "The table's name.")
    private @Nullable String table;

    @Override
    public Integer call() {
        if (table == null) {
            printAll(createClient().get("/v1/tables"));
        } else {
            printOne(ApiClient.encode(table));
        }
        return ExitCode.OK;
    }

    private void printAll(JsonNode response) {
        TextTable rows = new TextTable("table", "kind", "state", "rows", "size", "freshness", "safe edge", "error");
        for (JsonNode entry : response.path("tables")) {
            rows.addRow(
                    getText(entry, "name"),
                    getText(entry, "kind"),
                    formatState(entry),
                    getText(entry, "rows"),
                    getFormat() == OutputFormat.CSV
                            ? getText(entry, "bytes")
                            : TextFormats.formatBytes(entry.path("bytes").asLong()),
                    getText(entry, "freshness"),
                    getText(entry, "safeEdge"),
                    getText(entry, "error"));
        }
        printResult(response, rows, () -> {
            rows.printTable(getTerminal());
            response.path("tables")
                    .forEach(entry -> entry.path("warnings")
                            .forEach(warning ->
                                    getTerminal().printEscaped(getText(entry, "name") + ": " + warning.asText())));
            response.path("problems")
                    .forEach(problem -> getTerminal()
                            .printLine(getTerminal().colorize(Terminal.Colour.RED, "Not applied: ")
                                    + Terminal.escapeControls(getText(problem, "file") + ":" + getText(problem, "line")
                                            + ": " + getText(problem, "message"))));
        });
    }

    private void printOne(String segment) {
        ObjectNode response = (ObjectNode) createClient().get("/v1/tables/" + segment);
        Map<String, String> properties = new LinkedHashMap<>();
        properties.put("kind", getText(response, "kind"));
        properties.put("state", getText(response, "state"));
        properties.put("error", getText(response, "error"));
        properties.put(
                "warnings",
                response.path("warnings").valueStream().map(JsonNode::asText).collect(Collectors.joining(" ")));
        if (!getText(response, "state").equals("current")) {
            JsonNode schedule = createClient().get("/v1/schedule/tables/" + segment);
            response.set("schedule", schedule);
            properties.put("why", getText(schedule, "reason"));
            properties.put("behind since", getText(schedule, "behindSince"));
            properties.put("expected wait", getText(schedule, "expectedWait"));
        }
        properties.put(
                "stored",
                TextFormats.formatCount(response.path("rows").asLong(), "row") + " in "
                        + TextFormats.formatCount(response.path("objects").asLong(), "object") + ", "
                        + TextFormats.formatBytes(response.path("bytes").asLong()));
        if (response.hasNonNull("topic")) {
            JsonNode topic = response.path("topic");
            properties.put(
                    "topic",
                    getText(topic, "name") + ", "
                            + TextFormats.formatCount(topic.path("partitions").size(), "partition"));
            properties.put("lag", getText(topic, "lag"));
        }
        properties.put("freshness", getText(response, "freshness"));
        properties.put("safe edge", getText(response, "safeEdge"));
        properties.put("version", getText(response, "version"));
        properties.put("updated at", getText(response, "updatedAt"));
        response.path("reads")
                .forEachEntry((source, bounds) -> properties.put(
                        "reads " + source,
                        "before " + getText(bounds, "before") + ", after " + getText(bounds, "after")));
        properties.values().removeIf(String::isEmpty);

        TextTable rows = new TextTable("table", getText(response, "name"));
        properties.forEach((name, value) -> rows.addRow(name, name.equals("state") ? formatState(response) : value));
        printResult(response, rows);
    }

    private static TextTable.Cell formatState(JsonNode table) {
        String state = getText(table, "state");
        return new TextTable.Cell(
                state,
                switch (state) {
                    case "current" -> Terminal.Colour.GREEN;
                    case "failing" -> Terminal.Colour.RED;
                    default -> Terminal.Colour.YELLOW;
                });
    }

    private static String getText(JsonNode object, String field) {
        return ApiJson.toText(object.path(field));
    }
}
