package dev.freshet.analyzer.demand;

import dev.freshet.analyzer.plan.LogicalPlan;
import dev.freshet.analyzer.plan.UnsupportedPlanException;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Computes the rows that a query requires of each table. Any superset of those rows gives the same result. */
public final class RequiredRowsAnalyzer {
    /**
     * A table that the query may read.
     *
     * @param extent contains the time of each of its rows
     */
    public record InputTable(Schema schema, TimeRanges extent) {
        /** The tables that the query reads, with rows at any time. */
        public static Map<String, InputTable> listInputs(ValidatedQuery query, Map<String, Schema> schemas) {
            query.requireTables(schemas.keySet());
            Map<String, InputTable> tables = new LinkedHashMap<>();
            query.getTables()
                    .forEach(name -> tables.put(
                            name, new InputTable(Objects.requireNonNull(schemas.get(name)), TimeRanges.ALL)));
            return tables;
        }
    }

    private RequiredRowsAnalyzer() {}

    /**
     * The rows that the whole result requires.
     *
     * @param now contains the instant that {@code now()} returns
     */
    public static List<ScanPredicate> analyzeResult(
            ValidatedQuery query, Map<String, InputTable> tables, Map<String, ?> parameters, TimeRange now) {
        return analyzeOrRequireAll(
                query,
                () -> new PlanTranslator(tables, new ConstantReader(parameters), TimeRanges.of(now))
                        .translate(createPlan(query, tables).getRoot())
                        .propagateDemand(RowDemand.ofAllRows()));
    }

    /**
     * The rows that one output row requires, with bounds relative to its time. An output row whose time is NULL is in
     * no time range, and an update must neither omit nor invent one, so the rows that it requires are always required.
     */
    public static List<ScanPredicate> analyzeOutputRow(
            ValidatedQuery query, Map<String, InputTable> tables, String timeColumn) {
        return analyzeOrRequireAll(query, () -> {
            LogicalPlan plan = createPlan(query, tables);
            PlanTranslator translator = new PlanTranslator(tables, new ConstantReader(Map.of()), TimeRanges.ALL);
            DemandNode root = translator.translate(plan.getRoot());
            RowVariable time = translator.getVariable(plan.findColumn(timeColumn)
                    .orElseThrow(() -> new UnsupportedPlanException(
                            plan.findUnknownColumnsCause().orElse("a time column without a name of its own"))));
            Stream<ScanPredicate> forOutputTime = root.propagateDemand(
                    RowDemand.ofAllRows().restrictTo(new RowFact.Constrained(time, ValueConstraint.OUTPUT_TIME)));
            Stream<ScanPredicate> forNullTime = root.propagateDemand(RowDemand.ofAllRows()
                    .recordCause("a time that may be NULL", variable -> false)
                    .restrictTo(RowFact.isNull(time)));
            return Stream.concat(forOutputTime, forNullTime);
        });
    }

    private static LogicalPlan createPlan(ValidatedQuery query, Map<String, InputTable> tables) {
        return LogicalPlan.of(
                query,
                tables.entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, table -> table.getValue().schema())));
    }

    private static List<ScanPredicate> analyzeOrRequireAll(
            ValidatedQuery query, Supplier<Stream<ScanPredicate>> analysis) {
        try {
            return analysis.get().distinct().toList();
        } catch (UnsupportedPlanException e) {
            return Stream.concat(query.getTables().stream(), query.getSystemTables().stream())
                    .map(table -> ScanPredicate.ofAllRows(table, e.getConstruct()))
                    .toList();
        }
    }
}
