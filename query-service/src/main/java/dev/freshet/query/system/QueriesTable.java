package dev.freshet.query.system;

import dev.freshet.query.execution.QueryLog;
import dev.freshet.query.execution.QueryLog.QueryLogEntry;

/** {@code system.queries}: a row for each running or recent query of this process that the user may see. */
public final class QueriesTable {
    private QueriesTable() {}

    public static SystemTable create(QueryLog log) {
        return new InMemorySystemTable<QueryLogEntry>(
                        "system.queries",
                        (snapshot, filter) ->
                                log.listVisibleTo(filter.getAccess().user()).stream())
                .withColumn("id", "BIGINT", QueryLogEntry::id)
                .withColumn("user_name", "VARCHAR", QueryLogEntry::userName)
                .withColumn("protocol", "VARCHAR", QueryLogEntry::protocol)
                .withColumn("sql", "VARCHAR", QueryLogEntry::sql)
                .withColumn(
                        "state",
                        "VARCHAR",
                        entry -> entry.duration().isEmpty()
                                ? "running"
                                : entry.error().isEmpty() ? "finished" : "failed")
                .withColumn("error", "VARCHAR", QueryLogEntry::error)
                .withColumn("started_at", "TIMESTAMP", QueryLogEntry::startedAt)
                .withColumn("elapsed_ms", "DOUBLE", entry -> entry.duration().map(duration -> duration.toNanos() / 1e6))
                .withColumn("rows_read", "BIGINT", QueryLogEntry::rowsRead)
                .withGroupAccess(column -> true);
    }
}
