package dev.freshet.checks.compiler;

import dev.freshet.engine.Sql;
import dev.freshet.model.definition.Check;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRanges;
import java.util.List;
import java.util.Optional;

/** A validated check that is bound to its table's columns. Immutable. */
public final class CompiledCheck {
    private final Check definition;
    private final String table;
    private final Schema schema;
    private final String where;
    private final List<CheckAttribute> by;
    private final CompiledConstraint constraint;
    private final Optional<GroupExtent> groupExtent;

    CompiledCheck(
            Check definition,
            String table,
            Schema schema,
            String where,
            List<CheckAttribute> by,
            CompiledConstraint constraint,
            Optional<GroupExtent> groupExtent) {
        this.definition = definition;
        this.table = table;
        this.schema = schema;
        this.where = where;
        this.by = by;
        this.constraint = constraint;
        this.groupExtent = groupExtent;
    }

    public Check getDefinition() {
        return definition;
    }

    /** Empty if no grouping attribute limits a group's time span. */
    public Optional<GroupExtent> getGroupExtent() {
        return groupExtent;
    }

    /** Whether a group may have rows at any time, so that evaluating it reads the whole table. */
    public boolean spansAllTime() {
        return !(constraint instanceof RowConstraint)
                && groupExtent.isEmpty()
                && schema.time().isPresent();
    }

    /** Whether a slot without rows of a known source is a violating group. */
    public boolean expectsRows() {
        return constraint instanceof AggregateConstraint aggregate && aggregate.expectsRows();
    }

    /** The same check, limited to the rows that satisfy {@code condition}. */
    public CompiledCheck withCondition(String condition) {
        return new CompiledCheck(definition, table, schema, where + " AND " + condition, by, constraint, groupExtent);
    }

    public String getTable() {
        return table;
    }

    public Schema getSchema() {
        return schema;
    }

    public CompiledConstraint getConstraint() {
        return constraint;
    }

    /** The attributes that the check names in {@code by}. */
    public List<CheckAttribute> getTableauAttributes() {
        return by;
    }

    /** The grouping, followed by the {@code extraAttributes} that are not in it. */
    public List<CheckAttribute> getKeys(List<CheckAttribute> extraAttributes) {
        return CheckAttribute.union(constraint.grouping(), extraAttributes);
    }

    /** See {@link CompiledConstraint#buildUnitsSql}. {@code extraAttributes} extend the grouping. */
    public String buildUnitsSql(CheckInput rows, List<CheckAttribute> extraAttributes) {
        return constraint.buildUnitsSql(this, rows, getKeys(extraAttributes));
    }

    /** The SQL of a row's time; in a table without one, a constant. */
    public String buildTimeSql() {
        return "CAST(" + schema.time().map(Sql::quoteIdentifier).orElse("'1970-01-01'") + " AS TIMESTAMP)";
    }

    /** A FROM item with the rows that the check applies to, under the table's name. */
    public String buildSourceSql(CheckInput rows) {
        String name = Sql.quoteIdentifier(table);
        String applicable = "(SELECT * FROM (" + rows.sql() + ") AS " + name + " WHERE " + where + " AND "
                + constraint.applies() + ") AS " + name;
        if (!spansAllTime()
                || constraint instanceof AggregateConstraint
                || rows.focus().equals(TimeRanges.ALL)) {
            return applicable;
        }
        String touched = "SELECT DISTINCT " + KeySql.buildSelectPrefix(constraint.grouping()) + "true AS _touched FROM "
                + applicable
                + " WHERE "
                + Sql.formatRangeCondition(Sql.quoteIdentifier(schema.time().orElseThrow()), rows.focus());
        return "(SELECT * FROM " + applicable + " SEMI JOIN (" + touched + ") AS _groups ON "
                + KeySql.buildRowMatch(constraint.grouping(), "_groups") + ") AS " + name;
    }
}
