package dev.freshet.cli.quality;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.cli.framework.ApiClient;
import dev.freshet.cli.framework.ClientCommand;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.TextFormats;
import dev.freshet.cli.framework.TextTable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "results",
        description = "List past runs of checks, newest first.",
        footer = "  freshet quality results polls --check sane")
final class ResultsCommand extends ClientCommand {
    @Parameters(paramLabel = "TABLE", arity = "0..1", description = "Default: every table.")
    private @Nullable String table;

    @Option(names = "--check", paramLabel = "NAME", description = "Only this check.")
    private @Nullable String check;

    @Option(names = "--limit", paramLabel = "N", description = "The maximum number of results. Default: 20.")
    private int limit = 20;

    @Override
    public Integer call() {
        JsonNode response = createClient()
                .get("/v1/quality/results?limit=" + limit + (check == null ? "" : "&check=" + ApiClient.encode(check))
                        + "&" + QualityFormats.buildTableParameter(table));
        TextTable rows = new TextTable(
                "checked at", "table", "version", "check", "state", "confidence", "units", "violations", "ranges");
        for (JsonNode result : response.path("results")) {
            rows.addRow(
                    result.path("checkedAt").asText(),
                    result.path("table").asText(),
                    result.path("version").asText(),
                    result.path("check").asText(),
                    QualityFormats.formatState(result.path("state")),
                    QualityFormats.formatRatio(result.path("confidence")),
                    result.path("units").asText(),
                    result.path("violations").asText(),
                    TextFormats.formatList(result.path("ranges")
                            .valueStream()
                            .map(TextFormats::formatRange)
                            .toList()));
        }
        printResult(response, rows);
        return ExitCode.OK;
    }
}
