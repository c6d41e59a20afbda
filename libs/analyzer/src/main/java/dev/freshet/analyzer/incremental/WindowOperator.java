package dev.freshet.analyzer.incremental;

import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.SortKey;
import dev.freshet.engine.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Window functions with one PARTITION BY and ORDER BY. The state has every input row with its results. An update
 * recomputes the rows near the change from the stored rows around them, which are its context; a running function
 * continues from the last row of the context.
 */
public final class WindowOperator implements StatefulOperator {
    /** The column that marks the stored rows which an update reads and does not replace. */
    public static final String IS_CONTEXT = "_context";

    /** Orders equal rows alike for the running and the bounded functions, which an update sorts separately. */
    private static final String SEQUENCE = "_sequence";

    /**
     * How far a row's results depend on other rows of its key.
     *
     * @param isRunning whether a result depends on all preceding rows, through the result of the previous row
     */
    public record WindowReach(long precedingRows, long followingRows, boolean isRunning) {
        static final WindowReach NONE = new WindowReach(0, 0, false);
        static final WindowReach RUNNING = new WindowReach(1, 0, true);

        WindowReach union(WindowReach other) {
            return new WindowReach(
                    Math.max(precedingRows, other.precedingRows),
                    Math.max(followingRows, other.followingRows),
                    isRunning || other.isRunning);
        }
    }

    /**
     * One result column.
     *
     * @param continuation for a running function, a format that combines the value at the last context row (1), the
     *     value over the rows after the context (2), and the row number of the last context row (3)
     */
    record WindowColumn(PlanColumn column, Expression.WindowCall call, Optional<String> continuation) {}

    private final DeltaOperator input;
    private final List<PlanColumn> keys;
    private final List<WindowColumn> results;
    private final Optional<String> ordinal;
    private final WindowReach reach;
    private final Optional<StateExpiry> expiry;

    /**
     * Creates the operator.
     *
     * @param results if {@code reach} is running, the first is {@code row_number}
     * @param ordinal see {@link #findOrdinal}
     */
    WindowOperator(
            DeltaOperator input,
            List<PlanColumn> keys,
            List<WindowColumn> results,
            Optional<String> ordinal,
            WindowReach reach,
            Optional<StateExpiry> expiry) {
        this.expiry = expiry;
        this.input = input;
        this.keys = keys;
        this.results = results;
        this.ordinal = ordinal;
        this.reach = reach;
    }

    @Override
    public DeltaOperator input() {
        return input;
    }

    @Override
    public List<PlanColumn> keys() {
        return keys;
    }

    @Override
    public List<PlanColumn> columns() {
        return Stream.concat(input.columns().stream(), results.stream().map(WindowColumn::column))
                .toList();
    }

    @Override
    public String toSql(List<String> inputs) {
        return "SELECT " + OperatorSql.listAsPrefix(input.columns())
                + Sql.join(
                        results,
                        result ->
                                result.call().toSql() + " AS " + result.column().toSql()) + " FROM (" + inputs.get(0)
                + ")";
    }

    @Override
    public String describe() {
        return ordinal.isEmpty()
                ? "a window that recomputes each changed key"
                : reach.isRunning() ? "a running window" : "a window of neighbouring rows";
    }

    /** A BIGINT expression that never decreases along the window's order. Empty if a change recomputes its whole key. */
    public Optional<String> findOrdinal() {
        return ordinal;
    }

    @Override
    public Optional<StateExpiry> expiry() {
        return expiry;
    }

    WindowOperator withoutExpiry() {
        return new WindowOperator(input, keys, results, ordinal, reach, Optional.empty());
    }

    public WindowReach getReach() {
        return reach;
    }

    /** The rows that replace those of {@code storedRows} which are not marked {@link #IS_CONTEXT}. */
    public String update(String storedRows, String delta, boolean hasDeletions) {
        List<PlanColumn> columns = input.columns();
        String context = "SELECT * FROM (" + storedRows + ") WHERE " + IS_CONTEXT;
        String replaced = OperatorSql.select(columns, storedRows) + " WHERE NOT " + IS_CONTEXT;
        String current = hasDeletions
                ? OperatorSql.applyDelta(columns, replaced, delta)
                : OperatorSql.unionAll(List.of(replaced, OperatorSql.select(columns, delta)));
        String rows = "SELECT %1$s, %2$s FROM (%3$s) UNION ALL SELECT %1$s, false FROM (%4$s)"
                .formatted(OperatorSql.list(columns), IS_CONTEXT, context, current);
        if (reach.isRunning()) {
            rows = "SELECT *, row_number() OVER () AS " + SEQUENCE + " FROM (" + rows + ")";
        }
        String windowed = "SELECT *, "
                + Sql.join(
                        results,
                        result -> getLocalCall(result).toSql() + " AS "
                                + result.column().toSql()) + " FROM (" + rows + ") QUALIFY NOT " + IS_CONTEXT;
        if (!reach.isRunning()) {
            return OperatorSql.select(columns(), windowed);
        }
        String rowNumber = results.get(0).column().toSql();
        String seeds = context + " QUALIFY row_number() OVER (" + OperatorSql.partitionBy(keys) + " ORDER BY "
                + rowNumber + " DESC) = 1";
        String items = Sql.join(results, result -> {
            String name = result.column().toSql();
            String value = result.continuation().orElse("%2$s").formatted("s." + name, "w." + name, "s." + rowNumber);
            return "CAST(" + value + " AS " + result.column().type().sql() + ") AS " + name;
        });
        return "SELECT " + Sql.join(columns, column -> "w." + column.toSql()) + ", " + items + " FROM (" + windowed
                + ") AS w LEFT JOIN (" + seeds + ") AS s ON " + OperatorSql.matchColumns(keys, "w", "s");
    }

    /** A running function must not see the context, whose rows its seed already counts. */
    private Expression.WindowCall getLocalCall(WindowColumn result) {
        Expression.WindowCall call = result.call();
        List<Expression> partitionBy = new ArrayList<>(call.partitionBy());
        List<SortKey> orderBy = new ArrayList<>(call.orderBy());
        if (result.continuation().isPresent()) {
            partitionBy.add(GeneratedExpression.of(IS_CONTEXT));
        }
        if (reach.isRunning() && WindowCompiler.dependsOnTieOrder(call)) {
            orderBy.add(new SortKey(GeneratedExpression.of(SEQUENCE), false, false));
        }
        return new Expression.WindowCall(call.call(), call.ignoresNulls(), partitionBy, orderBy, call.frame());
    }
}
