package dev.freshet.cli.definitions;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.cli.framework.ApiJson;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.ReportingCommand;
import dev.freshet.cli.framework.Terminal;
import dev.freshet.cli.framework.TextFormats;
import dev.freshet.cli.framework.TextTable;
import dev.freshet.definitions.plan.ChangePlan;
import dev.freshet.definitions.plan.DefinitionAdvisor;
import dev.freshet.definitions.yaml.DefinitionDirectory;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.time.Durations;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "check",
        description = "Validate definitions with no server, and print each table's bounds.",
        footer = {"  freshet check my-warehouse", "  freshet check --format json | jq .problems"})
public final class CheckCommand extends ReportingCommand {

    /** A table whose definition is valid. */
    public record ValidTable(
            @JsonProperty("name") String name,
            @JsonProperty("kind") String kind,
            @JsonProperty("reads") Map<String, ChangePlan.SourceBounds> reads,
            @JsonProperty("notes") List<String> notes) {}

    @Mixin
    private WarehouseDirectory directory = new WarehouseDirectory();

    @Override
    public Integer call() {
        DefinitionDirectory read = directory.readDefinitions();
        List<DefinitionProblem> problems = new ArrayList<>();
        List<ValidTable> tables = new ArrayList<>();
        Catalog catalog = getTerminal()
                .withProgress(
                        () -> "Checking " + read.files().size() + " tables", () -> compile(read, tables, problems));

        TextTable rows = buildTable(catalog);
        printResult(
                ApiJson.MAPPER.valueToTree(Map.of(
                        "ok",
                        problems.isEmpty(),
                        "tables",
                        tables,
                        "views",
                        catalog.getLibrary().views().keySet(),
                        "problems",
                        problems)),
                rows,
                () -> {
                    if (!tables.isEmpty() || !catalog.getLibrary().views().isEmpty()) {
                        rows.printTable(getTerminal());
                    }
                    tables.forEach(table -> table.notes()
                            .forEach(note -> getTerminal()
                                    .printLine(getTerminal().colorize(Terminal.Colour.YELLOW, table.name() + ": ")
                                            + Terminal.escapeControls(note))));
                });
        problems.forEach(problem -> getTerminal().printError(problem.toString()));
        getTerminal()
                .printNote(TextFormats.formatCount(tables.size(), "valid table") + ", "
                        + TextFormats.formatCount(problems.size(), "error") + ".");
        return problems.isEmpty() ? ExitCode.OK : ExitCode.FAILED;
    }

    /** Adds the valid tables to {@code tables}. Adds the errors in the definitions, and those of the tests that cannot run, to {@code problems}. */
    private static Catalog compile(
            DefinitionDirectory definitions, List<ValidTable> tables, List<DefinitionProblem> problems) {
        try (LocalCatalog local = new LocalCatalog(definitions)) {
            problems.addAll(local.getProblems());
            local.runTests(name -> true).stream()
                    .flatMap(outcome -> outcome.problem().stream())
                    .distinct()
                    .forEach(problems::add);
            DefinitionAdvisor advisor = local.createAdvisor();
            local.getCatalog()
                    .getTables()
                    .forEach(table -> tables.add(new ValidTable(
                            table.name(),
                            table.getKind(),
                            ChangePlan.SourceBounds.of(table),
                            advisor.getNotes(table))));
            return local.getCatalog();
        }
    }

    private static TextTable buildTable(Catalog catalog) {
        TextTable rows = new TextTable("table", "kind", "time", "partition", "reads", "before", "after");
        for (Table table : catalog.getTables()) {
            String time = table.schema().time().orElse("");
            String partition =
                    time.isEmpty() ? "" : Durations.format(table.definition().partition());
            table.findFeed()
                    .ifPresent(feed -> rows.addRow(
                            table.name(),
                            table.getKind(),
                            time,
                            partition,
                            feed.topic()
                                    .map(source -> "topic " + source.topic().name())
                                    .orElse(feed.files()),
                            "",
                            ""));
            if (table.findFeed().isEmpty() && table.sources().isEmpty()) {
                rows.addRow(table.name(), table.getKind(), time, partition, "", "", "");
            }
            ChangePlan.SourceBounds.of(table)
                    .forEach((source, bounds) -> rows.addRow(
                            table.name(), table.getKind(), time, partition, source, bounds.before(), bounds.after()));
        }
        catalog.getLibrary()
                .views()
                .values()
                .forEach(view -> rows.addRow(view.name(), "view", "", "", String.join(", ", view.tables()), "", ""));
        return rows;
    }
}
