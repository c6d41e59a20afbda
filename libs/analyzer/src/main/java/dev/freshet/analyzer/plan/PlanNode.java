package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.JoinKind;
import dev.freshet.analyzer.syntax.SetOperator;
import dev.freshet.analyzer.syntax.SortKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An operator of a logical plan. A plan is an immutable tree: each use of a common table expression is a subtree of its
 * own, with its own columns. Aggregate calls occur only in {@link Aggregate#calls}, window calls only in
 * {@link Window#calls}, and {@code unnest} only in {@link Unnest#calls}.
 */
public sealed interface PlanNode {
    /** The output columns, in order. */
    List<PlanColumn> getColumns();

    /**
     * A copy with {@code inputs} applied to each input, then {@code expressions} to each of this node's own expressions.
     */
    PlanNode map(UnaryOperator<PlanNode> inputs, UnaryOperator<Expression> expressions);

    default PlanNode mapInputs(UnaryOperator<PlanNode> mapper) {
        return map(mapper, expression -> expression);
    }

    default PlanNode mapExpressions(UnaryOperator<Expression> mapper) {
        return map(input -> input, mapper);
    }

    default List<PlanNode> getInputs() {
        List<PlanNode> inputs = new ArrayList<>();
        mapInputs(input -> {
            inputs.add(input);
            return input;
        });
        return inputs;
    }

    default List<Expression> getExpressions() {
        List<Expression> expressions = new ArrayList<>();
        mapExpressions(expression -> {
            expressions.add(expression);
            return expression;
        });
        return expressions;
    }

    /** The subqueries in this node's own expressions. */
    default List<PlanSubquery> getSubqueries() {
        return getExpressions().stream()
                .flatMap(expression -> expression.findAll(PlanSubquery.class))
                .toList();
    }

    /** This node and all nodes below it, with those of subqueries, in pre-order. */
    default Stream<PlanNode> streamTree() {
        List<PlanNode> found = new ArrayList<>();
        collectTree(this, found);
        return found.stream();
    }

    /** The tables that this subtree reads or may read. */
    default Set<String> getTables() {
        return streamTree()
                .flatMap(node -> node instanceof Scan scan
                        ? Stream.of(scan.table())
                        : node instanceof Opaque opaque ? opaque.tables().stream() : Stream.empty())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The columns that this subtree reads and does not define. They belong to an enclosing query or a lateral join. */
    default Set<PlanColumn> getOuterColumns() {
        Set<PlanColumn> read = new LinkedHashSet<>();
        Set<PlanColumn> defined = new HashSet<>();
        streamTree().forEach(node -> {
            defined.addAll(node.getColumns());
            node.getExpressions().forEach(expression -> read.addAll(PlanColumn.findIn(expression)));
        });
        read.removeAll(defined);
        return read;
    }

    /**
     * A query that returns this node's rows, with each column named by {@link PlanColumn#toSql}.
     *
     * @throws UnsupportedPlanException if the subtree holds an {@link Opaque}, a {@link Pivot} or an {@link UnknownValue}
     */
    default String toSql() {
        return PlanWriter.write(this);
    }

    private static void collectTree(PlanNode node, List<PlanNode> found) {
        found.add(node);
        node.getInputs().forEach(input -> collectTree(input, found));
        node.getSubqueries().forEach(subquery -> collectTree(subquery.plan(), found));
    }

    private static List<PlanColumn> concat(List<PlanColumn> columns, List<Assignment> assignments) {
        return Stream.concat(columns.stream(), assignments.stream().map(Assignment::column))
                .toList();
    }

    private static List<Assignment> mapAll(List<Assignment> assignments, UnaryOperator<Expression> mapper) {
        return assignments.stream()
                .map(assignment -> assignment.mapExpression(mapper))
                .toList();
    }

    /** A node without inputs or expressions. */
    sealed interface Leaf extends PlanNode {
        List<PlanColumn> columns();

        @Override
        default List<PlanColumn> getColumns() {
            return columns();
        }

        @Override
        default PlanNode map(UnaryOperator<PlanNode> inputs, UnaryOperator<Expression> expressions) {
            return this;
        }
    }

    /** The rows of a table. Each column's {@link PlanColumn#label} is its name in the table. */
    record Scan(String table, List<PlanColumn> columns) implements Leaf {}

    /** A construct that the plan does not model. It may read any row of {@code tables}, and any column in scope. */
    record Opaque(String construct, Set<String> tables, List<PlanColumn> columns) implements Leaf {}

    /** Literal rows. A SELECT without FROM reads one row with no column. */
    record Values(List<List<Expression>> rows, List<PlanColumn> columns) implements PlanNode {
        public static final Values SINGLE_ROW = new Values(List.of(List.of()), List.of());

        @Override
        public List<PlanColumn> getColumns() {
            return columns;
        }

        @Override
        public Values map(UnaryOperator<PlanNode> inputs, UnaryOperator<Expression> expressions) {
            return new Values(
                    rows.stream()
                            .map(row -> row.stream().map(expressions).toList())
                            .toList(),
                    columns);
        }
    }

    /** {@code range}, {@code generate_series} or {@code unnest} in FROM. */
    record TableFunction(Expression.Call call, PlanColumn column) implements PlanNode {
        @Override
        public List<PlanColumn> getColumns() {
            return List.of(column);
        }

        @Override
        public TableFunction map(UnaryOperator<PlanNode> inputs, UnaryOperator<Expression> expressions) {
            return new TableFunction(call.mapOperands(expressions), column);
        }
    }

    /** The input rows for which {@code condition} is true: WHERE, HAVING or QUALIFY. */
    record Filter(PlanNode input, Expression condition) implements PlanNode {
        /** {@code input} filtered by the AND of {@code conjuncts}; {@code input} itself for none. */
        public static PlanNode of(PlanNode input, List<Expression> conjuncts) {
            return conjuncts.isEmpty() ? input : new Filter(input, Expression.and(conjuncts));
        }

        @Override
        public List<PlanColumn> getColumns() {
            return input.getColumns();
        }

        @Override
        public Filter map(UnaryOperator<PlanNode> inputs, UnaryOperator<Expression> expressions) {
            return new Filter(inputs.apply(input), expressions.apply(condition));
        }
    }

    /** One row for each input row, with exactly the assigned columns. A column assigned to itself is passed through. */
    record Project(PlanNode input, List<Assignment> assignments) implements PlanNode {
        /** Passes {@code columns} through and adds {@code added}. */
        public static Project of(PlanNode input, List<PlanColumn> columns, List<Assignment> added) {
            return new Project(
                    input,
                    Stream.concat(columns.stream().map(column -> new Assignment(column, column)), added.stream())
                            .toList());
        }

        @Override
        public List<PlanColumn> getColumns() {
            return concat(List.of(), assignments);
        }

        @Override
        public Project map(UnaryOperator<PlanNode> inputs, UnaryOperator<Expression> expressions) {
            return new Project(inputs.apply(input), mapAll(assignments, expressions));
        }
    }

    /**
     * GROUP BY. The output is the keys, then the calls. With no key there is one row, even for no input.
     *
     * @param calls each expression is an {@link Expression.Call}, or the GROUPING operator
     * @param groupingSets indexes into {@code keys}; a plain GROUP BY has one set, of all keys
     */
    record Aggregate(PlanNode input, List<Assignment> keys, List<Assignment> calls, List<Set<Integer>> groupingSets)
            implements PlanNode {
        /** A plain GROUP BY. */
        public Aggregate(PlanNode input, List<Assignment> keys, List<Assignment> calls) {
            this(
                    input,
                    keys,
                    calls,
                    List.of(IntStream.range(0, keys.size()).boxed().collect(Collectors.toUnmodifiableSet())));
        }

        @Override
        public List<PlanColumn> getColumns() {
            return concat(concat(List.of(), keys), calls);
        }

        @Override
        public Aggregate map(UnaryOperator<PlanNode> inputs, UnaryOperator<Expression> expressions) {
            return new Aggregate(
                    inputs.apply(input), mapAll(keys, expressions), mapAll(calls, expressions), groupingSets);
        }
    }

    /**
     * The input rows and columns, plus the results of window functions.
     *
     * @param calls each expression is an {@link Expression.WindowCall}
     */
    record Window(PlanNode input, List<Assignment> calls) implements PlanNode {
        @Override
        public List<PlanColumn> getColumns() {
            return concat(input.getColumns(), calls);
        }

        @Override
        public Window map(UnaryOperator<PlanNode> inputs, UnaryOperator<Expression> expressions) {
            return new Window(inputs.apply(input), mapAll(calls, expressions));
        }
    }

    /** Each input row, repeated for the elements of its lists. Several calls advance in step, as in one select list. */
    record Unnest(PlanNode input, List<Assignment> calls) implements PlanNode {
        @Override
        public List<PlanColumn> getColumns() {
            return concat(input.getColumns(), calls);
        }

        @Override
        public Unnest map(UnaryOperator<PlanNode> inputs, UnaryOperator<Expression> expressions) {
            return new Unnest(inputs.apply(input), mapAll(calls, expressions));
        }
    }

    /**
     * A join. USING and NATURAL are resolved into {@code condition}, which is TRUE for a cross join. It is lateral if
     * {@code right} reads columns of {@code left}.
     */
    record Join(JoinKind kind, boolean isAsOf, PlanNode left, PlanNode right, Expression condition)
            implements PlanNode {
        @Override
        public List<PlanColumn> getColumns() {
            return kind.isFiltering()
                    ? left.getColumns()
                    : Stream.concat(left.getColumns().stream(), right.getColumns().stream())
                            .toList();
        }

        @Override
        public Join map(UnaryOperator<PlanNode> inputs, UnaryOperator<Expression> expressions) {
            return new Join(kind, isAsOf, inputs.apply(left), inputs.apply(right), expressions.apply(condition));
        }
    }

    /** UNION, EXCEPT or INTERSECT. The columns of the inputs correspond to {@code columns} by position. */
    record SetOperation(SetOperator operator, boolean isAll, List<PlanNode> inputs, List<PlanColumn> columns)
            implements PlanNode {
        @Override
        public List<PlanColumn> getColumns() {
            return columns;
        }

        @Override
        public SetOperation map(UnaryOperator<PlanNode> mapper, UnaryOperator<Expression> expressions) {
            return new SetOperation(operator, isAll, inputs.stream().map(mapper).toList(), columns);
        }
    }

    /** The first row, by {@code orderBy}, of each distinct value of {@code keys}: DISTINCT or DISTINCT ON. */
    record Distinct(PlanNode input, List<Expression> keys, List<SortKey> orderBy) implements PlanNode {
        /** Whether every column is a key, as in a plain DISTINCT. */
        public boolean isOnAllColumns() {
            return new HashSet<>(keys).containsAll(input.getColumns());
        }

        @Override
        public List<PlanColumn> getColumns() {
            return input.getColumns();
        }

        @Override
        public Distinct map(UnaryOperator<PlanNode> inputs, UnaryOperator<Expression> expressions) {
            return new Distinct(
                    inputs.apply(input),
                    keys.stream().map(expressions).toList(),
                    SortKey.mapExpressions(orderBy, expressions));
        }
    }

    /** ORDER BY without LIMIT or OFFSET. */
    record Sort(PlanNode input, List<SortKey> orderBy) implements PlanNode {
        @Override
        public List<PlanColumn> getColumns() {
            return input.getColumns();
        }

        @Override
        public Sort map(UnaryOperator<PlanNode> inputs, UnaryOperator<Expression> expressions) {
            return new Sort(inputs.apply(input), SortKey.mapExpressions(orderBy, expressions));
        }
    }

    /** LIMIT or OFFSET, with the ORDER BY of the same query. */
    record Limit(PlanNode input, List<SortKey> orderBy, Optional<Expression> limit, Optional<Expression> offset)
            implements PlanNode {
        @Override
        public List<PlanColumn> getColumns() {
            return input.getColumns();
        }

        @Override
        public Limit map(UnaryOperator<PlanNode> inputs, UnaryOperator<Expression> expressions) {
            return new Limit(
                    inputs.apply(input),
                    SortKey.mapExpressions(orderBy, expressions),
                    limit.map(expressions),
                    offset.map(expressions));
        }
    }

    /**
     * PIVOT or UNPIVOT. An output row depends only on the input rows that have its values of {@code keys}.
     *
     * @param generated stands for the columns that it generates, which are not known
     */
    record Pivot(PlanNode input, List<PlanColumn> keys, PlanColumn generated) implements PlanNode {
        public static final String CONSTRUCT = "PIVOT or UNPIVOT";

        @Override
        public List<PlanColumn> getColumns() {
            return Stream.concat(keys.stream(), Stream.of(generated)).toList();
        }

        @Override
        public Pivot map(UnaryOperator<PlanNode> inputs, UnaryOperator<Expression> expressions) {
            return new Pivot(inputs.apply(input), keys, generated);
        }
    }
}
