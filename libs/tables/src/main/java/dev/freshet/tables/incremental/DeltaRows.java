package dev.freshet.tables.incremental;

import dev.freshet.analyzer.incremental.OperatorSql;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A signed delta that is not known to be empty.
 *
 * @param sql a query with an operator's columns and {@link OperatorSql#WEIGHT}
 * @param hasDeletions false only if every weight is 1
 * @param rowCount present if the delta is consolidated: it is in a temporary table, and no row has both weights
 */
record DeltaRows(String sql, boolean hasDeletions, OptionalLong rowCount) {
    DeltaRows(String sql, boolean hasDeletions) {
        this(sql, hasDeletions, OptionalLong.empty());
    }

    static Optional<DeltaRows> unionOf(List<DeltaRows> parts) {
        return parts.size() <= 1
                ? parts.stream().findFirst()
                : Optional.of(new DeltaRows(
                        OperatorSql.unionAll(parts.stream().map(DeltaRows::sql).toList()),
                        parts.stream().anyMatch(DeltaRows::hasDeletions)));
    }
}
