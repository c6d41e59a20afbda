package dev.freshet.analyzer.analysis;

import dev.freshet.analyzer.demand.RequiredRowsAnalyzer;
import dev.freshet.analyzer.demand.ScanPredicate;
import dev.freshet.analyzer.demand.ValueConstraint;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.schema.Schema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Infers how the time of a query's rows relates to the time of the source rows that they depend on. */
public final class BoundsInference {
    private BoundsInference() {}

    /**
     * A source for each table that the query reads. A table without a time column is one partition, so it is read
     * whole and no cause is reported.
     *
     * @param time the output column that partitions the result
     */
    public static List<TableSource> inferBounds(
            ValidatedQuery query, Optional<String> time, Map<String, Schema> schemas) {
        Map<String, RequiredRowsAnalyzer.InputTable> tables =
                RequiredRowsAnalyzer.InputTable.listInputs(query, schemas);
        Optional<List<ScanPredicate>> predicates =
                time.map(column -> RequiredRowsAnalyzer.analyzeOutputRow(query, tables, column));
        return tables.entrySet().stream()
                .map(table -> table.getValue()
                        .schema()
                        .findTimeColumn()
                        .map(column -> predicates
                                .map(all -> createSource(table.getKey(), column.name(), all))
                                .orElse(new TableSource(
                                        table.getKey(), Bounds.all(), Optional.of("a result with no time column"))))
                        .orElse(new TableSource(table.getKey(), Bounds.all(), Optional.empty())))
                .toList();
    }

    private static TableSource createSource(String table, String time, List<ScanPredicate> predicates) {
        Function<ScanPredicate, Bounds> bounds =
                predicate -> Optional.ofNullable(predicate.constraints().get(time))
                        .map(ValueConstraint::bounds)
                        .orElse(Bounds.all());
        List<ScanPredicate> tablePredicates = predicates.stream()
                .filter(predicate -> predicate.table().equals(table))
                .toList();
        return new TableSource(
                table,
                tablePredicates.stream().map(bounds).reduce(Bounds::or).orElse(Bounds.same()),
                tablePredicates.stream()
                        .filter(predicate -> !bounds.apply(predicate).toShift().isLimited())
                        .map(predicate ->
                                predicate.unboundedBy().orElse("a time that is not tied to " + table + "." + time))
                        .findFirst());
    }
}
