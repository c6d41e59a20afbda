package dev.freshet.query.iceberg;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.feed.LandedObjects;
import dev.freshet.model.schema.Column;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A table version whose objects an Iceberg reader reads as Freshet does. Freshet casts a column that was stored as
 * another type; Iceberg promotes only a few types and would misread the rest.
 *
 * @param objects oldest first
 * @param columnsByLayout for each object layout, its columns by field id
 */
record IcebergTableVersion(
        Table table,
        Directory directory,
        List<Column> columns,
        List<DataObject> objects,
        Map<String, Map<Integer, Column>> columnsByLayout) {

    /** Throws {@code unsupported_table} if a reader would misread the version. */
    static IcebergTableVersion of(Table table, Directory directory, ObjectLayoutResolver layouts) {
        List<DataObject> objects = directory.published().objects().getAll();
        if (objects.stream().anyMatch(LandedObjects::isLanded)) {
            throw createUnsupportedError(
                    table, "it has `load: false`, so its rows are in the landing files and not in Parquet.");
        }
        List<Column> columns = directory.getSchema(table).columns();
        columns.forEach(column -> requireKnownType(table, column));
        Map<String, Map<Integer, Column>> columnsByLayout = new HashMap<>();
        for (DataObject object : objects) {
            columnsByLayout.computeIfAbsent(
                    object.layout(),
                    layout -> requireReadableColumns(
                            table, columns, layouts.findColumns(table, directory.published(), layout)));
        }
        return new IcebergTableVersion(table, directory, columns, objects, columnsByLayout);
    }

    /** Returns the column as it is stored in {@code object}, or empty if the object lacks it. */
    Optional<Column> findStoredColumn(DataObject object, Column column) {
        return Optional.ofNullable(columnsByLayout.get(object.layout())).map(byId -> byId.get(column.id()));
    }

    static FreshetException createUnsupportedError(Table table, String reason) {
        return new FreshetException(
                ErrorCode.UNSUPPORTED_TABLE, "Iceberg readers cannot read '" + table.name() + "': " + reason);
    }

    private static void requireKnownType(Table table, Column column) {
        if (IcebergTypes.of(column).isEmpty()) {
            throw createUnsupportedError(
                    table,
                    "its column '" + column.name() + "' is " + column.type()
                            + ", which they may misread. Cast it in the table's SQL.");
        }
    }

    private static Map<Integer, Column> requireReadableColumns(
            Table table, List<Column> columns, Optional<List<Column>> layout) {
        Map<Integer, Column> byId = layout
                .orElseThrow(() -> createUnsupportedError(
                        table, "older objects lack field ids inside lists, structs or maps. Rebuild it."))
                .stream()
                .collect(Collectors.toMap(Column::id, Function.identity()));
        for (Column column : columns) {
            Column stored = byId.getOrDefault(column.id(), column);
            if (!IcebergTypes.isReadableAs(stored, column)) {
                throw createUnsupportedError(
                        table,
                        "its column '" + column.name() + "' is " + column.type() + " and older rows are stored as "
                                + stored.type() + ". Wait until they are made again. If their files or sources are"
                                + " gone, read a derived table that selects from this one.");
            }
        }
        return byId;
    }
}
