package dev.freshet.checks.compiler;

import dev.freshet.engine.Sql;
import dev.freshet.model.definition.Check;
import java.util.List;

/** Each row must match a row of another table. As with SQL foreign keys, a row with a NULL needs no match. */
public record InclusionConstraint(List<CheckAttribute> columns, String table, List<CheckAttribute> to)
        implements RowConstraint {
    static InclusionConstraint of(Check.Inclusion inclusion, CheckBinder binder) {
        CheckBinder other = binder.forTable(inclusion.table());
        return new InclusionConstraint(
                inclusion.columns().stream()
                        .map(column -> binder.bindAttribute("columns", column))
                        .toList(),
                other.getTable(),
                inclusion.to().stream()
                        .map(column -> other.bindAttribute("to", column))
                        .toList());
    }

    @Override
    public List<CheckAttribute> getDefaultTableauAttributes() {
        return columns.stream().distinct().toList();
    }

    @Override
    public String buildCondition(CheckInput rows) {
        String matched = KeySql.joinIndexed(columns, this::buildMatchCondition, " AND ");
        String unknown = KeySql.joinIndexed(columns, i -> columns.get(i).sql() + " IS NULL OR ", "");
        return "(" + unknown + "EXISTS (SELECT 1 FROM ("
                + buildTargetsSql(rows.referenced().orElseThrow()) + ") AS _target WHERE " + matched + "))";
    }

    /** Selects the referenced values from {@code referenced}, a query with the other table's columns. */
    public String buildTargetsSql(String referenced) {
        return "SELECT " + KeySql.buildSelectPrefix(to) + "FROM (" + referenced + ") AS " + Sql.quoteIdentifier(table);
    }

    /** Text is compared with other types as text. The engine would cast the text, and fail on the violating rows. */
    private String buildMatchCondition(int index) {
        String cast = columns.get(index).type().equals("VARCHAR")
                        || to.get(index).type().equals("VARCHAR")
                ? "::VARCHAR"
                : "";
        return columns.get(index).sql() + cast + " = _target." + KeySql.getName(index) + cast;
    }
}
