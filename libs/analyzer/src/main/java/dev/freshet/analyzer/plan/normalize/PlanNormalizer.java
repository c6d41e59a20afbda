package dev.freshet.analyzer.plan.normalize;

import dev.freshet.analyzer.analysis.OutputColumns;
import dev.freshet.analyzer.plan.Assignment;
import dev.freshet.analyzer.plan.LogicalPlan;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.plan.PlanNode;
import dev.freshet.analyzer.plan.PlanSubquery;
import dev.freshet.analyzer.plan.UnsupportedPlanException;
import dev.freshet.analyzer.syntax.ComparisonOperator;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.analyzer.syntax.Expression.Cast;
import dev.freshet.analyzer.syntax.Expression.Collate;
import dev.freshet.analyzer.syntax.Expression.Comparison;
import dev.freshet.analyzer.syntax.Expression.Literal;
import dev.freshet.analyzer.syntax.Expression.WindowCall;
import dev.freshet.analyzer.syntax.JoinKind;
import dev.freshet.analyzer.syntax.SetOperator;
import dev.freshet.analyzer.syntax.SortKey;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.EngineException;
import dev.freshet.engine.SqlSession;
import dev.freshet.engine.SqlType;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Rewrites the plan of a query into an equivalent one in normal form. In that form every column has the engine's exact
 * type, no expression holds a subquery or a collation, no join is lateral, and the only nodes are Scan, Values,
 * TableFunction, Filter, Project, Unnest, Window, Join, Limit, Aggregate with one grouping set, and UNION ALL over inputs
 * of its own column types.
 */
public final class PlanNormalizer {
    /** Aggregates whose result depends on the order of their input. */
    private static final Set<String> ORDER_DEPENDENT_AGGREGATES = Set.of(
            "any_value",
            "arbitrary",
            "array_agg",
            "first",
            "group_concat",
            "json_group_array",
            "json_group_object",
            "last",
            "list",
            "listagg",
            "string_agg");

    private final ColumnFactory columns;
    private final Decorrelator decorrelator;

    private PlanNormalizer(ColumnFactory columns) {
        this.columns = columns;
        this.decorrelator = new Decorrelator(columns);
    }

    /**
     * The normal form of {@code query}. The columns of its root are those of the query, by position. Reads no data.
     *
     * @throws UnsupportedPlanException with the name of a construct that has no normal form
     */
    public static PlanNode normalize(SqlSession session, ValidatedQuery query, Map<String, Schema> schemas) {
        LogicalPlan plan = LogicalPlan.of(query, schemas);
        plan.findUnknownConstruct().ifPresent(construct -> {
            throw new UnsupportedPlanException(construct);
        });
        plan.getRoot().streamTree().forEach(PlanNormalizer::requireSupported);
        List<String> expectedTypes =
                List.copyOf(OutputColumns.describe(session, query, schemas).values());
        try {
            ColumnFactory columns = new ColumnFactory(session, plan.getRoot());
            PlanNode root = new PlanNormalizer(columns).lower(columns.resolveTypes(plan.getRoot()));
            if (!root.getColumns().stream()
                    .map(column -> column.type().sql())
                    .toList()
                    .equals(expectedTypes)) {
                throw new UnsupportedPlanException("an expression whose type depends on its context");
            }
            return root;
        } catch (EngineException e) {
            if (e.code() != ErrorCode.INVALID_SQL) {
                throw e;
            }
            UnsupportedPlanException unsupported =
                    new UnsupportedPlanException("an expression that is valid only in its context");
            unsupported.initCause(e);
            throw unsupported;
        }
    }

    private static void requireSupported(PlanNode node) {
        if (node instanceof PlanNode.Aggregate aggregate
                && (aggregate.groupingSets().size() > 1
                        || !aggregate.calls().stream().allMatch(call -> call.expression() instanceof Call))) {
            throw new UnsupportedPlanException("grouping sets, ROLLUP or CUBE");
        }
        if (node.getExpressions().stream().flatMap(Expression::streamTree).anyMatch(Collate.class::isInstance)) {
            throw new UnsupportedPlanException("COLLATE");
        }
        if (dependsOnInputOrder(node)
                && node.getInputs()
                        .get(0)
                        .streamTree()
                        .anyMatch(below -> below instanceof PlanNode.Sort
                                || (below instanceof PlanNode.Limit limit
                                        && !limit.orderBy().isEmpty()))) {
            throw new UnsupportedPlanException("an operation that depends on the ORDER BY of a subquery");
        }
    }

    private static boolean dependsOnInputOrder(PlanNode node) {
        if (node instanceof PlanNode.Limit limit) {
            return limit.orderBy().isEmpty();
        } else if (node instanceof PlanNode.Distinct distinct) {
            return distinct.orderBy().isEmpty() && !distinct.isOnAllColumns();
        }
        return node.getExpressions().stream()
                .anyMatch(expression -> (expression instanceof Call call
                                && node instanceof PlanNode.Aggregate
                                && call.orderBy().isEmpty()
                                && ORDER_DEPENDENT_AGGREGATES.contains(call.function()))
                        || (expression instanceof WindowCall window
                                && window.orderBy().isEmpty()
                                && !Set.of("sum", "count", "avg", "min", "max")
                                        .contains(window.call().function())));
    }

    private PlanNode lower(PlanNode original) {
        PlanNode node = original.map(this::lower, this::lowerSubqueries);
        if (node instanceof PlanNode.Sort sort) {
            return sort.input();
        } else if (node instanceof PlanNode.Distinct distinct) {
            return distinct.isOnAllColumns()
                    ? removeDuplicates(distinct.input(), distinct.getColumns())
                    : keepFirstRows(distinct);
        } else if (node instanceof PlanNode.SetOperation operation) {
            return lowerSetOperation(operation);
        }
        return decorrelator.decorrelate(node);
    }

    private Expression lowerSubqueries(Expression expression) {
        return expression.replace(part -> part instanceof PlanSubquery subquery
                ? Optional.of(subquery.withPlan(lower(subquery.plan())).mapOperands(this::lowerSubqueries))
                : Optional.empty());
    }

    /** The distinct rows of {@code input}, as the columns {@code output}. */
    private PlanNode removeDuplicates(PlanNode input, List<PlanColumn> output) {
        PlanNode copy = columns.copy(input);
        return new PlanNode.Aggregate(copy, zip(output, copy.getColumns()), List.of());
    }

    private PlanNode keepFirstRows(PlanNode.Distinct distinct) {
        List<SortKey> orderBy = distinct.orderBy().stream()
                .filter(key -> !distinct.keys().contains(key.expression()))
                .toList();
        Assignment number = columns.assignRowNumber(distinct.keys(), orderBy);
        PlanNode first = new PlanNode.Filter(
                new PlanNode.Window(distinct.input(), List.of(number)),
                new Comparison(ComparisonOperator.EQUAL, number.column(), Literal.of(1)));
        return PlanNode.Project.of(first, distinct.getColumns(), List.of());
    }

    private PlanNode lowerSetOperation(PlanNode.SetOperation operation) {
        List<PlanColumn> output = operation.columns();
        List<PlanNode> inputs = operation.inputs().stream()
                .map(input -> castColumns(input, output))
                .toList();
        if (operation.operator() == SetOperator.UNION) {
            PlanNode union = new PlanNode.SetOperation(SetOperator.UNION, true, inputs, output);
            return operation.isAll() ? union : removeDuplicates(union, output);
        }
        // With ALL, the n-th copy of a row on the left matches only the n-th copy on the right.
        UnaryOperator<PlanNode> numberCopies = input -> operation.isAll()
                ? new PlanNode.Window(
                        input, List.of(columns.assignRowNumber(List.copyOf(input.getColumns()), List.of())))
                : input;
        PlanNode result = inputs.get(0);
        for (PlanNode input : inputs.subList(1, inputs.size())) {
            PlanNode left = numberCopies.apply(result);
            PlanNode right = numberCopies.apply(input);
            Expression condition =
                    Expression.and(IntStream.range(0, left.getColumns().size())
                            .mapToObj(i -> new Comparison(
                                    ComparisonOperator.NOT_DISTINCT,
                                    left.getColumns().get(i),
                                    right.getColumns().get(i)))
                            .toList());
            PlanNode join = new PlanNode.Join(
                    operation.operator() == SetOperator.INTERSECT ? JoinKind.SEMI : JoinKind.ANTI,
                    false,
                    left,
                    right,
                    condition);
            result = operation.isAll() ? PlanNode.Project.of(join, result.getColumns(), List.of()) : join;
        }
        return operation.isAll()
                ? new PlanNode.Project(result, zip(output, result.getColumns()))
                : removeDuplicates(result, output);
    }

    private PlanNode castColumns(PlanNode input, List<PlanColumn> target) {
        List<Assignment> assignments = new ArrayList<>();
        for (PlanColumn column : input.getColumns()) {
            SqlType type = target.get(assignments.size()).type();
            assignments.add(
                    column.type().equals(type)
                            ? new Assignment(column, column)
                            : new Assignment(
                                    columns.create(column.label(), type), new Cast(column, type.sql(), false)));
        }
        return assignments.stream().allMatch(each -> each.expression() instanceof PlanColumn)
                ? input
                : new PlanNode.Project(input, assignments);
    }

    private static List<Assignment> zip(List<PlanColumn> targets, List<PlanColumn> sources) {
        return IntStream.range(0, targets.size())
                .mapToObj(i -> new Assignment(targets.get(i), sources.get(i)))
                .toList();
    }
}
