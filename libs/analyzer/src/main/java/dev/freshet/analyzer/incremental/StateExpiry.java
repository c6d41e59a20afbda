package dev.freshet.analyzer.incremental;

import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.engine.Sql;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Which rows an operator drops from its state once their source has let them expire. Such rows can no longer change, and
 * dropping them changes no result, so it produces no delta.
 *
 * @param time the state's copy of the time column of {@code table}
 * @param keptCount how many of the latest expired times of each of {@code keys} stay, as context for later rows
 * @param summary an operator that receives the dropped rows as insertions, and stands in for them in lookups
 */
public record StateExpiry(
        String table, PlanColumn time, List<PlanColumn> keys, long keptCount, Optional<StatefulOperator> summary) {
    /** The rows to drop, among {@code storedRows}, which include all that are before {@code floor}. */
    public String selectDroppedRows(String storedRows, Instant floor) {
        return "SELECT * FROM (" + storedRows + ") WHERE " + time.toSql() + " < " + Sql.formatTimestamp(floor)
                + (keptCount == 0
                        ? ""
                        : " QUALIFY dense_rank() OVER (" + OperatorSql.partitionBy(keys) + " ORDER BY " + time.toSql()
                                + " DESC) > " + keptCount);
    }
}
