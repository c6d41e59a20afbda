package dev.freshet.analyzer.incremental;

import dev.freshet.analyzer.plan.Assignment;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.plan.PlanNode;
import dev.freshet.analyzer.plan.UnsupportedPlanException;
import dev.freshet.analyzer.plan.normalize.ColumnFactory;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.SortKey;
import dev.freshet.engine.SqlType;
import dev.freshet.model.schema.Schema;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Translates a logical plan into delta operators, keeping only the columns that the result needs. Not thread-safe.
 */
final class OperatorCompiler {
    private static final Set<String> RANKING_FUNCTIONS = Set.of("row_number", "rank", "dense_rank");

    private final ColumnFactory factory;
    private final ExpiryCompiler expiry;

    OperatorCompiler(ColumnFactory factory, Map<String, Schema> expiringTables) {
        this.factory = factory;
        this.expiry = new ExpiryCompiler(factory, expiringTables);
    }

    ExpiryCompiler getExpiry() {
        return expiry;
    }

    ColumnFactory getFactory() {
        return factory;
    }

    /** An operator with exactly the columns of {@code assignments}, computed from the rows of {@code node}. */
    DeltaOperator compile(PlanNode node, List<Assignment> assignments) {
        Set<PlanColumn> required = new LinkedHashSet<>();
        assignments.forEach(assignment -> required.addAll(PlanColumn.findIn(assignment.expression())));
        return project(compileNode(node, required), assignments);
    }

    DeltaOperator project(DeltaOperator input, List<Assignment> assignments) {
        if (assignments.isEmpty()) {
            return project(
                    input, List.of(new Assignment(factory.create("", SqlType.BOOLEAN), Expression.Literal.TRUE)));
        }
        if (assignments.equals(passThrough(input.columns()))) {
            return input;
        }
        // Each nested SELECT adds to the planning time of every update.
        if (input instanceof SelectOperator select
                && select.assignments().stream()
                        .allMatch(assignment -> assignment.expression() instanceof PlanColumn)) {
            List<Assignment> merged = assignments.stream()
                    .map(assignment -> assignment.mapExpression(expression -> expression.replace(part ->
                            part instanceof PlanColumn column ? select.findInputColumn(column) : Optional.empty())))
                    .toList();
            return new SelectOperator(select.input(), select.condition(), merged);
        }
        return new SelectOperator(input, Expression.Literal.TRUE, assignments);
    }

    /** The distinct rows of {@code input}, followed by their multiplicity. */
    AggregateOperator countRows(DeltaOperator input) {
        return new AggregateOperator(input, input.columns(), List.of(createRowCount()));
    }

    PartialAggregate createRowCount() {
        return new PartialAggregate(
                factory.create("", SqlType.BIGINT), PartialAggregate.PartialFunction.COUNT, Expression.Literal.TRUE);
    }

    static List<Assignment> passThrough(Collection<PlanColumn> columns) {
        return columns.stream().map(column -> new Assignment(column, column)).toList();
    }

    /** Assigns each of {@code columns} to itself if {@code operator} has it, and otherwise NULL. */
    DeltaOperator padWithNulls(DeltaOperator operator, List<PlanColumn> columns) {
        List<PlanColumn> own = operator.columns();
        return project(
                operator,
                columns.stream()
                        .map(column -> new Assignment(
                                column,
                                own.contains(column)
                                        ? column
                                        : GeneratedExpression.cast(Expression.Literal.NULL, column.type())))
                        .toList());
    }

    /** An operator that has at least the {@code required} columns of {@code node}. */
    private DeltaOperator compileNode(PlanNode node, Set<PlanColumn> required) {
        if (node.getTables().isEmpty() && !node.getColumns().isEmpty()) {
            return new DeltaOperator.ConstantOperator(node.toSql(), node.getColumns());
        }
        if (node instanceof PlanNode.Scan scan) {
            return new DeltaOperator.SourceOperator(
                    scan.table(),
                    required.isEmpty()
                            ? scan.columns().subList(0, 1)
                            : scan.columns().stream().filter(required::contains).toList());
        }
        if (node.equals(PlanNode.Values.SINGLE_ROW)) {
            PlanColumn column = factory.create("", SqlType.BOOLEAN);
            return new DeltaOperator.ConstantOperator("SELECT true AS " + column.toSql(), List.of(column));
        }
        if (node instanceof PlanNode.Filter filter) {
            return compileFilter(filter, required);
        }
        if (node instanceof PlanNode.Project project) {
            return compile(
                    project.input(),
                    project.assignments().stream()
                            .filter(assignment -> required.contains(assignment.column()))
                            .toList());
        }
        if (node instanceof PlanNode.Unnest unnest) {
            return compile(
                    unnest.input(),
                    Stream.concat(passThrough(retain(unnest.input(), required)).stream(), unnest.calls().stream())
                            .toList());
        }
        if (node instanceof PlanNode.Join join) {
            return new JoinCompiler(this).compile(join, required);
        }
        if (node instanceof PlanNode.Aggregate aggregate) {
            return new AggregateCompiler(this).compile(aggregate, required);
        }
        if (node instanceof PlanNode.Window window) {
            return new WindowCompiler(this).compile(window, required);
        }
        if (node instanceof PlanNode.Limit limit) {
            return compileLimit(limit, required);
        }
        if (node instanceof PlanNode.SetOperation union) {
            return compileUnion(union, required);
        }
        throw new IllegalArgumentException("The plan is not in normal form: " + node);
    }

    private DeltaOperator compileFilter(PlanNode.Filter filter, Set<PlanColumn> required) {
        Set<PlanColumn> read = new LinkedHashSet<>(required);
        read.addAll(PlanColumn.findIn(filter.condition()));
        DeltaOperator input = findTopN(filter, read).orElseGet(() -> compileNode(filter.input(), read));
        return new SelectOperator(input, filter.condition(), passThrough(input.columns()));
    }

    /** The input of {@code filter} as a top-N, if it is a ranking function on which the filter puts an upper limit. */
    private Optional<DeltaOperator> findTopN(PlanNode.Filter filter, Set<PlanColumn> required) {
        if (!(filter.input() instanceof PlanNode.Window window)) {
            return Optional.empty();
        }
        for (Assignment assignment : window.calls()) {
            Expression.WindowCall call = (Expression.WindowCall) assignment.expression();
            Optional<Long> maxRank = filter.condition().getConjuncts().stream()
                    .flatMap(conjunct -> findUpperLimit(conjunct, assignment.column()).stream())
                    .min(Long::compare);
            if (maxRank.isPresent()
                    && RANKING_FUNCTIONS.contains(call.call().function())
                    && call.call().orderBy().isEmpty()) {
                List<Assignment> others = window.calls().stream()
                        .filter(other -> !other.equals(assignment))
                        .toList();
                PlanNode input = others.isEmpty() ? window.input() : new PlanNode.Window(window.input(), others);
                return Optional.of(compileTopN(
                        input,
                        required,
                        call.partitionBy(),
                        call.orderBy(),
                        call.call().function(),
                        Math.max(0, maxRank.get()),
                        assignment.column()));
            }
        }
        return Optional.empty();
    }

    /** An inclusive upper limit that {@code condition} puts on the integer {@code column}. */
    private static Optional<Long> findUpperLimit(Expression condition, PlanColumn column) {
        if (condition instanceof Expression.Operation operation
                && operation.operator() == Expression.Operator.BETWEEN
                && operation.operands().get(0).equals(column)) {
            return operation.operands().get(2).findIntegerValue();
        }
        if (!(condition instanceof Expression.Comparison comparison)
                || !comparison.getOperands().contains(column)) {
            return Optional.empty();
        }
        boolean isLeft = comparison.left().equals(column);
        Optional<Long> value = (isLeft ? comparison.right() : comparison.left()).findIntegerValue();
        return switch (isLeft ? comparison.operator() : comparison.operator().flip()) {
            case EQUAL, LESS_OR_EQUAL -> value;
            case LESS -> value.map(limit -> limit - 1);
            default -> Optional.empty();
        };
    }

    private DeltaOperator compileLimit(PlanNode.Limit limit, Set<PlanColumn> required) {
        long offset = limit.offset().map(OperatorCompiler::getRowCount).orElse(0L);
        long count = limit.limit()
                .map(OperatorCompiler::getRowCount)
                .orElseThrow(() -> new UnsupportedPlanException("OFFSET without LIMIT"));
        PlanColumn rank = factory.create("", SqlType.BIGINT);
        DeltaOperator first =
                compileTopN(limit.input(), required, List.of(), limit.orderBy(), "row_number", offset + count, rank);
        return offset == 0
                ? first
                : new SelectOperator(
                        first, GeneratedExpression.of("%s > " + offset, rank), passThrough(first.columns()));
    }

    private DeltaOperator compileTopN(
            PlanNode input,
            Set<PlanColumn> required,
            List<Expression> partitionBy,
            List<SortKey> orderBy,
            String function,
            long maxRank,
            PlanColumn rank) {
        InputProjection projection = new InputProjection(factory);
        projection.addAll(retain(input, required));
        List<PlanColumn> keys = projection.addAll(partitionBy);
        List<SortKey> order = projection.addSortKeys(orderBy);
        return expiry.summarizeExpiredRows(
                new TopNOperator(compile(input, projection.getAssignments()), keys, order, function, maxRank, rank));
    }

    private DeltaOperator compileUnion(PlanNode.SetOperation union, Set<PlanColumn> required) {
        List<PlanColumn> columns = required.isEmpty() ? union.columns().subList(0, 1) : retain(union, required);
        return new DeltaOperator.UnionOperator(union.inputs().stream()
                .map(input -> compile(
                        input,
                        columns.stream()
                                .map(column -> new Assignment(
                                        column,
                                        input.getColumns().get(union.columns().indexOf(column))))
                                .toList()))
                .toList());
    }

    private static long getRowCount(Expression expression) {
        return expression
                .findIntegerValue()
                .filter(value -> value >= 0)
                .orElseThrow(() -> new UnsupportedPlanException("a LIMIT or OFFSET that is not a number"));
    }

    /** The columns of {@code node} that are {@code required}, in the node's order. */
    static List<PlanColumn> retain(PlanNode node, Set<PlanColumn> required) {
        return node.getColumns().stream().filter(required::contains).distinct().toList();
    }
}
