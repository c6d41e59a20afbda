package dev.freshet.tables.incremental;

import dev.freshet.analyzer.incremental.DeltaOperator;
import dev.freshet.analyzer.incremental.JoinOperator;
import dev.freshet.analyzer.incremental.JoinOperator.JoinSide;
import dev.freshet.analyzer.incremental.OperatorSql;
import dev.freshet.analyzer.incremental.SelectOperator;
import dev.freshet.analyzer.incremental.StatefulOperator;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.engine.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/**
 * Reads the rows of any operator as they are after the update: all of them, or those of some keys. A lookup is passed
 * down to the stored rows below the operator. Each returned query is run once. Not thread-safe.
 */
final class OperatorReader {
    private final UpdateWorkspace workspace;
    private final Map<String, SourceInput> sources;
    private final Function<StatefulOperator, StateStore> states;

    OperatorReader(
            UpdateWorkspace workspace,
            Map<String, SourceInput> sources,
            Function<StatefulOperator, StateStore> states) {
        this.workspace = workspace;
        this.sources = sources;
        this.states = states;
    }

    SourceInput getSource(DeltaOperator.SourceOperator source) {
        return Objects.requireNonNull(sources.get(source.table()), source.table());
    }

    String scan(DeltaOperator operator) {
        return findStoredRows(operator).map(StoredRows::scan).orElseGet(() -> computeFromInputs(operator));
    }

    String computeFromInputs(DeltaOperator operator) {
        return operator.toSql(operator.getInputs().stream().map(this::scan).toList());
    }

    /** The rows of {@code operator} whose {@code keys} equal those of a row of {@code keyRows}. */
    String findByKey(DeltaOperator operator, List<PlanColumn> keys, String keyRows) {
        if (keys.isEmpty()) {
            return scan(operator);
        }
        return findStoredRows(operator)
                .map(stored -> stored.findByKey(keys, keyRows, false))
                .orElseGet(() -> OperatorSql.semiJoin(findSuperset(operator, keys, keyRows), keys, keyRows));
    }

    /** Builds the indexes that {@link #findByKey} needs, apart from those of further joins, which are built for those joins. */
    void buildIndexes(DeltaOperator operator, List<PlanColumn> keys) {
        if (!keys.isEmpty()) {
            findStoredRows(operator)
                    .ifPresentOrElse(
                            stored -> stored.buildIndexes(keys, Optional.empty()),
                            () -> routeKeys(operator, keys)
                                    .forEach(route -> buildIndexes(route.input(), route.getInputKeys())));
        }
    }

    /** At least the rows of {@link StoredRows#findRanges}, with {@code precedingCount} rows before each range. */
    String findByRange(
            DeltaOperator operator,
            List<PlanColumn> keys,
            Optional<String> ordinal,
            String ranges,
            long precedingCount) {
        return ordinal.flatMap(sql ->
                        findStoredRows(operator).map(stored -> stored.findRanges(keys, sql, ranges, precedingCount, 0)))
                .map(found -> OperatorSql.select(operator.columns(), found.sql()))
                .orElseGet(() -> findByKey(operator, keys, ranges));
    }

    /**
     * The keys of a lookup that one input of an operator has.
     *
     * @param columns from the operator's column to the input's
     */
    private record KeyRoute(DeltaOperator input, Map<PlanColumn, PlanColumn> columns) {
        static KeyRoute of(
                DeltaOperator input, List<PlanColumn> keys, Function<PlanColumn, Optional<PlanColumn>> mapper) {
            Map<PlanColumn, PlanColumn> columns = new LinkedHashMap<>();
            keys.forEach(key -> mapper.apply(key)
                    .filter(column -> !columns.containsValue(column))
                    .ifPresent(column -> columns.put(key, column)));
            return new KeyRoute(input, columns);
        }

        List<PlanColumn> getInputKeys() {
            return List.copyOf(columns.values());
        }

        String rename(String keyRows) {
            return "SELECT "
                    + Sql.join(
                            columns.entrySet(),
                            entry -> entry.getKey().toSql() + " AS "
                                    + entry.getValue().toSql()) + " FROM (" + keyRows + ")";
        }
    }

    /** For a join, the one input to start from: the one with more of the keys. Otherwise every input. */
    private static List<KeyRoute> routeKeys(DeltaOperator operator, List<PlanColumn> keys) {
        List<KeyRoute> routes = operator.getInputs().stream()
                .map(input -> KeyRoute.of(
                        input,
                        keys,
                        key -> operator instanceof SelectOperator select
                                ? select.findInputColumn(key)
                                : Optional.of(key).filter(input.columns()::contains)))
                .toList();
        if (operator instanceof JoinOperator join) {
            return List.of(routes.get(
                    join.isBilinear()
                                    && routes.get(1).columns().size()
                                            > routes.get(0).columns().size()
                            ? 1
                            : 0));
        }
        return routes;
    }

    private String findSuperset(DeltaOperator operator, List<PlanColumn> keys, String keyRows) {
        List<KeyRoute> routes = routeKeys(operator, keys);
        if (routes.stream().allMatch(route -> route.columns().isEmpty())) {
            return scan(operator);
        }
        List<String> found = routes.stream()
                .map(route -> findByKey(route.input(), route.getInputKeys(), route.rename(keyRows)))
                .toList();
        if (!(operator instanceof JoinOperator join)) {
            return operator.toSql(found);
        }
        JoinSide side =
                join.left().columns().containsAll(routes.get(0).getInputKeys()) ? JoinSide.LEFT : JoinSide.RIGHT;
        String rows = workspace.materialize(found.get(0)).sql();
        String matches = findMatches(join, side, rows);
        return side == JoinSide.LEFT ? join.join(rows, matches, "") : join.join(matches, rows, "");
    }

    /** At least the rows of the other input of {@code join} that {@code rows} of {@code side} match. */
    String findMatches(JoinOperator join, JoinSide side, String rows) {
        JoinSide other = side.getOpposite();
        if (join.asOf().isEmpty()) {
            return findByKey(join.getInput(other), join.getKeyColumns(other), join.selectKeys(rows, side, other, ""));
        }
        return findAsOfRows(join, side, rows, other);
    }

    /**
     * The rows of the input {@code target} of an ASOF join that are relevant to {@code rows} of {@code side}. A left row
     * depends on the right row before it, and a right row on every later left row.
     */
    String findAsOfRows(JoinOperator join, JoinSide side, String rows, JoinSide target) {
        JoinOperator.AsOfCondition asOf = join.asOf().orElseThrow();
        Function<JoinSide, Optional<String>> ordinals =
                each -> asOf.findOrdinal(each == JoinSide.LEFT ? asOf.left() : asOf.right());
        List<PlanColumn> keys = join.getKeyColumns(target);
        String keyRows =
                join.selectKeys(rows, side, target, ", " + ordinals.apply(side).orElse("0") + " AS _ordinal");
        String ranges = StoredRows.selectRanges(keys, "_ordinal", keyRows, side == JoinSide.RIGHT);
        return findByRange(
                join.getInput(target), keys, ordinals.apply(target), ranges, target == JoinSide.RIGHT ? 1 : 0);
    }

    private Optional<StoredRows> findStoredRows(DeltaOperator operator) {
        if (operator instanceof DeltaOperator.SourceOperator source) {
            SourceInput input = getSource(source);
            return Optional.of(StoredRows.ofSource(workspace, source, input.schema(), input.objects(), input.ranges()));
        }
        if (operator instanceof SelectOperator select) {
            return findStoredRows(select.input()).map(stored -> stored.select(select));
        }
        return operator instanceof StatefulOperator stateful
                ? Optional.of(states.apply(stateful).getRows())
                : Optional.empty();
    }
}
