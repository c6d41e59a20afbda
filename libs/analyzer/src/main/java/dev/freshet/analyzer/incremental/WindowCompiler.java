package dev.freshet.analyzer.incremental;

import dev.freshet.analyzer.incremental.WindowOperator.WindowColumn;
import dev.freshet.analyzer.incremental.WindowOperator.WindowReach;
import dev.freshet.analyzer.plan.Assignment;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.plan.PlanNode;
import dev.freshet.analyzer.plan.UnsupportedPlanException;
import dev.freshet.analyzer.plan.normalize.ColumnFactory;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.WindowCall;
import dev.freshet.analyzer.syntax.SortKey;
import dev.freshet.analyzer.syntax.WindowFrame;
import dev.freshet.engine.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Translates window functions into one {@link WindowOperator} for each distinct PARTITION BY and ORDER BY. */
final class WindowCompiler {
    private static final String ADDITION = "coalesce(%1$s + %2$s, %1$s, %2$s)";

    /** Beyond this offset a frame is treated as unbounded. */
    private static final long MAX_ROW_OFFSET = 100_000;

    private final OperatorCompiler compiler;
    private final ColumnFactory factory;

    WindowCompiler(OperatorCompiler compiler) {
        this.compiler = compiler;
        this.factory = compiler.getFactory();
    }

    DeltaOperator compile(PlanNode.Window window, Set<PlanColumn> required) {
        List<Assignment> calls = window.calls().stream()
                .filter(call -> required.contains(call.column()))
                .toList();
        if (calls.isEmpty()) {
            return compiler.compile(
                    window.input(), OperatorCompiler.passThrough(OperatorCompiler.retain(window.input(), required)));
        }
        for (Assignment assignment : calls) {
            WindowCall call = getCall(assignment);
            // Rows that are equal in every column can be numbered in any order.
            boolean numbersEqualRows = call.call().function().equals("row_number")
                    && call.partitionBy().containsAll(window.input().getColumns());
            if (call.orderBy().isEmpty() && dependsOnTieOrder(call) && !numbersEqualRows) {
                throw new UnsupportedPlanException(
                        "the window function " + call.call().function() + "() without ORDER BY");
            }
        }
        WindowCall first = getCall(calls.get(0));
        Map<Boolean, List<Assignment>> bySameWindow = calls.stream()
                .collect(Collectors.partitioningBy(
                        call -> getCall(call).partitionBy().equals(first.partitionBy())
                                && getCall(call).orderBy().equals(first.orderBy())));
        List<Assignment> own = bySameWindow.getOrDefault(true, List.of());
        PlanNode below = new PlanNode.Window(window.input(), bySameWindow.getOrDefault(false, List.of()));
        InputProjection projection = new InputProjection(factory);
        List<PlanColumn> passed = projection.addAll(OperatorCompiler.retain(below, required));
        List<PlanColumn> keys = projection.addAll(first.partitionBy());
        List<SortKey> orderBy = projection.addSortKeys(first.orderBy());
        for (Assignment assignment : own) {
            WindowCall call = getCall(assignment);
            projection.addAll(
                    PlanColumn.findIn(new WindowCall(call.call(), false, List.of(), List.of(), call.frame())));
        }
        DeltaOperator input = compiler.compile(below, projection.getAssignments());
        return buildOperator(input, passed, keys, orderBy, own);
    }

    private DeltaOperator buildOperator(
            DeltaOperator input,
            List<PlanColumn> passed,
            List<PlanColumn> keys,
            List<SortKey> orderBy,
            List<Assignment> calls) {
        List<SortKey> totalOrder = OperatorSql.breakTies(orderBy, keys, input.columns());
        UnaryOperator<WindowCall> bind = call -> new WindowCall(
                call.call(),
                call.ignoresNulls(),
                List.copyOf(keys),
                dependsOnTieOrder(call) ? totalOrder : orderBy,
                call.frame());
        Optional<String> ordinal = orderBy.stream().findFirst().flatMap(OperatorSql::findOrdinal);
        List<WindowColumn> results = new ArrayList<>();
        List<Assignment> outputs = new ArrayList<>(OperatorCompiler.passThrough(passed));
        WindowReach reach = WindowReach.NONE;
        for (Assignment assignment : calls) {
            WindowCall call = bind.apply(getCall(assignment));
            PlanColumn column = assignment.column();
            Optional<WindowReach> bounded = findBoundedReach(call);
            if (bounded.isEmpty() && isRunningAverage(call, column)) {
                WindowColumn sum = createSum(call, "sum");
                WindowColumn count = createSum(call, "count");
                results.addAll(List.of(sum, count));
                outputs.add(new Assignment(column, AggregateCompiler.divideSum(sum.column(), count.column())));
                reach = reach.union(WindowReach.RUNNING);
                continue;
            }
            Optional<String> continuation = bounded.isPresent() ? Optional.empty() : findContinuation(call, column);
            if (bounded.isEmpty() && continuation.isEmpty()) {
                ordinal = Optional.empty();
            }
            results.add(new WindowColumn(column, call, continuation));
            outputs.add(new Assignment(column, column));
            reach = reach.union(bounded.orElse(WindowReach.RUNNING));
        }
        if (ordinal.isEmpty()) {
            results.replaceAll(result -> new WindowColumn(result.column(), result.call(), Optional.empty()));
            reach = WindowReach.NONE;
        } else if (reach.isRunning()) {
            WindowCall rowNumber = bind.apply(
                    new WindowCall(Expression.Call.of("row_number"), false, List.of(), List.of(), WindowFrame.DEFAULT));
            results.add(0, new WindowColumn(factory.create("", SqlType.BIGINT), rowNumber, Optional.of(ADDITION)));
        }
        Optional<StateExpiry> expiry = ordinal.isEmpty()
                ? Optional.empty()
                : compiler.getExpiry().findWindowExpiry(input, keys, orderBy.get(0), reach);
        return compiler.project(new WindowOperator(input, keys, results, ordinal, reach, expiry), outputs);
    }

    private static WindowCall getCall(Assignment assignment) {
        return (WindowCall) assignment.expression();
    }

    /** Whether the function orders peers arbitrarily. Rows that are recomputed at different times must agree on one order. */
    static boolean dependsOnTieOrder(WindowCall call) {
        return switch (call.call().function()) {
            case "row_number", "lag", "lead", "ntile" -> true;
            case "rank", "dense_rank", "rank_dense", "percent_rank", "cume_dist" -> false;
            default ->
                call.frame().unit() == WindowFrame.Unit.ROWS
                        && call.frame().exclusion() != WindowFrame.Exclusion.GROUP
                        && call.frame().exclusion() != WindowFrame.Exclusion.TIES;
        };
    }

    private static Optional<WindowReach> findBoundedReach(WindowCall call) {
        String function = call.call().function();
        List<Expression> arguments = call.call().getArgumentValues();
        if (function.equals("lag") || function.equals("lead")) {
            if (call.ignoresNulls()
                    || !call.call().orderBy().isEmpty()
                    || !call.call().isPositional()) {
                return Optional.empty();
            }
            return (arguments.size() < 2 ? Optional.of(1L) : findOffset(arguments.get(1)))
                    .map(offset -> toReach(function.equals("lag") ? -offset : offset));
        }
        boolean ignoresFrame = Set.of(
                        "row_number", "ntile", "rank", "dense_rank", "rank_dense", "percent_rank", "cume_dist", "fill")
                .contains(function);
        if (ignoresFrame || call.frame().unit() != WindowFrame.Unit.ROWS) {
            return Optional.empty();
        }
        return findReach(call.frame().start())
                .flatMap(start -> findReach(call.frame().end()).map(start::union));
    }

    private static Optional<WindowReach> findReach(WindowFrame.Boundary boundary) {
        return boundary.direction() == WindowFrame.Direction.CURRENT_ROW
                ? Optional.of(WindowReach.NONE)
                : boundary.offset()
                        .flatMap(WindowCompiler::findOffset)
                        .map(offset ->
                                toReach(boundary.direction() == WindowFrame.Direction.PRECEDING ? -offset : offset));
    }

    private static Optional<Long> findOffset(Expression expression) {
        return expression.findIntegerValue().filter(offset -> Math.abs(offset) <= MAX_ROW_OFFSET);
    }

    private static WindowReach toReach(long offset) {
        return new WindowReach(Math.max(0, -offset), Math.max(0, offset), false);
    }

    /** See {@link WindowColumn#continuation}. */
    private static Optional<String> findContinuation(WindowCall call, PlanColumn column) {
        String function = call.call().function();
        if (!call.call().orderBy().isEmpty()) {
            return Optional.empty();
        }
        return Optional.ofNullable(
                switch (function) {
                    case "row_number", "dense_rank", "rank_dense" -> ADDITION;
                    case "rank" -> "coalesce(%3$s, 0) + %2$s";
                    default ->
                        !isRunningFrame(call)
                                ? null
                                : switch (function) {
                                    case "sum", "count", "count_star", "count_if" ->
                                        column.type().isNumeric() ? ADDITION : null;
                                    case "min", "bool_and" ->
                                        call.call().arguments().size() == 1 ? "least(%1$s, %2$s)" : null;
                                    case "max", "bool_or" ->
                                        call.call().arguments().size() == 1 ? "greatest(%1$s, %2$s)" : null;
                                    case "first_value" ->
                                        call.ignoresNulls()
                                                ? "coalesce(%1$s, %2$s)"
                                                : "CASE WHEN %3$s IS NULL THEN %2$s ELSE %1$s END";
                                    case "last_value" -> call.ignoresNulls() ? "coalesce(%2$s, %1$s)" : "%2$s";
                                    default -> null;
                                };
                });
    }

    private static boolean isRunningFrame(WindowCall call) {
        WindowFrame frame = call.frame();
        return frame.start().equals(WindowFrame.DEFAULT.start())
                && frame.end().equals(WindowFrame.DEFAULT.end())
                && frame.exclusion() == WindowFrame.Exclusion.NO_OTHERS
                && !call.call().isDistinct();
    }

    private static boolean isRunningAverage(WindowCall call, PlanColumn column) {
        return Set.of("avg", "mean").contains(call.call().function())
                && isRunningFrame(call)
                && column.type().equals(SqlType.DOUBLE);
    }

    /** The running {@code function}, which is {@code sum} or {@code count}, of the argument of {@code average}. */
    private WindowColumn createSum(WindowCall average, String function) {
        Expression.Call call = new Expression.Call(
                List.of(),
                function,
                average.call().arguments(),
                false,
                average.call().filter(),
                List.of(),
                false);
        return new WindowColumn(
                factory.create("", factory.describe(call)),
                new WindowCall(call, false, average.partitionBy(), average.orderBy(), average.frame()),
                Optional.of(ADDITION));
    }
}
