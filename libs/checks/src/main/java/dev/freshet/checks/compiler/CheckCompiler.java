package dev.freshet.checks.compiler;

import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.definition.Check;
import dev.freshet.model.schema.Schema;
import java.util.Map;
import java.util.Optional;

/** Validates the SQL of checks and binds it to their tables' columns. Thread-safe. */
public final class CheckCompiler {
    /** With n attributes, each combination of values matches up to 2^n patterns. */
    public static final int MAX_TABLEAU_ATTRIBUTES = 10;

    private static final int MAX_GROUPING_ATTRIBUTES = 64;

    private final SqlValidator validator;

    public CheckCompiler(SqlValidator validator) {
        this.validator = validator;
    }

    /**
     * Compiles a check, or throws {@code invalid_check}. It reads no data.
     *
     * @param schemas by table name: the checked table, and any table that the check references
     */
    public CompiledCheck compile(SqlSession session, String table, Check check, Map<String, Schema> schemas) {
        CheckBinder binder = new CheckBinder(validator, session, table, schemas);
        if (check.by().size() > MAX_TABLEAU_ATTRIBUTES) {
            throw CheckBinder.createInvalidCheckError(
                    "`by` has " + check.by().size() + " attributes; the limit is " + MAX_TABLEAU_ATTRIBUTES + ".");
        }
        CompiledConstraint constraint = compileConstraint(check.constraint(), binder);
        if (constraint.grouping().size() > MAX_GROUPING_ATTRIBUTES) {
            throw CheckBinder.createInvalidCheckError(
                    "A check may group by at most " + MAX_GROUPING_ATTRIBUTES + " attributes.");
        }
        CompiledCheck compiled = new CompiledCheck(
                check,
                table,
                binder.getSchema(),
                check.where().map(where -> binder.bindCondition("where", where)).orElse("true"),
                binder.bindAttributes("by", check.by()),
                constraint,
                binder.findGroupExtent(constraint.grouping()));
        CheckInput emptyInput = new CheckInput(
                binder.buildEmptyQuery(),
                check.constraint() instanceof Check.Inclusion inclusion
                        ? Optional.of(binder.forTable(inclusion.table()).buildEmptyQuery())
                        : Optional.empty());
        binder.validateQuery("The check", compiled.buildUnitsSql(emptyInput, compiled.getTableauAttributes()));
        return compiled;
    }

    private static CompiledConstraint compileConstraint(Check.Constraint constraint, CheckBinder binder) {
        if (constraint instanceof Check.FunctionalDependency dependency) {
            return DependencyConstraint.of(dependency, binder);
        }
        if (constraint instanceof Check.UniqueKey key) {
            return new KeyConstraint(binder.bindAttributes("key", key.attributes()));
        }
        if (constraint instanceof Check.GroupCondition aggregate) {
            return AggregateConstraint.of(aggregate, binder);
        }
        if (constraint instanceof Check.Inclusion inclusion) {
            return InclusionConstraint.of(inclusion, binder);
        }
        return new AssertionConstraint(binder.bindCondition("assert", ((Check.Assertion) constraint).condition()));
    }
}
