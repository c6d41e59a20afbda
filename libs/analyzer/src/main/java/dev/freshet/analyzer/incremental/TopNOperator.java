package dev.freshet.analyzer.incremental;

import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.syntax.SortKey;
import java.util.List;
import java.util.stream.Stream;

/**
 * The first rows of each key: a ranking function under an upper limit, DISTINCT ON, or ORDER BY with LIMIT. The state has
 * only those rows. Insertions compete with them, and deleting one of them recomputes its key from the input.
 *
 * @param function {@code row_number}, {@code rank} or {@code dense_rank}
 * @param rank the column of the function's value
 */
public record TopNOperator(
        DeltaOperator input,
        List<PlanColumn> keys,
        List<SortKey> orderBy,
        String function,
        long maxRank,
        PlanColumn rank)
        implements StatefulOperator {
    @Override
    public List<PlanColumn> columns() {
        return Stream.concat(input.columns().stream(), Stream.of(rank)).toList();
    }

    @Override
    public String toSql(List<String> inputs) {
        boolean isRowNumber = function.equals("row_number");
        String order = SortKey.toOrderBy(isRowNumber ? OperatorSql.breakTies(orderBy, keys, input.columns()) : orderBy);
        // With LIMIT the engine keeps a heap instead of sorting everything.
        String candidates = keys.isEmpty() && isRowNumber
                ? OperatorSql.select(input.columns(), inputs.get(0)) + order + " LIMIT " + maxRank
                : inputs.get(0);
        return "SELECT " + OperatorSql.list(input.columns()) + ", " + function + "() OVER ("
                + OperatorSql.partitionBy(keys) + order + ") AS " + rank.toSql() + " FROM (" + candidates + ") QUALIFY "
                + rank.toSql() + " <= " + maxRank;
    }

    @Override
    public String describe() {
        return (maxRank == 1 ? "the first row" : "the first " + maxRank + " rows")
                + (keys.isEmpty() ? "" : " of each key");
    }
}
