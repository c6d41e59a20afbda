package dev.freshet.cli.quality;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.cli.framework.ClientCommand;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.TextTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "checks",
        description =
                "Show the state of each check, with the patterns and examples of its failures. Exit 1 if any fails.",
        footer = "  freshet quality checks polls")
final class ChecksCommand extends ClientCommand {
    @Parameters(paramLabel = "TABLE", arity = "0..1", description = "Default: every table.")
    private @Nullable String table;

    @Override
    public Integer call() {
        JsonNode response = createClient().get("/v1/quality/checks?" + QualityFormats.buildTableParameter(table));
        TextTable rows = new TextTable("table", "check", "kind", "state", "confidence", "violations", "checked at");
        List<JsonNode> failures = new ArrayList<>();
        for (JsonNode check : response.path("checks")) {
            Optional<JsonNode> exception = check.path("failures").valueStream().reduce((older, newer) -> newer);
            exception.ifPresent(failures::add);
            JsonNode shown = exception.orElse(check.path("latest"));
            rows.addRow(
                    check.path("table").asText(),
                    check.path("check").asText(),
                    check.path("kind").asText(),
                    QualityFormats.formatState(check.path("state")),
                    QualityFormats.formatRatio(shown.path("confidence")),
                    shown.path("violations").asText(),
                    shown.path("checkedAt").asText());
        }
        printResult(response, rows, () -> {
            if (response.path("checks").isEmpty()) {
                getTerminal().printEscaped("There are no checks. `freshet quality profile TABLE` proposes some.");
            } else {
                rows.printTable(getTerminal());
                failures.forEach(this::printFailure);
            }
        });
        return failures.isEmpty() ? ExitCode.OK : ExitCode.FAILED;
    }

    private void printFailure(JsonNode exception) {
        getTerminal().printLine("");
        getTerminal().printEscaped(exception.path("message").asText());
        if (!exception.path("tableau").path("patterns").isEmpty()) {
            getTerminal().printLine("");
            QualityFormats.formatTableau(exception.path("tableau")).printTable(getTerminal());
        }
        if (!exception.path("examples").isEmpty()) {
            getTerminal().printLine("\nFor example:");
            QualityFormats.formatRecords(exception.path("examples")).printTable(getTerminal());
        }
    }
}
