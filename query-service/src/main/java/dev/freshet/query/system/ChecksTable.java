package dev.freshet.query.system;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.checks.CheckResult;
import dev.freshet.checks.CheckResultLog;
import dev.freshet.model.time.TimeRange;
import dev.freshet.store.Warehouse;
import java.util.Optional;

/** {@code system.checks}: a row for each kept result of a quality check. */
public final class ChecksTable {
    private record CheckRow(String table, CheckResult result) {
        Optional<TimeRange> getSpan() {
            return result.ranges().findSpan().filter(TimeRange::isBounded);
        }
    }

    private ChecksTable() {}

    public static SystemTable create(Warehouse warehouse, ObjectMapper json) {
        return new InMemorySystemTable<CheckRow>(
                        "system.checks",
                        (snapshot, filter) -> filter.filterTables(snapshot, table -> true).parallelStream()
                                .flatMap(table -> new CheckResultLog(warehouse, table)
                                        .streamResults()
                                        .filter(result -> result.version()
                                                <= snapshot.getLatest(table).version())
                                        .map(result -> new CheckRow(table.name(), result)))
                                .toList()
                                .stream())
                .withColumn(SystemTable.TABLE_NAME, "VARCHAR", CheckRow::table)
                .withColumn("check_name", "VARCHAR", row -> row.result().check())
                .withColumn("kind", "VARCHAR", row -> row.result().kind())
                .withColumn("state", "VARCHAR", row -> row.result().state())
                .withColumn(
                        "confidence",
                        "DOUBLE",
                        row -> row.result().violationCount().getConfidence())
                .withColumn("threshold", "DOUBLE", row -> row.result().threshold())
                .withColumn(
                        "units", "BIGINT", row -> row.result().violationCount().units())
                .withColumn(
                        "violations",
                        "BIGINT",
                        row -> row.result().violationCount().violations())
                .withColumn("version", "BIGINT", row -> row.result().version())
                .withColumn("checked_at", "TIMESTAMP", row -> row.result().at())
                .withColumn("range_start", "TIMESTAMP", row -> row.getSpan().map(TimeRange::start))
                .withColumn("range_end", "TIMESTAMP", row -> row.getSpan().map(TimeRange::end))
                .withColumn("message", "VARCHAR", row -> row.result().message())
                .withColumn("tableau", "JSON", row -> row.result().tableau().map(json::valueToTree))
                .withColumn(
                        "examples", "JSON", row -> json.valueToTree(row.result().examples()))
                .withColumn("id", "VARCHAR", row -> row.result().id());
    }
}
