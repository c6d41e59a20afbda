package dev.freshet.propagator.erase;

import dev.freshet.analyzer.plan.ColumnLineage;
import dev.freshet.analyzer.plan.LogicalPlan;
import dev.freshet.analyzer.plan.UnsupportedPlanException;
import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.schema.Schema;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A table that an erasure concerns.
 *
 * @param columns from each column of the erasure's condition to this table's copy of it; absent if it lacks one
 */
record ErasureTarget(Table table, Optional<Map<String, String>> columns) {
    /** {@code root} and its transitive dependents, in topological order. */
    static List<ErasureTarget> findAll(
            Catalog catalog, Table root, List<String> conditionColumns, SqlValidator validator) {
        Map<String, ErasureTarget> targets = new LinkedHashMap<>();
        targets.put(
                root.name(),
                new ErasureTarget(
                        root,
                        Optional.of(conditionColumns.stream().collect(Collectors.toMap(name -> name, name -> name)))));
        for (Table table : catalog.getTables()) {
            if (!table.equals(root)
                    && table.sources().stream().anyMatch(source -> targets.containsKey(source.name()))) {
                targets.put(
                        table.name(),
                        new ErasureTarget(table, findCopies(catalog, table, conditionColumns, targets, validator)));
            }
        }
        return List.copyOf(targets.values());
    }

    private static Optional<Map<String, String>> findCopies(
            Catalog catalog,
            Table table,
            List<String> conditionColumns,
            Map<String, ErasureTarget> upstream,
            SqlValidator validator) {
        Map<String, Schema> schemas = table.sources().stream()
                .collect(Collectors.toMap(
                        TableSource::name,
                        source -> catalog.getTable(source.name()).schema()));
        LogicalPlan plan;
        try {
            plan = LogicalPlan.of(validator.validateDefinition(table.sql().orElseThrow()), schemas);
        } catch (UnsupportedPlanException e) {
            return Optional.empty();
        }
        Map<String, String> copies = new HashMap<>();
        for (String name : table.schema().getColumnNames()) {
            Set<ColumnLineage.SourceColumn> origins = ColumnLineage.findOrigins(plan, name);
            for (String conditionColumn : conditionColumns) {
                if (!origins.isEmpty()
                        && origins.stream()
                                .allMatch(origin -> upstream.containsKey(origin.table())
                                        && upstream.get(origin.table()).hasCopy(conditionColumn, origin.column()))) {
                    copies.putIfAbsent(conditionColumn, name);
                }
            }
        }
        return copies.size() == conditionColumns.size() ? Optional.of(copies) : Optional.empty();
    }

    private boolean hasCopy(String conditionColumn, String column) {
        return columns.filter(copies -> column.equalsIgnoreCase(copies.get(conditionColumn)))
                .isPresent();
    }
}
