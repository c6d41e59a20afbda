package dev.freshet.cli.definitions;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.cli.framework.ApiJson;
import dev.freshet.cli.framework.ClientCommand;
import dev.freshet.cli.framework.Terminal;
import dev.freshet.cli.framework.TextFormats;
import dev.freshet.cli.framework.TextTable;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Sends a directory's definitions to the server, and prints the returned plan. */
abstract class PlanningCommand extends ClientCommand {
    private static final String INDENT = "    ";

    protected JsonNode sendDefinitions(WarehouseDirectory directory, String options) {
        Map<String, Object> request = directory.buildRequest();
        return requestPlan(() -> createClient().put("/v1/definitions?" + options, request));
    }

    /** Runs {@code request} and prints the plan that it returns. */
    protected JsonNode requestPlan(Supplier<JsonNode> request) {
        JsonNode plan = getTerminal().withProgress(() -> "Analysing the definitions", request);
        TextTable rows = new TextTable("table", "action", "because", "partitions", "files", "rows", "bytes", "loses");
        for (JsonNode step : plan.path("tables")) {
            rows.addRow(Stream.of(
                            "/name",
                            "/action",
                            "/because",
                            "/work/partitions",
                            "/work/files",
                            "/work/rows",
                            "/work/bytes",
                            "/loses")
                    .map(field -> step.at(field).isArray()
                            ? String.join(" ", ApiJson.toTexts(step.at(field)))
                            : ApiJson.toText(step.at(field)))
                    .toArray());
        }
        printResult(plan, rows, () -> printPlan(plan));
        return plan;
    }

    private void printPlan(JsonNode plan) {
        plan.path("tables").forEach(this::printStep);
        if (!plan.path("kept").isEmpty()) {
            getTerminal()
                    .printEscaped("Not among these definitions, and still running until dropped: "
                            + TextFormats.formatList(ApiJson.toTexts(plan.path("kept"))) + ".");
        }
        int changes = plan.path("tables").size();
        String outcome = plan.path("applied").asBoolean() ? "Applied: " : "Nothing was applied. The plan: ";
        getTerminal()
                .printEscaped(
                        changes == 0
                                ? "Nothing changes."
                                : outcome + TextFormats.formatCount(changes, "table") + " affected, "
                                        + plan.path("unchanged").asInt() + " unchanged.");
        plan.path("notes").forEach(note -> getTerminal().printEscaped(note.asText()));
    }

    private void printStep(JsonNode step) {
        Terminal terminal = getTerminal();
        String action = step.path("action").asText();
        String because = String.join(", ", ApiJson.toTexts(step.path("because")));
        String what = Set.of("view", "macros").contains(step.path("kind").asText())
                ? describeLibraryStep(action, step.path("kind").asText())
                : switch (action) {
                    case "create" -> "is a new " + step.path("kind").asText() + " table";
                    case "replace" -> "is replaced, for a change of " + because;
                    case "rebuild" -> "is rebuilt, for a change of " + because;
                    case "follow" -> "follows where its sources' rows turn out to differ";
                    default -> "changes its settings and keeps its rows";
                };
        terminal.printLine(terminal.colorize(
                        Terminal.Colour.BOLD, step.path("name").asText()) + " " + Terminal.escapeControls(what));
        if (!action.equals("follow") && !action.equals("update")) {
            step.path("reads")
                    .forEachEntry((source, bounds) -> terminal.printEscaped(INDENT + "reads " + source + ": before "
                            + bounds.path("before").asText() + ", after "
                            + bounds.path("after").asText()));
        }
        if (step.at("/work/rows").asLong() > 0) {
            terminal.printEscaped(
                    INDENT + (action.equals("follow") ? "at most, " : "") + formatWork(step.path("work")));
        }
        step.path("frozen")
                .forEach(range -> terminal.printEscaped(INDENT + "frozen: " + TextFormats.formatRange(range)
                        + " keeps its rows, with any new column NULL, as its sources have expired"));
        ApiJson.toTexts(step.path("notes"))
                .forEach(note -> terminal.printLine(INDENT + terminal.colorize(Terminal.Colour.YELLOW, note)));
        if (step.hasNonNull("loses")) {
            terminal.printLine(INDENT
                    + terminal.colorize(Terminal.Colour.RED, step.path("loses").asText() + " This needs --force."));
        }
    }

    private static String describeLibraryStep(String action, String kind) {
        String what = kind.equals("view") ? "view" : "file of macros";
        return switch (action) {
            case "create" -> "is a new " + what;
            case "replace" -> "becomes a view, and its stored rows are deleted";
            default -> "is a changed " + what;
        };
    }

    private static String formatWork(JsonNode work) {
        String size = TextFormats.formatCount(work.path("rows").asLong(), "row") + ", "
                + TextFormats.formatBytes(work.path("bytes").asLong());
        String range = work.hasNonNull("range") ? ", " + TextFormats.formatRange(work.path("range")) + "," : "";
        return work.path("files").asLong() > 0
                ? "reads " + TextFormats.formatCount(work.path("files").asLong(), "file") + " again: " + size
                : "computes " + TextFormats.formatCount(work.path("partitions").asLong(), "partition") + range
                        + " from " + size;
    }
}
