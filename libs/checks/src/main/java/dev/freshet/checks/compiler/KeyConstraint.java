package dev.freshet.checks.compiler;

import dev.freshet.engine.Sql;
import java.util.List;

/** No two rows may agree on the attributes, so one row of each group is kept. */
public record KeyConstraint(List<CheckAttribute> grouping) implements CompiledConstraint {
    @Override
    public String buildUnitsSql(CompiledCheck compiled, CheckInput rows, List<CheckAttribute> keys) {
        return "SELECT " + KeySql.buildSelectPrefix(keys) + "count(*) AS _units, 1 AS _kept, min("
                + compiled.buildTimeSql() + ") AS _first, max(" + compiled.buildTimeSql() + ") AS _last FROM "
                + compiled.buildSourceSql(rows) + " GROUP BY ALL";
    }

    /** The rows of a group are adjacent. */
    @Override
    public String buildExamplesSql(CompiledCheck compiled, CheckInput rows, int limit) {
        return "SELECT * FROM " + compiled.buildSourceSql(rows) + " SEMI JOIN (FROM ("
                + buildUnitsSql(compiled, rows, grouping)
                + ") WHERE _units > 1 LIMIT " + limit + ") AS _repeated ON "
                + KeySql.buildRowMatch(grouping, "_repeated")
                + " ORDER BY " + Sql.join(grouping, CheckAttribute::sql) + " LIMIT " + limit;
    }
}
