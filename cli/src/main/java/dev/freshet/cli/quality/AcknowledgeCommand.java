package dev.freshet.cli.quality;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.cli.framework.ClientCommand;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.TextTable;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "acknowledge",
        description = "Clear the alert of a check's present failures. A new failure raises a new alert.",
        footer = "  freshet quality acknowledge polls sane")
final class AcknowledgeCommand extends ClientCommand {
    @Parameters(index = "0", paramLabel = "TABLE", description = "The table.")
    private String table = "";

    @Parameters(index = "1", paramLabel = "CHECK", description = "The name of the check.")
    private String check = "";

    @Override
    public Integer call() {
        JsonNode response = createClient().post("/v1/quality/acknowledge", Map.of("table", table, "check", check));
        String failureCount = response.path("acknowledged").asText();
        printResult(
                response,
                new TextTable("table", "check", "acknowledged").addRow(table, check, failureCount),
                () -> getTerminal()
                        .printEscaped(
                                "Acknowledged failures of " + check + " on " + table + ": " + failureCount + "."));
        return ExitCode.OK;
    }
}
