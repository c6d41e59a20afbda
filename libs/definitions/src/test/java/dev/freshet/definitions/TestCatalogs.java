package dev.freshet.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.definitions.compile.CatalogCompiler;
import dev.freshet.definitions.compile.ChangeValidator;
import dev.freshet.definitions.compile.CompilationResult;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.engine.SqlEngine;
import dev.freshet.model.catalog.Catalog;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** Compiles definitions for tests, on one engine. */
public final class TestCatalogs {
    public static final String POLLS = """
            files: "polls/{site}/*.csv"
            columns: {polled: timestamp, router: text, octets: bigint}
            time: polled
            """;
    public static final String HOURLY = """
            sql: |
              SELECT date_trunc('hour', polled) AS slot, router,
                sum(octets) AS octets
              FROM polls GROUP BY ALL
            time: slot
            """;
    public static final String DAILY = """
            sql: SELECT date_trunc('day', slot) AS day, sum(octets) AS octets FROM hourly GROUP BY ALL
            time: day
            partition: 1d
            """;

    public static final SqlEngine ENGINE =
            new SqlEngine(new SqlEngine.ResourceLimits(List.of(), Path.of("target", "spill"), 512L << 20, 1));
    public static final CatalogCompiler COMPILER = new CatalogCompiler(ENGINE);

    private TestCatalogs() {}

    /** {@code namesAndTexts} alternates table names and definitions. */
    public static CompilationResult compile(
            Catalog previous, ChangeValidator changeValidator, String... namesAndTexts) {
        List<DefinitionFile> files = IntStream.range(0, namesAndTexts.length / 2)
                .mapToObj(i -> DefinitionFile.of(namesAndTexts[2 * i], namesAndTexts[2 * i + 1]))
                .toList();
        return COMPILER.compile(previous, files, changeValidator);
    }

    public static CompilationResult compile(Catalog previous, String... namesAndTexts) {
        return compile(previous, ChangeValidator.NONE, namesAndTexts);
    }

    /** The next catalog, which must have no problem. */
    public static Catalog apply(Catalog previous, String... namesAndTexts) {
        CompilationResult compiled = compile(previous, namesAndTexts);
        assertThat(compiled.problems()).isEmpty();
        return compiled.toCatalog(previous);
    }

    public static Catalog createThreeLevels() {
        return apply(Catalog.EMPTY, "daily", DAILY, "hourly", HOURLY, "polls", POLLS);
    }

    public static List<String> formatProblems(CompilationResult compiled) {
        return compiled.problems().stream().map(Object::toString).toList();
    }
}
