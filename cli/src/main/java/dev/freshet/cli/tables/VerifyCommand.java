package dev.freshet.cli.tables;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.cli.framework.ApiClient;
import dev.freshet.cli.framework.ApiJson;
import dev.freshet.cli.framework.ClientCommand;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.TextFormats;
import dev.freshet.cli.framework.TextTable;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "verify",
        description = "Compare a table with a computation from scratch, and list what differs.",
        footer = "  freshet sync && freshet verify hourly")
public final class VerifyCommand extends ClientCommand {
    @Parameters(paramLabel = "TABLE", description = "The table's name.")
    private String table = "";

    @Override
    public Integer call() {
        JsonNode result = getTerminal()
                .withProgress(
                        () -> "Computing " + table + " from scratch",
                        () -> createClient().post("/v1/tables/" + ApiClient.encode(table) + "/verify", Map.of()));
        boolean ok = result.path("ok").asBoolean();
        boolean whole = result.path("stale").isEmpty() && result.path("frozen").isEmpty();
        TextTable rows = new TextTable("range", "difference", "row");
        for (JsonNode difference : result.path("differences")) {
            String range = TextFormats.formatRange(difference);
            for (String side : List.of("missing", "surplus")) {
                difference.path(side).forEach(row -> rows.addRow(range, side, ApiJson.toText(row)));
            }
            if (difference.path("missing").isEmpty()
                    && difference.path("surplus").isEmpty()) {
                rows.addRow(range, "differs", "");
            }
        }
        printResult(result, rows, () -> {
            if (!result.path("differences").isEmpty()) {
                rows.printTable(getTerminal());
                getTerminal()
                        .printEscaped(table + " differs: "
                                + TextFormats.formatCount(
                                        result.path("missingRows").asLong(), "row") + " missing, "
                                + result.path("surplusRows").asLong() + " surplus. `freshet rebuild " + table
                                + "` recomputes it.");
            }
            if (ok) {
                getTerminal()
                        .printEscaped(table + " equals a computation from scratch"
                                + (whole ? "." : " in the ranges that could be compared."));
            } else if (result.hasNonNull("error")) {
                getTerminal().printEscaped(table + " is not verified. " + ApiJson.toText(result.path("error")));
            }
            printSkippedRanges(result.path("stale"), "they wait for an update");
            printSkippedRanges(result.path("frozen"), "their sources have expired");
        });
        return ok ? ExitCode.OK : ExitCode.FAILED;
    }

    private void printSkippedRanges(JsonNode ranges, String reason) {
        if (!ranges.isEmpty()) {
            getTerminal()
                    .printEscaped("Ranges not compared, as " + reason + ": "
                            + TextFormats.formatList(ranges.valueStream()
                                    .map(TextFormats::formatRange)
                                    .toList()) + ".");
        }
    }
}
