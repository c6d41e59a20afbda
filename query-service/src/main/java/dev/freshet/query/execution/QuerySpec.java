package dev.freshet.query.execution;

import dev.freshet.analyzer.request.UserQuery;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A query to run.
 *
 * @param snapshot called on the query's thread
 * @param timeout includes the time in the queue
 * @param isDescribeOnly whether the encoder needs only types, so that the tables are bound without rows
 * @param changesAfter if present, each table stands for its changed rows after this version
 */
public record QuerySpec(
        String sql,
        ArgumentBinder arguments,
        Edge edge,
        Supplier<WarehouseSnapshot> snapshot,
        Duration timeout,
        QueryClient client,
        boolean isDescribeOnly,
        Optional<Long> changesAfter) {
    public QuerySpec(
            String sql,
            ArgumentBinder arguments,
            Edge edge,
            Supplier<WarehouseSnapshot> snapshot,
            Duration timeout,
            QueryClient client,
            boolean isDescribeOnly) {
        this(sql, arguments, edge, snapshot, timeout, client, isDescribeOnly, Optional.empty());
    }

    /** Gives the values of a query's parameters, in order. */
    public interface ArgumentBinder {
        List<@Nullable Object> bind(UserQuery query);
    }
}
