package dev.freshet.checks.compiler;

import java.util.List;

/** A constraint that is evaluated on each row separately. As in SQL's CHECK, NULL counts as satisfied. */
public sealed interface RowConstraint extends CompiledConstraint permits AssertionConstraint, InclusionConstraint {
    String buildCondition(CheckInput rows);

    @Override
    default List<CheckAttribute> grouping() {
        return List.of();
    }

    @Override
    default String buildUnitsSql(CompiledCheck compiled, CheckInput rows, List<CheckAttribute> keys) {
        return "SELECT " + KeySql.buildSelectPrefix(keys) + "1 AS _units, (" + buildCondition(rows)
                + " IS NOT FALSE)::INTEGER AS _kept, " + compiled.buildTimeSql() + " AS _first, "
                + compiled.buildTimeSql() + " AS _last FROM " + compiled.buildSourceSql(rows);
    }

    @Override
    default String buildExamplesSql(CompiledCheck compiled, CheckInput rows, int limit) {
        return "SELECT * FROM " + compiled.buildSourceSql(rows) + " WHERE " + buildCondition(rows) + " IS FALSE LIMIT "
                + limit;
    }
}
