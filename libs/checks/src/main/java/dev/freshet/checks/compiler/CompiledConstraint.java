package dev.freshet.checks.compiler;

import java.util.List;

/** The SQL that is particular to one kind of constraint. */
public sealed interface CompiledConstraint
        permits RowConstraint, KeyConstraint, DependencyConstraint, AggregateConstraint {
    /** Rows that agree on these attributes are evaluated together. */
    List<CheckAttribute> grouping();

    /** The tableau attributes of a check without {@code by}. */
    default List<CheckAttribute> getDefaultTableauAttributes() {
        return grouping();
    }

    /** The condition under which the constraint applies to a row. */
    default String applies() {
        return "true";
    }

    /**
     * A query with one row for each group, or for each input row if there is no grouping. Its columns are the keys from
     * {@code _k0}, {@code _units}, {@code _kept}, and the times {@code _first} and {@code _last}. The engine does not
     * compute unused columns.
     *
     * @param keys starts with the grouping
     */
    String buildUnitsSql(CompiledCheck compiled, CheckInput rows, List<CheckAttribute> keys);

    /** A query for at most {@code limit} violating rows or groups. */
    String buildExamplesSql(CompiledCheck compiled, CheckInput rows, int limit);
}
