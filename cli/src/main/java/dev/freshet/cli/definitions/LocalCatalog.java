package dev.freshet.cli.definitions;

import dev.freshet.definitions.compile.CatalogCompiler;
import dev.freshet.definitions.compile.ChangeValidator;
import dev.freshet.definitions.compile.CompilationResult;
import dev.freshet.definitions.plan.DefinitionAdvisor;
import dev.freshet.definitions.testing.DefinitionTestRunner;
import dev.freshet.definitions.testing.TestOutcome;
import dev.freshet.definitions.yaml.DefinitionDirectory;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.definitions.yaml.DefinitionTestCase;
import dev.freshet.definitions.yaml.TestFileParser;
import dev.freshet.engine.SqlEngine;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.DefinitionProblem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The definitions and tests of a directory, compiled with an engine of this process. */
final class LocalCatalog implements AutoCloseable {
    private static final long ENGINE_MEMORY_BYTES = 1L << 30;

    private final SqlEngine engine;
    private final Catalog catalog;
    private final List<DefinitionTestCase> tests = new ArrayList<>();
    private final List<DefinitionProblem> problems;

    LocalCatalog(DefinitionDirectory directory) {
        // The engine creates this directory only if a test spills, and then removes it.
        Path spillDirectory = Path.of(System.getProperty("java.io.tmpdir"), "freshet-" + UUID.randomUUID());
        engine = new SqlEngine(new SqlEngine.ResourceLimits(List.of(), spillDirectory, ENGINE_MEMORY_BYTES, 1));
        CompilationResult compiled =
                new CatalogCompiler(engine).compile(Catalog.EMPTY, directory.files(), ChangeValidator.NONE);
        catalog = compiled.toCatalog(Catalog.EMPTY);
        problems = new ArrayList<>(directory.problems());
        problems.addAll(compiled.problems());
        Set<String> invalidNames =
                problems.stream().map(DefinitionProblem::table).collect(Collectors.toSet());
        for (DefinitionFile file : directory.testFiles()) {
            TestFileParser.ParsedTests parsed = TestFileParser.parse(file);
            problems.addAll(parsed.problems());
            tests.addAll(invalidNames.contains(file.table()) ? List.of() : parsed.tests());
        }
    }

    Catalog getCatalog() {
        return catalog;
    }

    DefinitionAdvisor createAdvisor() {
        return new DefinitionAdvisor(engine, catalog);
    }

    /** The errors in the definitions and in the syntax of the test files. */
    List<DefinitionProblem> getProblems() {
        return problems;
    }

    /** Runs the tests of the valid tables and views whose names {@code isSelected} accepts. */
    List<TestOutcome> runTests(Predicate<String> isSelected) {
        if (tests.isEmpty()) {
            return List.of();
        }
        DefinitionTestRunner runner = new DefinitionTestRunner(engine, catalog);
        return tests.stream()
                .filter(test -> isSelected.test(test.file().table()))
                .map(runner::run)
                .toList();
    }

    @Override
    public void close() {
        engine.close();
    }
}
