package dev.freshet.quality;

import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.checks.Tableau;
import dev.freshet.checks.ViolationCount;
import dev.freshet.checks.compiler.CheckCompiler;
import dev.freshet.checks.compiler.CheckInput;
import dev.freshet.checks.compiler.CompiledCheck;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.definition.Check;
import dev.freshet.model.schema.Schema;
import dev.freshet.quality.check.ConfidenceCalculator;
import dev.freshet.quality.tableau.TableauGoal;
import dev.freshet.quality.tableau.TableauMiner;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Temporary tables in one session of a single-threaded engine, and checks on them. */
public final class CheckFixture implements AutoCloseable {
    private static final Path RESOURCES = Path.of("src", "test", "resources");
    public static final String HOSPITAL = "FROM read_csv("
            + Sql.formatFileList(List.of(RESOURCES.resolve("hospital/hospital.csv.gz"))) + ", all_varchar = true)";

    private static final SqlEngine ENGINE =
            new SqlEngine(new SqlEngine.ResourceLimits(List.of(RESOURCES), Path.of("target", "spill"), 512L << 20, 1));
    private static final CheckCompiler COMPILER = new CheckCompiler(new SqlValidator(ENGINE));

    public final SqlSession session = ENGINE.openSession();
    public final Map<String, Schema> schemas = new HashMap<>();

    /** The first column is the time column if its type is temporal. */
    public CheckFixture createTable(String name, String query) {
        session.execute("CREATE OR REPLACE TEMP TABLE " + name + " AS " + query);
        Map<String, String> types = new LinkedHashMap<>();
        session.queryList(
                        "DESCRIBE " + name,
                        row -> Map.entry(row.getString("column_name"), row.getString("column_type")))
                .forEach(column -> types.put(column.getKey(), column.getValue()));
        Optional<String> time = types.keySet().stream()
                .findFirst()
                .filter(first -> types.get(first).matches("TIMESTAMP.*|DATE"));
        schemas.put(name, Schema.EMPTY.evolve(types, time));
        return this;
    }

    /** A check on the table {@code t}. */
    public CompiledCheck compileCheck(Check.Constraint constraint, String... by) {
        return compileCheck(new Check("c", constraint, Optional.empty(), 1, List.of(by), Check.OnFail.ALERT));
    }

    public CompiledCheck compileCheck(Check check) {
        return COMPILER.compile(session, "t", check, schemas);
    }

    public CheckInput getInput() {
        return new CheckInput("FROM t", Optional.of("FROM other"));
    }

    public ViolationCount countViolations(Check.Constraint constraint) {
        return ConfidenceCalculator.countViolations(session, compileCheck(constraint), getInput());
    }

    public Tableau mineTableau(CompiledCheck compiled, TableauGoal goal) {
        return TableauMiner.prepareInput(session, compiled, getInput(), Optional.empty())
                .mineTableau(goal);
    }

    public static Check.FunctionalDependency createDependency(String from, String to) {
        return new Check.FunctionalDependency(List.of(from.split(" ")), List.of(to.split(" ")), List.of());
    }

    @Override
    public void close() {
        session.close();
    }
}
