package dev.freshet.cli.quality;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.cli.framework.ApiJson;
import dev.freshet.cli.framework.ClientCommand;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.TextFormats;
import dev.freshet.cli.framework.TextTable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "findings",
        description = "List the data that seems missing or extraneous. This needs no checks.",
        footer = "  freshet quality findings polls")
final class FindingsCommand extends ClientCommand {
    @Parameters(
            paramLabel = "TABLE",
            arity = "0..1",
            description = "Look at this table now. Default: all, as last seen.")
    private @Nullable String table;

    @Override
    public Integer call() {
        JsonNode response = createClient().get("/v1/quality/findings?" + QualityFormats.buildTableParameter(table));
        TextTable rows = new TextTable("table", "kind", "start", "end", "sources", "detail");
        for (JsonNode finding : response.path("findings")) {
            long count = finding.path("sourceCount").asLong();
            rows.addRow(
                    finding.path("table").asText(),
                    finding.path("kind").asText(),
                    finding.path("start").asText(),
                    finding.path("end").asText(),
                    count > 2
                            ? TextFormats.formatCount(count, "source")
                            : String.join("; ", ApiJson.toTexts(finding.path("sources"))),
                    finding.path("detail").asText());
        }
        printResult(response, rows, () -> {
            if (response.path("findings").isEmpty()) {
                getTerminal().printEscaped("Nothing seems missing or extraneous.");
            } else {
                rows.printTable(getTerminal());
            }
        });
        return ExitCode.OK;
    }
}
