package dev.freshet.query.system;

import java.util.Set;

/** {@code system.tables}: a row for each table. */
public final class TablesTable {
    private TablesTable() {}

    public static SystemTable create(TableStatusReader statuses) {
        return new InMemorySystemTable<TableStatus>(
                        "system.tables",
                        (snapshot, filter) -> filter.filterTables(snapshot, table -> true).stream()
                                .map(table -> statuses.getStatus(snapshot, table)))
                .withColumn(SystemTable.TABLE_NAME, "VARCHAR", TableStatus::name)
                .withColumn("name", "VARCHAR", TableStatus::name)
                .withColumn("kind", "VARCHAR", TableStatus::kind)
                .withColumn("state", "VARCHAR", TableStatus::state)
                .withColumn("error", "VARCHAR", TableStatus::error)
                .withColumn("version", "BIGINT", TableStatus::version)
                .withColumn("rows", "BIGINT", TableStatus::rows)
                .withColumn("objects", "BIGINT", TableStatus::objects)
                .withColumn("bytes", "BIGINT", TableStatus::bytes)
                .withColumn("freshness", "TIMESTAMP", TableStatus::freshness)
                .withColumn("safe_edge", "TIMESTAMP", TableStatus::safeEdge)
                .withColumn("updated_at", "TIMESTAMP", TableStatus::updatedAt)
                .withColumn("time_column", "VARCHAR", TableStatus::time)
                .withColumn("priority", "DOUBLE", TableStatus::priority)
                .withColumn("sources", "VARCHAR[]", TableStatus::sources)
                .withColumn("dependents", "VARCHAR[]", TableStatus::dependents)
                .withColumn("description", "VARCHAR", TableStatus::description)
                .withColumn("state_rows", "BIGINT", TableStatus::stateRows)
                .withColumn("state_bytes", "BIGINT", TableStatus::stateBytes)
                .withGroupAccess(
                        Set.of(SystemTable.TABLE_NAME, "name", "kind", "state", "time_column", "description")
                                ::contains);
    }
}
