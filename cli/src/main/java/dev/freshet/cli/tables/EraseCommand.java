package dev.freshet.cli.tables;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.cli.framework.ApiClient;
import dev.freshet.cli.framework.ClientCommand;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.OutputFormat;
import dev.freshet.cli.framework.TextTable;
import java.io.Console;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "erase",
        description = "Remove rows permanently from a table, its dependents and their earlier versions.",
        footer = {
            "  freshet erase orders --where \"customer_id = 42\" --dry-run",
            "  freshet erase orders --where \"customer_id = 42\" --yes"
        })
public final class EraseCommand extends ClientCommand {
    @Parameters(paramLabel = "TABLE", description = "The table's name.")
    private String table = "";

    @Option(
            names = "--where",
            required = true,
            paramLabel = "SQL",
            description = "The condition that selects the rows.")
    private String where = "";

    @Option(names = "--dry-run", description = "Show what would be removed, and remove nothing.")
    private boolean isDryRun;

    @Option(names = "--yes", description = "Do not ask for confirmation on a terminal.")
    private boolean isConfirmed;

    @Override
    public Integer call() {
        JsonNode preview = requestErasure(true);
        if (isDryRun) {
            printResult(preview, toTable(preview), () -> {
                toTable(preview).printTable(getTerminal());
                printOutcome(preview);
            });
            return ExitCode.OK;
        }
        if (getFormat() == OutputFormat.TABLE) {
            toTable(preview).printTable(getTerminal());
        }
        if (!isConfirmed && !confirm()) {
            getTerminal().printNote("Nothing was erased.");
            return ExitCode.FAILED;
        }
        JsonNode report = requestErasure(false);
        printResult(report, toTable(report), () -> printOutcome(report));
        return report.path("pending").isEmpty() ? ExitCode.OK : ExitCode.FAILED;
    }

    private JsonNode requestErasure(boolean isPreview) {
        return getTerminal()
                .withProgress(
                        () -> isPreview ? "Counting the rows" : "Erasing",
                        () -> createClient()
                                .post(
                                        "/v1/tables/" + ApiClient.encode(table) + "/erase?dryRun=" + isPreview,
                                        Map.of("where", where)));
    }

    /** A script has no console, and is not asked. */
    @SuppressWarnings("SystemConsoleNull")
    private boolean confirm() {
        getTerminal().getOut().flush();
        Console console = System.console();
        return console == null
                || "yes".equalsIgnoreCase(console.readLine("This cannot be undone. Type yes to erase: "));
    }

    private static TextTable toTable(JsonNode report) {
        TextTable rows = new TextTable("table", "rows", "rejects");
        report.path("tables")
                .forEach(entry -> rows.addRow(
                        entry.path("table").asText(),
                        entry.hasNonNull("rows") ? entry.path("rows").asText() : "recomputed",
                        entry.path("rejects").asLong()));
        return rows;
    }

    private void printOutcome(JsonNode report) {
        report.path("unreached").forEach(message -> getTerminal().printEscaped("Not reached: " + message.asText()));
        report.path("pending")
                .forEach(message -> getTerminal()
                        .printEscaped(
                                "Incomplete: " + message.asText() + " Run the command again once that is resolved."));
        if (report.hasNonNull("deletedBy")) {
            getTerminal()
                    .printEscaped("Erased. The bytes leave the store by "
                            + report.path("deletedBy").asText() + ".");
        }
    }
}
