package dev.freshet.cli.quality;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.cli.framework.ApiJson;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.TextFormats;
import dev.freshet.cli.framework.TextTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "profile",
        description = "Propose the keys and dependencies that nearly hold, as checks to paste into the definition.",
        footer = "  freshet quality profile polls --confidence 0.99")
final class ProfileCommand extends AnalysisCommand {
    @Option(names = "--columns", paramLabel = "COLUMN", split = ",", description = "Default: all, up to 40.")
    private List<String> columns = new ArrayList<>();

    @Option(
            names = "--confidence",
            paramLabel = "C",
            description = "The minimum confidence of a proposal. Default: 0.95.")
    private @Nullable Double confidence;

    @Override
    public Integer call() {
        JsonNode response = sendRequest(
                "profile", body -> body.put("confidence", confidence).putPOJO("columns", columns));
        TextTable rows = new TextTable("kind", "from", "to", "confidence", "violations");
        for (JsonNode proposal : response.path("proposals")) {
            rows.addRow(
                    proposal.path("kind").asText(),
                    String.join(", ", ApiJson.toTexts(proposal.path("from"))),
                    ApiJson.toText(proposal.path("to")),
                    QualityFormats.formatRatio(proposal.path("confidence")),
                    proposal.path("violations").asText());
        }
        printResult(response, rows, () -> printProposals(response));
        return ExitCode.OK;
    }

    private void printProposals(JsonNode response) {
        String rows = TextFormats.formatCount(response.path("rows").asLong(), "row");
        if (response.path("proposals").isEmpty()) {
            getTerminal().printEscaped("No key or dependency nearly holds in " + rows + ".");
            return;
        }
        getTerminal()
                .printEscaped("# Measured on " + rows
                        + (response.path("complete").asBoolean()
                                ? "."
                                : ". There were more candidates; narrow them with --columns."));
        getTerminal().printEscaped("checks:");
        response.path("proposals").forEach(proposal -> getTerminal().printEscaped("  " + formatCheck(proposal)));
    }

    private static String formatCheck(JsonNode proposal) {
        JsonNode from = proposal.path("from");
        JsonNode to = proposal.path("to");
        String left = from.isEmpty() ? "nothing" : String.join("_", ApiJson.toTexts(from));
        String name = (to.isTextual() ? left + "_decides_" + to.asText() : "unique_" + left)
                .toLowerCase(Locale.ROOT)
                .replaceAll("\\W+", "_");
        String constraint = to.isTextual() ? "fd: {from: " + from + ", to: [" + to + "]}" : "key: " + from;
        long violations = proposal.path("violations").asLong();
        return name + ": {" + constraint
                + (violations == 0
                        ? "}"
                        : ", confidence: " + QualityFormats.formatRatio(proposal.path("confidence"))
                                + "}  # violated by " + TextFormats.formatCount(violations, "row"));
    }
}
