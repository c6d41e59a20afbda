package dev.freshet.query.system;

import dev.freshet.model.schema.Schema;
import dev.freshet.query.execution.RelationSet;
import dev.freshet.query.execution.WarehouseSnapshot;
import dev.freshet.query.worker.InlineTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A system table whose rows are Java values, each column a function of one. Immutable. */
final class InMemorySystemTable<T> implements SystemTable {
    private record ColumnExtractor<T>(String name, String type, Function<T, ?> value) {}

    private final String name;
    private final BiFunction<WarehouseSnapshot, PartFilter, Stream<T>> rows;
    private final List<ColumnExtractor<T>> fields;

    /** The columns that a group member sees. If empty, a member does not see the table. */
    private final Optional<Predicate<String>> groupColumns;

    InMemorySystemTable(String name, BiFunction<WarehouseSnapshot, PartFilter, Stream<T>> rows) {
        this(name, rows, List.of(), Optional.empty());
    }

    private InMemorySystemTable(
            String name,
            BiFunction<WarehouseSnapshot, PartFilter, Stream<T>> rows,
            List<ColumnExtractor<T>> fields,
            Optional<Predicate<String>> groupColumns) {
        this.groupColumns = groupColumns;
        this.name = name;
        this.rows = rows;
        this.fields = fields;
    }

    /** Adds a column. An empty {@link Optional} is NULL, an enum its lower-case name, and a list is of texts. */
    InMemorySystemTable<T> withColumn(String column, String type, Function<T, ?> value) {
        return new InMemorySystemTable<>(
                name,
                rows,
                Stream.concat(fields.stream(), Stream.of(new ColumnExtractor<>(column, type, value)))
                        .toList(),
                groupColumns);
    }

    /** Opens the table to group members, for whom the columns that fail {@code isVisible} are NULL. */
    InMemorySystemTable<T> withGroupAccess(Predicate<String> isVisible) {
        return new InMemorySystemTable<>(name, rows, fields, Optional.of(isVisible));
    }

    @Override
    public boolean enforcesGrants() {
        return groupColumns.isPresent();
    }

    @Override
    public String getName() {
        return name;
    }

    @Override
    public Schema getSchema() {
        Map<String, String> types = new LinkedHashMap<>();
        fields.forEach(field -> types.put(field.name(), field.type()));
        return Schema.EMPTY.evolve(types, Optional.empty());
    }

    @Override
    public void addTo(RelationSet relations, WarehouseSnapshot snapshot, PartFilter filter) {
        Predicate<String> isVisible = filter.getAccess().isUnrestricted() ? column -> true : groupColumns.orElseThrow();
        Stream<List<@Nullable Object>> cells = rows.apply(snapshot, filter)
                .map(row -> fields.stream()
                        .map(field -> isVisible.test(field.name())
                                ? toCellValue(field.value().apply(row))
                                : null)
                        .toList());
        relations.addTable(InlineTable.of(name, getSchema().columns(), cells));
    }

    private static @Nullable Object toCellValue(Object value) {
        if (value instanceof Optional<?> optional) {
            return optional.map(InMemorySystemTable::toCellValue).orElse(null);
        } else if (value instanceof Enum<?> constant) {
            return constant.name().toLowerCase(Locale.ROOT);
        } else if (value instanceof List<?> texts) {
            return texts.stream()
                    .map(text -> "'" + text.toString().replaceAll("['\\\\]", "\\\\$0") + "'")
                    .collect(Collectors.joining(", ", "[", "]"));
        }
        return value;
    }
}
