package dev.freshet.cli.definitions;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.cli.framework.ApiJson;
import dev.freshet.cli.framework.ClientCommand;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.TextFormats;
import dev.freshet.cli.framework.TextTable;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "diff",
        description = "Show how edited definitions would change the stored rows. Nothing is stored.",
        footer = "  freshet diff my-warehouse --from 2025-01-01T00:00:00Z")
public final class DiffCommand extends ClientCommand {
    private static final int MAX_PRINTED_EXAMPLES = 20;

    @Mixin
    private WarehouseDirectory directory = new WarehouseDirectory();

    @Option(
            names = "--from",
            paramLabel = "TIME",
            description = "Compare only rows at or after this time: 2025-01-05T10:00:00Z.")
    private @Nullable Instant from;

    @Option(names = "--to", paramLabel = "TIME", description = "Compare only rows before this time.")
    private @Nullable Instant to;

    @Override
    public Integer call() {
        Map<String, Object> request = new HashMap<>(directory.buildRequest());
        Optional.ofNullable(from).ifPresent(time -> request.put("from", time.toString()));
        Optional.ofNullable(to).ifPresent(time -> request.put("to", time.toString()));
        JsonNode response = getTerminal()
                .withProgress(
                        () -> "Computing the changed tables",
                        () -> createClient().post("/v1/definitions/diff", request));
        JsonNode tables = response.path("tables");
        TextTable rows = new TextTable("table", "added", "removed");
        tables.forEachEntry((name, diff) ->
                rows.addRow(name, ApiJson.toText(diff.path("addedRows")), ApiJson.toText(diff.path("removedRows"))));
        printResult(response, rows, () -> {
            tables.forEachEntry(this::printDiff);
            if (tables.isEmpty()) {
                getTerminal()
                        .printEscaped(
                                "No table would be rebuilt. A server that watches this directory applies each edit when it is saved, so edit a copy.");
            }
        });
        return ExitCode.OK;
    }

    private void printDiff(String table, JsonNode diff) {
        getTerminal()
                .printEscaped(table + ": "
                        + (diff.hasNonNull("addedRows")
                                ? TextFormats.formatCount(diff.path("addedRows").asLong(), "row") + " added, "
                                        + TextFormats.formatCount(
                                                diff.path("removedRows").asLong(), "row") + " removed"
                                : "not compared"));
        diff.path("addedColumns").forEach(column -> getTerminal().printEscaped("  + column " + column.asText()));
        diff.path("removedColumns").forEach(column -> getTerminal().printEscaped("  - column " + column.asText()));
        diff.path("examples")
                .valueStream()
                .limit(MAX_PRINTED_EXAMPLES)
                .forEach(example -> getTerminal()
                        .printEscaped((example.path("change").asText().equals("added") ? "  + " : "  - ")
                                + example.path("row")
                                        .propertyStream()
                                        .map(cell -> cell.getKey() + ": "
                                                + (cell.getValue().isNull() ? "null" : ApiJson.toText(cell.getValue())))
                                        .collect(Collectors.joining(", "))));
        diff.path("notes").forEach(note -> getTerminal().printEscaped("  " + note.asText()));
    }
}
