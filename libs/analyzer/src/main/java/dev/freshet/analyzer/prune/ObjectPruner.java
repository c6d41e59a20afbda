package dev.freshet.analyzer.prune;

import dev.freshet.analyzer.demand.RequiredRowsAnalyzer;
import dev.freshet.analyzer.demand.ScanPredicate;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.ObjectIndex;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Selects the stored objects that a query must read, before any is fetched. */
public final class ObjectPruner {
    /** A pinned table. */
    public record PinnedTable(Schema schema, ObjectIndex objects) {}

    /** The number of ranges that summarise the times of one table's objects, to restrict the tables joined to it. */
    private static final int MAX_EXTENT_RANGES = 32;

    private ObjectPruner() {}

    /**
     * For each table, oldest first, objects over which the query gives the same result as over all.
     *
     * @param tables those that the query reads and that have objects; any other is taken to have unknown columns
     * @param parameters the values that will be bound, by their names in {@link ValidatedQuery#parameters}
     * @param now holds the instant at which the engine will start the statement
     */
    public static Map<String, List<DataObject>> selectObjects(
            ValidatedQuery query, Map<String, PinnedTable> tables, Map<String, ?> parameters, TimeRange now) {
        Map<String, RequiredRowsAnalyzer.InputTable> inputs = new HashMap<>();
        tables.forEach(
                (name, table) -> inputs.put(name, new RequiredRowsAnalyzer.InputTable(table.schema(), TimeRanges.ALL)));
        Map<String, List<DataObject>> selected =
                filterObjects(RequiredRowsAnalyzer.analyzeResult(query, inputs, parameters, now), tables);
        if (tables.entrySet().stream()
                        .filter(table -> table.getValue().schema().time().isPresent())
                        .count()
                < 2) {
            return selected;
        }
        // The selected objects of one table, whichever column selected them, restrict the times that a join to it can
        // match.
        tables.forEach((name, table) -> inputs.put(
                name,
                new RequiredRowsAnalyzer.InputTable(
                        table.schema(), computeTimeExtent(selected.getOrDefault(name, List.of())))));
        filterObjects(RequiredRowsAnalyzer.analyzeResult(query, inputs, parameters, now), tables)
                .forEach((name, objects) -> {
                    Set<String> keys = objects.stream().map(DataObject::key).collect(Collectors.toSet());
                    selected.computeIfPresent(
                            name,
                            (table, before) -> before.stream()
                                    .filter(object -> keys.contains(object.key()))
                                    .toList());
                });
        return selected;
    }

    private static TimeRanges computeTimeExtent(List<DataObject> objects) {
        return new TimeRanges(objects.stream().map(DataObject::range).toList()).coarsen(MAX_EXTENT_RANGES);
    }

    private static Map<String, List<DataObject>> filterObjects(
            List<ScanPredicate> predicates, Map<String, PinnedTable> tables) {
        Map<String, List<DataObject>> selected = new HashMap<>();
        tables.forEach((name, table) -> {
            ObjectFilter filter = new ObjectFilter(table.schema());
            List<ScanPredicate> tablePredicates = predicates.stream()
                    .filter(predicate -> predicate.table().equals(name))
                    .toList();
            selected.put(
                    name,
                    table
                            .objects()
                            .findOverlapping(
                                    TimeRanges.unionOf(tablePredicates.stream().map(filter::getRequiredTimes))
                                            .union(TimeRanges.of(DataObject.NULL_TIME)))
                            .stream()
                            // The analysis takes a table's time to be never NULL, so it cannot rule those rows out.
                            .filter(object -> object.hasNullTime()
                                    || tablePredicates.stream()
                                            .anyMatch(predicate -> filter.mayContainMatch(object, predicate)))
                            .toList());
        });
        return selected;
    }
}
