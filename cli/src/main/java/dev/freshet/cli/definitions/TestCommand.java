package dev.freshet.cli.definitions;

import dev.freshet.cli.framework.BaseCommand;
import dev.freshet.cli.framework.ExitCode;
import dev.freshet.cli.framework.Terminal;
import dev.freshet.cli.framework.TextFormats;
import dev.freshet.definitions.testing.TestOutcome;
import dev.freshet.definitions.yaml.DefinitionTestCase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "test",
        description = "Run the *.test.yaml files on their fixed rows, with no server.",
        footer = {"  freshet test my-warehouse", "  freshet test --table daily --junit report.xml"})
public final class TestCommand extends BaseCommand {
    private static final int MAX_PRINTED_DIFFERENCES = 40;

    @Mixin
    private WarehouseDirectory directory = new WarehouseDirectory();

    @Option(
            names = "--table",
            paramLabel = "NAME",
            description = "Run only the tests of this table or view. May be repeated.")
    private List<String> tables = new ArrayList<>();

    @Option(names = "--junit", paramLabel = "FILE", description = "Also write the results as JUnit XML.")
    private @Nullable Path junitFile;

    @Override
    public Integer call() {
        Terminal terminal = getTerminal();
        try (LocalCatalog local = new LocalCatalog(directory.readDefinitions())) {
            List<TestOutcome> outcomes =
                    local.runTests(name -> tables.isEmpty() || tables.stream().anyMatch(name::equalsIgnoreCase));
            outcomes.stream().filter(outcome -> !outcome.isPassed()).forEach(this::printFailure);
            local.getProblems().forEach(problem -> terminal.printError(problem.toString()));
            List<String> untested = tables.stream()
                    .filter(name -> outcomes.stream()
                            .noneMatch(outcome -> outcome.test().file().table().equalsIgnoreCase(name)))
                    .toList();
            untested.forEach(name ->
                    terminal.printError("No test of '" + name + "' ran. Its tests belong in " + name + ".test.yaml."));
            if (junitFile != null) {
                JUnitReport.write(junitFile, outcomes, local.getProblems());
            }
            long failureCount =
                    outcomes.stream().filter(outcome -> !outcome.isPassed()).count();
            terminal.printEscaped(TextFormats.formatCount(outcomes.size() - failureCount, "test") + " passed, "
                    + failureCount + " failed."
                    + (outcomes.isEmpty() && local.getProblems().isEmpty()
                            ? " The tests of a table NAME belong in tables/NAME.test.yaml."
                            : ""));
            return failureCount == 0 && local.getProblems().isEmpty() && untested.isEmpty()
                    ? ExitCode.OK
                    : ExitCode.FAILED;
        }
    }

    private void printFailure(TestOutcome outcome) {
        DefinitionTestCase test = outcome.test();
        getTerminal()
                .printEscaped("FAIL " + test.file().table() + ": " + test.name() + " ("
                        + test.file().path() + ":" + test.line() + ")");
        List<String> differences = outcome.describeDifferences();
        differences.stream()
                .limit(MAX_PRINTED_DIFFERENCES)
                .forEach(line -> getTerminal().printEscaped("  " + line));
        if (differences.size() > MAX_PRINTED_DIFFERENCES) {
            getTerminal().printEscaped("  and " + (differences.size() - MAX_PRINTED_DIFFERENCES) + " more");
        }
    }
}
