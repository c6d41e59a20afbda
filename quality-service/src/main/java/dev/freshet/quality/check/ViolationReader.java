package dev.freshet.quality.check;

import dev.freshet.checks.compiler.AggregateConstraint;
import dev.freshet.checks.compiler.CheckAttribute;
import dev.freshet.checks.compiler.CheckBinder;
import dev.freshet.checks.compiler.CheckInput;
import dev.freshet.checks.compiler.CompiledCheck;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.definition.Check;
import dev.freshet.quality.engine.JsonRowReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads the violating rows or groups of a check that match one pattern of its tableau. */
public final class ViolationReader {
    private ViolationReader() {}

    /**
     * Whole groups are evaluated before the pattern is applied, because a row may conflict with rows that the pattern
     * excludes.
     *
     * @param compiled its {@code by} lists the pattern's attributes
     */
    public static List<Map<String, Object>> readViolations(
            SqlSession session,
            CompiledCheck compiled,
            CheckInput rows,
            Map<String, Check.PatternTerm> pattern,
            int limit) {
        boolean isAggregate = compiled.getConstraint() instanceof AggregateConstraint;
        List<String> rowConditions = new ArrayList<>(List.of("true"));
        List<String> violationConditions = new ArrayList<>(List.of("true"));
        List<Check.PatternTerm> terms =
                compiled.getDefinition().by().stream().map(pattern::get).toList();
        if (compiled.getTableauAttributes().size() < terms.size()) {
            throw CheckBinder.createInvalidCheckError("`pattern` names an attribute twice.");
        }
        for (int i = 0; i < terms.size(); i++) {
            CheckAttribute attribute = compiled.getTableauAttributes().get(i);
            if (!isAggregate) {
                violationConditions.add(CheckBinder.buildMatchCondition(session, attribute, terms.get(i)));
            } else if (compiled.getConstraint().grouping().contains(attribute)) {
                CheckAttribute column =
                        new CheckAttribute(attribute.name(), Sql.quoteIdentifier(attribute.name()), attribute.type());
                violationConditions.add(CheckBinder.buildMatchCondition(session, column, terms.get(i)));
            } else {
                // A group has no such value, so the attribute splits groups, as it did for the tableau.
                rowConditions.add(CheckBinder.buildMatchCondition(session, attribute, terms.get(i)));
            }
        }
        String violationsSql = compiled.getConstraint()
                .buildExamplesSql(compiled.withCondition(String.join(" AND ", rowConditions)), rows, Integer.MAX_VALUE);
        return JsonRowReader.readTruncatedRows(
                session,
                "FROM (" + violationsSql + ") AS " + Sql.quoteIdentifier(compiled.getTable()) + " WHERE "
                        + String.join(" AND ", violationConditions) + " LIMIT " + limit);
    }
}
