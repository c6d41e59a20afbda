package dev.freshet.checks.compiler;

import dev.freshet.model.definition.Check;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Rows that agree on the grouping must agree on {@code to}, so each group keeps its most frequent value.
 *
 * @param applies true for a row that matches a pattern of the tableau
 * @param allowed true unless a matching pattern requires another value of {@code to}
 */
public record DependencyConstraint(
        List<CheckAttribute> grouping, List<CheckAttribute> to, String applies, String allowed)
        implements CompiledConstraint {
    /** An attribute that only the tableau names joins the grouping, as it did when the tableau was mined. */
    static DependencyConstraint of(Check.FunctionalDependency dependency, CheckBinder binder) {
        Set<CheckAttribute> grouping = new LinkedHashSet<>(binder.bindAttributes("from", dependency.from()));
        List<CheckAttribute> to = binder.bindAttributes("to", dependency.to());
        List<String> matches = new ArrayList<>();
        List<String> requirements = new ArrayList<>(List.of("true"));
        for (Map<String, Check.PatternTerm> pattern : dependency.tableau()) {
            List<String> left = new ArrayList<>(List.of("true"));
            List<String> right = new ArrayList<>();
            pattern.forEach((name, term) -> {
                CheckAttribute attribute = binder.bindAttribute("tableau", name);
                if (to.contains(attribute)) {
                    right.add(binder.buildMatchCondition(attribute, term));
                } else {
                    grouping.add(attribute);
                    left.add(binder.buildMatchCondition(attribute, term));
                }
            });
            matches.add(joinWithAnd(left));
            if (!right.isEmpty()) {
                requirements.add("(NOT " + joinWithAnd(left) + " OR " + joinWithAnd(right) + ")");
            }
        }
        String applies = matches.isEmpty() ? "true" : "(" + String.join(" OR ", matches) + ")";
        return new DependencyConstraint(List.copyOf(grouping), to, applies, joinWithAnd(requirements));
    }

    @Override
    public String buildUnitsSql(CompiledCheck compiled, CheckInput rows, List<CheckAttribute> keys) {
        return "SELECT " + KeySql.buildNamePrefix(keys)
                + "sum(_rows)::BIGINT AS _units, max(if(_allowed, _rows, 0)) AS _kept,"
                + " min(_first) AS _first, max(_last) AS _last FROM (" + buildValueCountsSql(compiled, rows, keys)
                + ") GROUP BY ALL HAVING count(*) > 0";
    }

    /** The rows that differ from their group's most frequent value. */
    @Override
    public String buildExamplesSql(CompiledCheck compiled, CheckInput rows, int limit) {
        String rank = "row_number() OVER (PARTITION BY " + KeySql.buildNamePrefix(grouping)
                + "0 ORDER BY _allowed DESC, _rows DESC, _first)";
        String agree = KeySql.joinIndexed(to, i -> " AND " + to.get(i).sql() + " IS NOT DISTINCT FROM _odd._v" + i, "");
        return "SELECT * FROM " + compiled.buildSourceSql(rows) + " SEMI JOIN (FROM ("
                + buildValueCountsSql(compiled, rows, grouping)
                + ") QUALIFY " + rank + " > 1 OR NOT _allowed LIMIT " + limit + ") AS _odd ON "
                + KeySql.buildRowMatch(grouping, "_odd") + agree + " LIMIT " + limit;
    }

    private String buildValueCountsSql(CompiledCheck compiled, CheckInput rows, List<CheckAttribute> keys) {
        return "SELECT " + KeySql.buildSelectPrefix(keys)
                + KeySql.joinIndexed(to, i -> to.get(i).sql() + " AS _v" + i + ", ", "") + allowed
                + " AS _allowed, count(*) AS _rows, min(" + compiled.buildTimeSql() + ") AS _first, max("
                + compiled.buildTimeSql()
                + ") AS _last FROM " + compiled.buildSourceSql(rows) + " GROUP BY ALL";
    }

    private static String joinWithAnd(List<String> conditions) {
        return conditions.stream().collect(Collectors.joining(") AND (", "((", "))"));
    }
}
