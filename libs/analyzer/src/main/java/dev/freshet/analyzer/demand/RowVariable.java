package dev.freshet.analyzer.demand;

import dev.freshet.engine.SqlType;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The value of a column or an expression in one row.
 *
 * @param id identifies its owner: ids ascend in translation order, so those below a node's first id belong to enclosing queries,
 *     and a function of one variable has that variable's id
 * @param serial unique in the query
 * @param origin the construct that computes it, if the analysis does not model that; otherwise empty
 */
record RowVariable(int id, int serial, SqlType type, String origin) {
    /** Each casts to the next without loss, because the engine runs in UTC. */
    private static final List<SqlType> TIME_TYPES = List.of(SqlType.DATE, SqlType.TIMESTAMP, SqlType.TIMESTAMPTZ);

    /** The type in which the engine compares or unions the values, if the conversion changes none of them. */
    static Optional<SqlType> findCommonType(List<RowVariable> variables) {
        List<SqlType> types =
                variables.stream().map(RowVariable::type).distinct().toList();
        return TIME_TYPES.containsAll(types)
                ? types.stream().max(Comparator.comparingInt(TIME_TYPES::indexOf))
                : Optional.of(types.get(0)).filter(type -> types.size() == 1 && type.isKnown());
    }

    boolean isTime() {
        return type.isTime();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof RowVariable variable && variable.serial == serial;
    }

    @Override
    public int hashCode() {
        return serial;
    }
}
