package dev.freshet.quality.anomaly;

import dev.freshet.checks.compiler.KeySql;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Reads when each source reported. {@code query} must have a time column. */
public record SourceActivityReader(SqlSession session, String query, Schema schema) {
    private static final int MAX_SOURCE_COUNT = 5_000;
    private static final int MIN_ROWS_PER_SOURCE = 6;

    /** A column in which one value has more than this ratio of the rows holds a status, not a source name. */
    private static final double MAX_VALUE_RATIO = 0.8;

    private static final int MAX_CANDIDATE_COLUMNS = 3;

    /** The first text column whose value distribution fits source names. */
    public Optional<String> findSourceColumn(List<String> excluded) {
        return schema.columns().stream()
                .filter(column -> column.type().equals("VARCHAR") && !excluded.contains(column.name()))
                .map(Column::name)
                .limit(MAX_CANDIDATE_COLUMNS)
                .filter(column -> session.queryOne(
                        "SELECT count(*) <= " + MAX_SOURCE_COUNT + " AND avg(_n) >= " + MIN_ROWS_PER_SOURCE
                                + " AND max(_n) <= " + MAX_VALUE_RATIO + " * sum(_n) FROM (SELECT count(*) AS _n FROM ("
                                + query
                                + ") GROUP BY " + Sql.quoteIdentifier(column) + ")",
                        row -> row.getBoolean(1)))
                .findFirst();
    }

    /** Passes one series at a time to {@code consumer}. If {@code sources} is empty, all rows form one series. */
    public void readSeries(List<String> sources, Consumer<SourceSeries> consumer) {
        String columns = KeySql.joinIndexed(sources, i -> Sql.quoteIdentifier(sources.get(i)) + ", ", "");
        String name = KeySql.joinIndexed(
                sources,
                i -> ", concat(" + Sql.quoteString(sources.get(i) + "=") + ", " + Sql.quoteIdentifier(sources.get(i))
                        + ")",
                "");
        String seriesQuery =
                "SELECT concat_ws(', ', NULL" + name + "), _second, sum(_n)::BIGINT FROM (SELECT " + columns
                        + "floor(epoch(" + Sql.quoteIdentifier(schema.time().orElseThrow())
                        + "))::BIGINT AS _second, count(*) AS _n FROM ("
                        + query + ") GROUP BY ALL) GROUP BY ALL ORDER BY 1, 2";
        session.queryStream(seriesQuery, List.of(), result -> {
            boolean hasRow = result.next();
            while (hasRow) {
                SourceSeries series = new SourceSeries(result.getString(1));
                for (; hasRow && result.getString(1).equals(series.getSource()); hasRow = result.next()) {
                    series.add(result.getLong(2), result.getLong(3));
                }
                consumer.accept(series);
            }
            return true;
        });
    }
}
