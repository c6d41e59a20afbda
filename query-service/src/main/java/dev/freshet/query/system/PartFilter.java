package dev.freshet.query.system;

import dev.freshet.model.catalog.Table;
import dev.freshet.query.execution.ReadAccess;
import dev.freshet.query.execution.WarehouseSnapshot;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/** Selects the parts of a system table that a query's conditions can match, so that other parts are not built. */
public interface PartFilter {
    /**
     * The minimum and maximum of a column in one part, in the engine's text format. The part has no NULL in that
     * column.
     */
    record ColumnValueRange(String min, String max) {
        static ColumnValueRange exactly(String value) {
            return new ColumnValueRange(value, value);
        }

        /** Widened to whole seconds, because the engine rounds to microseconds. */
        static ColumnValueRange between(Instant first, Instant last) {
            DateTimeFormatter text = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT)
                    .withZone(ZoneOffset.UTC);
            return new ColumnValueRange(text.format(first), text.format(last.plusSeconds(1)));
        }
    }

    /**
     * Returns, in order, the parts that may hold a matching row. {@code ranges} gives a part's ranges by column name.
     */
    <T> List<T> filterParts(List<T> parts, Function<T, Map<String, ColumnValueRange>> ranges);

    /** Returns the raw tables whose owner matches the query's conditions on {@code table_name}; see {@link Table#getOwnerName}. */
    default List<Table> filterInputTables(WarehouseSnapshot snapshot) {
        List<Table> selected = filterParts(
                snapshot.getCatalog().getTables().stream()
                        .filter(table -> table.findFeed().isPresent())
                        .filter(getAccess()::canRead)
                        .toList(),
                table -> Map.of(SystemTable.TABLE_NAME, ColumnValueRange.exactly(table.getOwnerName())));
        snapshot.pinInParallel(selected);
        return selected;
    }

    ReadAccess getAccess();

    /** Returns the eligible tables that the user may read and that match the query's conditions on {@code table_name}. */
    default List<Table> filterTables(WarehouseSnapshot snapshot, Predicate<Table> eligible) {
        List<Table> selected = filterParts(
                snapshot.getCatalog().getTables().stream()
                        .filter(eligible)
                        .filter(getAccess()::canRead)
                        .toList(),
                table -> Map.of(SystemTable.TABLE_NAME, ColumnValueRange.exactly(table.name())));
        snapshot.pinInParallel(selected);
        return selected;
    }
}
