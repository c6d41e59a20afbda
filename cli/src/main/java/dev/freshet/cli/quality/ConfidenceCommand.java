package dev.freshet.cli.quality;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.cli.framework.ApiJson;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.TextFormats;
import dev.freshet.cli.framework.TextTable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "confidence",
        description = "Measure the fraction of a table that satisfies a check.",
        footer = {
            "  freshet quality confidence polls one_region",
            "  freshet quality confidence polls '{key: [router, polled_at]}' --method sample"
        })
final class ConfidenceCommand extends AnalysisCommand {
    @Parameters(index = "1", paramLabel = "CHECK", description = CHECK_DESCRIPTION)
    private String check = "";

    @Option(names = "--method", paramLabel = "exact|sample|summary", description = "Default: exact.")
    private @Nullable String method;

    @Option(names = "--epsilon", paramLabel = "E", description = "The error that a sample may have. Default: 0.01.")
    private @Nullable Double epsilon;

    @Option(names = "--delta", paramLabel = "D", description = "The probability of a larger error. Default: 0.05.")
    private @Nullable Double delta;

    @Override
    public Integer call() {
        JsonNode response = sendRequest(
                "confidence",
                body -> body.put("check", check)
                        .put("method", method)
                        .put("epsilon", epsilon)
                        .put("delta", delta));
        String confidence = QualityFormats.formatRatio(response.path("confidence"));
        JsonNode error = response.path("error");
        String accuracy = !error.isNumber()
                ? "an estimate with no bound"
                : error.asDouble() == 0 ? "exact" : "within " + error.asText();
        printResult(
                response,
                new TextTable("confidence", "units", "error")
                        .addRow(confidence, response.path("units").asText(), ApiJson.toText(error)),
                () -> getTerminal()
                        .printEscaped(
                                confidence.isEmpty()
                                        ? "There are no rows to evaluate, so the confidence is undefined."
                                        : confidence + " of "
                                                + TextFormats.formatCount(
                                                        response.path("units").asLong(), "unit") + " (" + accuracy
                                                + ")"));
        return ExitCode.OK;
    }
}
