package dev.freshet.query.execution;

import com.google.common.collect.Maps;
import dev.freshet.analyzer.prune.ObjectPruner;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.parquet.ParquetWriter;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.ObjectIndex;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRange;
import dev.freshet.query.system.PartFilter;
import dev.freshet.query.system.SystemTable;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Applies one query's conditions to the objects of its tables, and to the parts of its system tables. */
final class QueryPruner {
    private final ValidatedQuery query;
    private final Map<String, @Nullable Object> parameters = new HashMap<>();
    private final TimeRange now;
    private final ReadAccess access;

    /** The pruner knows nothing of the catalog relations, and compares times in UTC. */
    private final boolean canPrune;

    private final Map<String, ObjectPruner.PinnedTable> storedTables = new HashMap<>();

    /** {@code now} contains the instant at which the statement starts, for conditions on {@code now()}. */
    QueryPruner(ValidatedQuery query, List<@Nullable Object> values, TimeRange now, QueryScope scope, ZoneId zone) {
        this.access = scope.access();
        this.query = query;
        this.now = now;
        for (int i = 0; i < values.size(); i++) {
            parameters.put(Integer.toString(i + 1), values.get(i));
        }
        for (Table table : scope.tables()) {
            Directory directory = scope.snapshot().getPublished(table);
            storedTables.put(
                    table.name(),
                    new ObjectPruner.PinnedTable(
                            directory.getSchema(table), directory.published().objects()));
        }
        scope.systemTables()
                .forEach(table -> storedTables.put(table.getName(), toStoredTable(table, List.of(Map.of()))));
        canPrune = scope.catalogRelations().isEmpty()
                && !TimeZoneDependence.mayDependOn(
                        zone,
                        query.getSql(),
                        scope.tables().stream()
                                .flatMap(table -> scope.getSchema(table).columns().stream())
                                .toList());
    }

    /** By table name. */
    Map<String, List<DataObject>> selectObjects() {
        return canPrune
                ? ObjectPruner.selectObjects(query, storedTables, parameters, now)
                : Maps.transformValues(storedTables, table -> table.objects().getAll());
    }

    PartFilter createPartFilter(SystemTable table) {
        return new PartFilter() {
            @Override
            public ReadAccess getAccess() {
                return access;
            }

            @Override
            public <T> List<T> filterParts(List<T> parts, Function<T, Map<String, ColumnValueRange>> ranges) {
                if (!canPrune) {
                    return parts;
                }
                Map<String, ObjectPruner.PinnedTable> all = new HashMap<>(storedTables);
                all.put(
                        table.getName(),
                        toStoredTable(table, parts.stream().map(ranges).toList()));
                return Objects.requireNonNull(ObjectPruner.selectObjects(query, all, parameters, now)
                                .get(table.getName()))
                        .stream()
                        .map(object -> Integer.parseInt(object.key()))
                        .sorted()
                        .map(parts::get)
                        .toList();
            }
        };
    }

    /** Each part of a system table becomes a synthetic object whose statistics are its column ranges. */
    private static ObjectPruner.PinnedTable toStoredTable(
            SystemTable table, List<Map<String, PartFilter.ColumnValueRange>> parts) {
        Schema schema = table.getSchema();
        String layout = ParquetWriter.computeLayout(schema.columns());
        List<DataObject> syntheticObjects = IntStream.range(0, parts.size())
                .mapToObj(i -> new DataObject(
                        Integer.toString(i), TimeRange.ALL, 2, 0, 0, layout, toStatistics(schema, parts.get(i))))
                .toList();
        return new ObjectPruner.PinnedTable(schema, ObjectIndex.EMPTY.plus(syntheticObjects));
    }

    /** A column without limits is NULL in one of the two rows, so that nothing follows about it. */
    private static Map<Integer, DataObject.ColumnStatistics> toStatistics(
            Schema schema, Map<String, PartFilter.ColumnValueRange> ranges) {
        Map<Integer, DataObject.ColumnStatistics> statistics = new HashMap<>();
        for (Column column : schema.columns()) {
            Optional<PartFilter.ColumnValueRange> known = Optional.ofNullable(ranges.get(column.name()));
            statistics.put(
                    column.id(),
                    new DataObject.ColumnStatistics(
                            known.map(PartFilter.ColumnValueRange::min),
                            known.map(PartFilter.ColumnValueRange::max),
                            known.isPresent() ? 0 : 1));
        }
        return statistics;
    }
}
