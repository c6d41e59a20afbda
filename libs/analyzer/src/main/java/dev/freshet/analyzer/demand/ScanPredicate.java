package dev.freshet.analyzer.demand;

import java.util.Map;
import java.util.Optional;

/**
 * The rows of a table whose columns all satisfy their constraints.
 *
 * @param constraints by column name, as in the table's schema
 * @param unboundedBy the construct to report if the time column has no bounds
 */
public record ScanPredicate(String table, Map<String, ValueConstraint> constraints, Optional<String> unboundedBy) {
    static ScanPredicate ofAllRows(String table, String construct) {
        return new ScanPredicate(table, Map.of(), Optional.of(construct));
    }
}
