package dev.freshet.cli.tables;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.cli.framework.ApiClient;
import dev.freshet.cli.framework.ClientCommand;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.TextFormats;
import dev.freshet.cli.framework.TextTable;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "sync",
        description = "Wait until the definitions and every file that has landed are reflected in every table.",
        footer = "  cp polls.csv my-warehouse/feeds/ && freshet sync --timeout 5m")
public final class SyncCommand extends ClientCommand {
    @Option(names = "--timeout", paramLabel = "DURATION", description = "How long to wait. Default: 60s.")
    private String timeout = "60s";

    @Parameters(paramLabel = "TABLE", arity = "0..*", description = "Wait only for these tables and their sources.")
    private List<String> tableNames = List.of();

    @Override
    public Integer call() {
        JsonNode response = getTerminal()
                .withProgress(
                        this::describeProgress,
                        () -> createClient()
                                .post(
                                        "/v1/sync?timeout=" + ApiClient.encode(timeout)
                                                + (tableNames.isEmpty()
                                                        ? ""
                                                        : "&tables=" + ApiClient.encode(String.join(",", tableNames))),
                                        Map.of()));
        JsonNode warnings = response.path("warnings");
        printResult(response, new TextTable("synced").addRow(true), () -> {
            warnings.forEachEntry((table, messages) ->
                    messages.forEach(message -> getTerminal().printEscaped(table + ": " + message.asText())));
            getTerminal()
                    .printEscaped(
                            tableNames.isEmpty()
                                    ? (warnings.isEmpty()
                                            ? "Every table is up to date."
                                            : "All other files are reflected in every table.")
                                    : (warnings.isEmpty() ? "Up to date: " : "All other files are reflected in: ")
                                            + String.join(", ", tableNames) + ".");
        });
        return ExitCode.OK;
    }

    private String describeProgress() {
        List<JsonNode> tables =
                createClient().get("/v1/tables").path("tables").valueStream().toList();
        long stale = tables.stream()
                .filter(table -> table.path("state").asText().equals("stale"))
                .count();
        long rows =
                tables.stream().mapToLong(table -> table.path("rows").asLong()).sum();
        return "Waiting: " + stale + " of " + TextFormats.formatCount(tables.size(), "table") + " behind, "
                + TextFormats.formatCount(rows, "row") + " stored";
    }
}
