package dev.freshet.cli.quality;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.cli.framework.ClientCommand;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.TextTable;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "release",
        description = "Let readers and dependents see an update that a check holds, as it is.",
        footer = "  freshet quality release polls")
final class ReleaseCommand extends ClientCommand {
    @Parameters(paramLabel = "TABLE", description = "The table.")
    private String table = "";

    @Override
    public Integer call() {
        JsonNode response = createClient().post("/v1/quality/release", Map.of("table", table));
        String version = response.path("version").asText();
        printResult(
                response,
                new TextTable("table", "version").addRow(table, version),
                () -> getTerminal().printEscaped("Released version " + version + " of " + table + "."));
        return ExitCode.OK;
    }
}
