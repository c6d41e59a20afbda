package dev.freshet.analyzer.incremental;

import dev.freshet.analyzer.incremental.PartialAggregate.PartialFunction;
import dev.freshet.analyzer.plan.Assignment;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.plan.PlanNode;
import dev.freshet.analyzer.plan.UnsupportedPlanException;
import dev.freshet.analyzer.plan.normalize.ColumnFactory;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.SortKey;
import dev.freshet.engine.SqlType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Translates GROUP BY: each call becomes an expression over partial aggregates. The argument of a DISTINCT call first
 * passes an aggregate of its own, which counts the rows of each group and value. If one call does not decompose, the
 * operator is holistic.
 */
final class AggregateCompiler {
    /** Without ORDER BY these follow the order in which rows are stored, which a lookup does not preserve. */
    private static final Set<String> ORDER_DEPENDENT_FUNCTIONS =
            Set.of("first", "last", "list", "array_agg", "string_agg", "group_concat", "listagg");

    private final OperatorCompiler compiler;
    private final ColumnFactory factory;
    private final InputProjection projection;
    private final List<PartialAggregate> partials = new ArrayList<>();
    private final Set<PlanColumn> keyColumns = new HashSet<>();

    /** For the argument column of each DISTINCT call, the column of its distinct values. */
    private final Map<PlanColumn, PlanColumn> distinctValues = new LinkedHashMap<>();

    AggregateCompiler(OperatorCompiler compiler) {
        this.compiler = compiler;
        this.factory = compiler.getFactory();
        this.projection = new InputProjection(factory);
        partials.add(compiler.createRowCount());
    }

    DeltaOperator compile(PlanNode.Aggregate aggregate, Set<PlanColumn> required) {
        List<Assignment> calls = aggregate.calls().stream()
                .filter(call -> required.contains(call.column()))
                .toList();
        for (Assignment assignment : calls) {
            Expression.Call call = (Expression.Call) assignment.expression();
            if (ORDER_DEPENDENT_FUNCTIONS.contains(call.function())
                    && call.orderBy().isEmpty()) {
                throw new UnsupportedPlanException(call.function() + "() without ORDER BY");
            }
        }
        List<PlanColumn> keys = addKeys(aggregate);
        List<Assignment> results = new ArrayList<>(OperatorCompiler.passThrough(keys));
        for (Assignment call : calls) {
            Optional<Expression> result =
                    decompose((Expression.Call) call.expression(), call.column().type());
            if (result.isEmpty()) {
                return new AggregateCompiler(compiler).compileHolistic(aggregate, calls);
            }
            results.add(new Assignment(
                    call.column(),
                    GeneratedExpression.cast(result.get(), call.column().type())));
        }
        DeltaOperator input = compiler.compile(aggregate.input(), projection.getAssignments());

        input = distinctValues.isEmpty() ? input : addDistinctValues(input, keys);
        return compiler.project(compiler.getExpiry().summarizeExpiredRows(input, keys, partials), results);
    }

    /** The mean of values whose sum is {@code sum}. A decimal is divided without its scale, which rounds only once. */
    static Expression divideSum(PlanColumn sum, PlanColumn count) {
        String unit = "1" + "0".repeat(sum.type().getScale());
        String mean = "CAST(%1$s * " + unit + " AS DOUBLE) / (CAST(%2$s AS DOUBLE) * " + unit + ")";
        if (sum.type().getScale() > 0) {
            // Without its scale, the sum may not fit in the decimal type.
            mean = "coalesce(try(" + mean + "), CAST(%1$s AS DOUBLE) / %2$s)";
        }
        return GeneratedExpression.of("CASE WHEN %2$s > 0 THEN " + mean + " END", sum, count);
    }

    private List<PlanColumn> addKeys(PlanNode.Aggregate aggregate) {
        aggregate.keys().forEach(key -> keyColumns.add(key.column()));
        return aggregate.keys().stream()
                .map(key -> projection.assign(key.column(), key.expression()))
                .distinct()
                .toList();
    }

    private DeltaOperator compileHolistic(PlanNode.Aggregate aggregate, List<Assignment> calls) {
        List<PlanColumn> keys = addKeys(aggregate);
        for (Assignment call : calls) {
            projection.addAll(PlanColumn.findIn(call.expression()));
            partials.add(new PartialAggregate(call.column(), PartialFunction.HOLISTIC, call.expression()));
        }
        return compiler.getExpiry()
                .summarizeExpiredRows(compiler.compile(aggregate.input(), projection.getAssignments()), keys, partials);
    }

    /** The union of the input rows and the distinct values, each with NULL in the columns of the others. */
    private DeltaOperator addDistinctValues(DeltaOperator input, List<PlanColumn> keys) {
        List<PlanColumn> arguments = partials.stream()
                .skip(1)
                .map(partial -> (PlanColumn) partial.argument())
                .toList();
        List<PlanColumn> columns =
                Stream.concat(keys.stream(), arguments.stream()).distinct().toList();
        List<DeltaOperator> branches = new ArrayList<>();
        if (!distinctValues.values().containsAll(arguments)) {
            branches.add(compiler.padWithNulls(input, columns));
        }
        distinctValues.forEach((argument, value) -> {
            List<Assignment> assignments = new ArrayList<>(OperatorCompiler.passThrough(keys));
            assignments.add(new Assignment(value, argument));
            branches.add(compiler.padWithNulls(compiler.countRows(compiler.project(input, assignments)), columns));
        });
        return branches.size() == 1 ? branches.get(0) : new DeltaOperator.UnionOperator(branches);
    }

    /** The value of {@code call} as an expression over partial aggregates, which it adds. */
    private Optional<Expression> decompose(Expression.Call call, SqlType type) {
        List<Expression> arguments = call.getArgumentValues();
        String function = call.function();
        if (!call.isPositional() || call.exportsState()) {
            return Optional.empty();
        }
        if (Set.of("first", "last", "arbitrary", "any_value").contains(function)
                && arguments.size() == 1
                && call.orderBy().size() <= 1) {
            return Optional.of(decomposeFirstOrLast(call));
        }
        if (!call.orderBy().isEmpty()) {
            return Optional.empty();
        }
        if (arguments.size() == 2) {
            return decomposeArgExtreme(call);
        }
        if (arguments.isEmpty() && (function.equals("count_star") || function.equals("count"))) {
            return Optional.of(addPartial(PartialFunction.COUNT, call, Expression.Literal.TRUE));
        }
        if (arguments.size() != 1) {
            return Optional.empty();
        }
        Expression value = arguments.get(0);
        return Optional.ofNullable(
                switch (function) {
                    case "count" -> addPartial(PartialFunction.COUNT, call, value);
                    case "sum", "count_if", "countif" ->
                        type.isNumeric()
                                ? GeneratedExpression.of(
                                        "CASE WHEN %2$s > 0 THEN %1$s END",
                                        addSum(
                                                call,
                                                function.equals("sum")
                                                        ? value
                                                        : GeneratedExpression.cast(value, SqlType.BOOLEAN)),
                                        addPartial(PartialFunction.COUNT, call, value))
                                : null;
                    case "avg", "mean" ->
                        type.equals(SqlType.DOUBLE)
                                ? divideSum(addSum(call, value), addPartial(PartialFunction.COUNT, call, value))
                                : null;
                    case "min", "bool_and" -> addPartial(PartialFunction.MIN, call, value);
                    case "max", "bool_or" -> addPartial(PartialFunction.MAX, call, value);
                    case "bit_and" -> addPartial(PartialFunction.BIT_AND, call, value);
                    case "bit_or" -> addPartial(PartialFunction.BIT_OR, call, value);
                    case "var_samp", "variance" ->
                        addMoments(call, "CASE WHEN %1$s.n > 1 THEN %1$s.m2 / (%1$s.n - 1) END");
                    case "stddev_samp", "stddev" ->
                        addMoments(call, "CASE WHEN %1$s.n > 1 THEN sqrt(%1$s.m2 / (%1$s.n - 1)) END");
                    case "var_pop" -> addMoments(call, "%1$s.m2 / %1$s.n");
                    case "stddev_pop" -> addMoments(call, "sqrt(%1$s.m2 / %1$s.n)");
                    default -> null;
                });
    }

    /** {@code arg_max(value, key)} is the value of the greatest pair of key and value. */
    private Optional<Expression> decomposeArgExtreme(Expression.Call call) {
        boolean isMax = Set.of("arg_max", "argmax", "max_by", "arg_max_null").contains(call.function());
        if (!isMax && !Set.of("arg_min", "argmin", "min_by", "arg_min_null").contains(call.function())) {
            return Optional.empty();
        }
        String condition = "%2$s IS NOT NULL" + (call.function().endsWith("_null") ? "" : " AND %1$s IS NOT NULL");
        Expression pair = new GeneratedExpression(
                "CASE WHEN " + condition + " THEN {'k': %2$s, 'v': %1$s} END", call.getArgumentValues());
        return Optional.of(GeneratedExpression.of(
                "%s.v", addPartial(isMax ? PartialFunction.MAX : PartialFunction.MIN, call, pair)));
    }

    /** For {@code any_value} without ORDER BY, the least value is taken. */
    private Expression decomposeFirstOrLast(Expression.Call call) {
        Expression value = call.getArgumentValues().get(0);
        SortKey key = call.orderBy().isEmpty()
                ? new SortKey(value, false, false)
                : call.orderBy().get(0);
        boolean isLast = call.function().equals("last");
        boolean isMax = isLast != key.isDescending();
        boolean prefersNull = isLast != key.isNullsFirst();
        String row = "{'n': %2$s IS " + (isMax == prefersNull ? "" : "NOT ") + "NULL, 'k': %2$s, 'v': %1$s}";
        String template = call.function().equals("any_value") ? "CASE WHEN %1$s IS NOT NULL THEN " + row + " END" : row;
        return GeneratedExpression.of(
                "%s.v",
                addPartial(
                        isMax ? PartialFunction.MAX : PartialFunction.MIN,
                        call,
                        GeneratedExpression.of(template, value, key.expression())));
    }

    private PlanColumn addSum(Expression.Call call, Expression value) {
        return addPartial(
                factory.describe(Expression.Call.of("sum", value)).isExactNumeric()
                        ? PartialFunction.EXACT_SUM
                        : PartialFunction.FLOAT_SUM,
                call,
                value);
    }

    private Expression addMoments(Expression.Call call, String template) {
        return GeneratedExpression.of(
                template,
                addPartial(
                        PartialFunction.MOMENTS,
                        call,
                        GeneratedExpression.cast(call.getArgumentValues().get(0), SqlType.DOUBLE)));
    }

    /** Adds {@code function} of {@code value} under the FILTER and DISTINCT of {@code call}, unless it is there already. */
    private PlanColumn addPartial(PartialFunction function, Expression.Call call, Expression value) {
        Expression filtered = call.filter()
                .map(filter -> GeneratedExpression.of("CASE WHEN %s THEN %s END", filter, value))
                .orElse(value);
        PlanColumn argument = projection.add(filtered);
        if (keyColumns.contains(argument)) {
            // A key keeps its value in the rows that stand for distinct values, where an argument must be NULL.
            argument = projection.assign(factory.create("", argument.type()), filtered);
        }
        if (call.isDistinct() && function != PartialFunction.MIN && function != PartialFunction.MAX) {
            argument = distinctValues.computeIfAbsent(argument, column -> factory.create("", column.type()));
        }
        for (PartialAggregate partial : partials) {
            if (partial.function() == function && partial.argument().equals(argument)) {
                return partial.column();
            }
        }
        SqlType type = switch (function) {
            case COUNT -> SqlType.BIGINT;
            case EXACT_SUM, FLOAT_SUM -> factory.describe(Expression.Call.of("sum", argument));
            case MOMENTS -> SqlType.parse("STRUCT(n BIGINT, mean DOUBLE, m2 DOUBLE)");
            default -> argument.type();
        };
        PlanColumn column = factory.create("", type);
        partials.add(new PartialAggregate(column, function, argument));
        return column;
    }
}
