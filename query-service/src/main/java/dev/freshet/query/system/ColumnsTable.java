package dev.freshet.query.system;

import dev.freshet.model.schema.Column;
import dev.freshet.query.dialect.CatalogRelation;
import dev.freshet.query.execution.WarehouseSnapshot;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** {@code system.columns}: a row for each column of a table or view. */
public final class ColumnsTable {
    private record ColumnRow(CatalogRelation relation, int index) {
        Column getColumn() {
            return relation.columns().get(index);
        }
    }

    private ColumnsTable() {}

    public static SystemTable create() {
        return new InMemorySystemTable<ColumnRow>("system.columns", ColumnsTable::buildRows)
                .withColumn(
                        SystemTable.TABLE_NAME, "VARCHAR", row -> row.relation().name())
                .withColumn("column_name", "VARCHAR", row -> row.getColumn().name())
                .withColumn("position", "INTEGER", row -> row.index() + 1)
                .withColumn("type", "VARCHAR", row -> row.getColumn().type())
                .withColumn("description", "VARCHAR", row -> row.relation().findDescription(row.getColumn()))
                .withGroupAccess(column -> true);
    }

    private static Stream<ColumnRow> buildRows(WarehouseSnapshot snapshot, PartFilter filter) {
        return CatalogRelation.listPublic(
                        filter.filterTables(snapshot, table -> true),
                        table -> snapshot.getPublished(table).getSchema(table),
                        filter.getAccess().filterLibrary(snapshot.getCatalog()))
                .flatMap(relation -> IntStream.range(0, relation.columns().size())
                        .mapToObj(index -> new ColumnRow(relation, index)));
    }
}
