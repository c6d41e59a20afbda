package dev.freshet.cli.quality;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.TextTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "tableau",
        description = "Find a few patterns that tell where a check fails, or where it holds.",
        footer = {
            "  freshet quality tableau polls enough --by router,kind --confidence 0.05",
            "  freshet quality tableau sales '{fd: {from: [name, country], to: [price]}}' --kind hold"
        })
final class TableauCommand extends AnalysisCommand {
    @Parameters(index = "1", paramLabel = "CHECK", description = CHECK_DESCRIPTION)
    private String check = "";

    @Option(names = "--kind", paramLabel = "fail|hold", description = "Default: fail.")
    private @Nullable String kind;

    /** A comma inside parentheses belongs to an expression. */
    @Option(
            names = "--by",
            paramLabel = "ATTRIBUTE",
            split = "\\s*,\\s*(?![^(]*\\))",
            splitSynopsisLabel = ",",
            description = "Columns or expressions. Default: the check's `by`, or its grouping.")
    private List<String> by = new ArrayList<>();

    @Option(
            names = "--confidence",
            paramLabel = "C",
            description =
                    "The maximum of a failing pattern (default: 0.5), or the minimum of a holding one (default: the check's).")
    private @Nullable Double confidence;

    @Option(
            names = "--support",
            paramLabel = "S",
            description = "The fraction of all units to cover. Default for hold: 0.9.")
    private @Nullable Double support;

    @Option(
            names = "--violations",
            paramLabel = "V",
            description = "The fraction of violations to cover. Default for fail: 0.9.")
    private @Nullable Double violations;

    @Option(
            names = "--ordered",
            paramLabel = "ATTRIBUTE",
            description = "Which attribute may hold ranges; '' for none. Default: the first time.")
    private @Nullable String ordered;

    @Option(names = "--limit", paramLabel = "N", description = "The maximum number of patterns. Default: 50.")
    private int limit = 50;

    @Override
    public Integer call() {
        JsonNode response = sendRequest(
                "tableau",
                body -> body.put("check", check)
                        .put("kind", kind)
                        .put("confidence", confidence)
                        .put("support", support)
                        .put("violations", violations)
                        .put("ordered", ordered)
                        .put("limit", limit)
                        .putPOJO("by", by));
        TextTable rows = QualityFormats.formatTableau(response);
        printResult(response, rows, () -> printTableau(response, rows));
        return ExitCode.OK;
    }

    private void printTableau(JsonNode response, TextTable rows) {
        boolean complete = response.path("complete").asBoolean();
        if (response.path("patterns").isEmpty()) {
            getTerminal()
                    .printEscaped(
                            complete
                                    ? "There is nothing to cover."
                                    : "No pattern reaches that confidence; try another --confidence or --by.");
            return;
        }
        rows.printTable(getTerminal());
        getTerminal().printLine("");
        getTerminal()
                .printEscaped(
                        "Together: support " + QualityFormats.formatRatio(response.path("support")) + ", confidence "
                                + QualityFormats.formatRatio(response.path("confidence"))
                                + (complete
                                        ? "."
                                        : ". The requested coverage was not reached: no candidate pattern remains, or --limit was reached."));
        if (response.path("cfd").isObject()) {
            getTerminal().printLine("\nAs a check:\n");
            getTerminal().printEscaped("  holds_here: " + response.path("cfd"));
        }
    }
}
