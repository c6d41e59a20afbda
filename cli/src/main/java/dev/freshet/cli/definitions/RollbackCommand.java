package dev.freshet.cli.definitions;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.cli.framework.ApiJson;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.TextTable;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "rollback",
        description = "Apply an earlier version of the definitions. It does not change the files in tables/.",
        footer = {"  freshet rollback && freshet sync", "  freshet rollback --list", "  freshet rollback 12 --dry-run"})
public final class RollbackCommand extends PlanningCommand {
    @Parameters(
            arity = "0..1",
            paramLabel = "VERSION",
            description = "The version to restore. Default: the one before the last change.")
    private Optional<Long> version = Optional.empty();

    @Option(names = "--list", description = "List the versions, and apply nothing.")
    private boolean listsVersions;

    @Option(names = "--dry-run", description = "Print the plan, and apply nothing.")
    private boolean isDryRun;

    @Option(names = "--force", description = "Apply even what loses rows that cannot be recomputed.")
    private boolean force;

    @Override
    public Integer call() {
        if (listsVersions) {
            printVersions(createClient().get("/v1/definitions/versions"));
        } else {
            Map<String, Long> body =
                    version.map(number -> Map.of("version", number)).orElse(Map.of());
            requestPlan(
                    () -> createClient().post("/v1/definitions/rollback?dryRun=" + isDryRun + "&force=" + force, body));
        }
        return ExitCode.OK;
    }

    private void printVersions(JsonNode response) {
        TextTable rows = new TextTable("version", "applied", "changed", "dropped");
        for (JsonNode entry : response.path("versions")) {
            rows.addRow(
                    entry.path("version").asLong(),
                    entry.path("appliedAt").asText(),
                    String.join(" ", ApiJson.toTexts(entry.path("changedTables"))),
                    String.join(" ", ApiJson.toTexts(entry.path("droppedTables"))));
        }
        printResult(response, rows);
    }
}
