package dev.freshet.analyzer.plan.normalize;

import dev.freshet.analyzer.plan.Assignment;
import dev.freshet.analyzer.plan.ColumnSubstitution;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.plan.PlanNode;
import dev.freshet.analyzer.plan.PlanSubquery;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.analyzer.syntax.Expression.Cast;
import dev.freshet.analyzer.syntax.Expression.Literal;
import dev.freshet.analyzer.syntax.Expression.SubqueryKind;
import dev.freshet.analyzer.syntax.Expression.WindowCall;
import dev.freshet.analyzer.syntax.SortKey;
import dev.freshet.analyzer.syntax.WindowFrame;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.engine.SqlType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Creates the columns of one plan, and has the engine determine their types. Not thread-safe. */
public final class ColumnFactory {
    private final SqlSession session;
    private int nextId;

    /** New columns get ids above those in {@code plan}. */
    public ColumnFactory(SqlSession session, PlanNode plan) {
        this.session = session;
        this.nextId = plan.streamTree()
                        .flatMap(node -> node.getColumns().stream())
                        .mapToInt(PlanColumn::id)
                        .max()
                        .orElse(0)
                + 1;
    }

    public PlanColumn create(String label, SqlType type) {
        return new PlanColumn(nextId++, label, type);
    }

    public Assignment assign(Expression value) {
        return new Assignment(create(value instanceof PlanColumn column ? column.label() : "", describe(value)), value);
    }

    public Assignment assignRowNumber(List<Expression> partitionBy, List<SortKey> orderBy) {
        return new Assignment(
                create("", SqlType.BIGINT),
                new WindowCall(Call.of("row_number"), false, partitionBy, orderBy, WindowFrame.DEFAULT));
    }

    /** A copy of {@code plan} that defines new columns, and reads the same outer ones. */
    public PlanNode copy(PlanNode plan) {
        Set<PlanColumn> outer = plan.getOuterColumns();
        Map<PlanColumn, PlanColumn> copies = new HashMap<>();
        return ColumnSubstitution.replaceColumns(
                plan,
                column -> outer.contains(column)
                        ? column
                        : copies.computeIfAbsent(column, original -> create(original.label(), original.type())));
    }

    /** The type of an expression over typed columns. */
    public SqlType describe(Expression expression) {
        return expression instanceof PlanColumn column
                ? column.type()
                : describeAll(List.of(expression)).get(0);
    }

    /** The result of an aggregate call over no rows, unless that is NULL. */
    public Optional<Expression> findEmptyResult(Assignment call) {
        String query = "SELECT CAST(" + call.expression().toSql() + " AS VARCHAR)"
                + writeEmptyInput(List.of(call.expression()));
        return session.queryOne(query, row -> Optional.ofNullable(row.getString(1)))
                .map(text -> new Cast(
                        new Literal(Literal.Kind.STRING, text),
                        call.column().type().sql(),
                        false));
    }

    /** A copy of {@code plan} in which every column has its type. */
    PlanNode resolveTypes(PlanNode plan) {
        Map<Integer, PlanColumn> typed = new HashMap<>();
        collectTypes(plan, typed);
        return ColumnSubstitution.replaceColumns(plan, column -> typed.getOrDefault(column.id(), column));
    }

    private void collectTypes(PlanNode node, Map<Integer, PlanColumn> typed) {
        node.getInputs().forEach(input -> collectTypes(input, typed));
        node.getSubqueries().forEach(subquery -> collectTypes(subquery.plan(), typed));
        UnaryOperator<PlanColumn> lookUp = column -> typed.getOrDefault(column.id(), column);
        BiConsumer<List<PlanColumn>, List<SqlType>> define = (defined, types) -> IntStream.range(0, defined.size())
                .forEach(i -> typed.put(
                        defined.get(i).id(),
                        new PlanColumn(defined.get(i).id(), defined.get(i).label(), types.get(i))));
        if (node instanceof PlanNode.SetOperation operation) {
            String union = operation.inputs().stream()
                    .map(input -> "SELECT *"
                            + writeEmptyInput(input.getColumns().stream()
                                    .<Expression>map(lookUp)
                                    .toList()))
                    .collect(Collectors.joining(" UNION ALL "));
            define.accept(node.getColumns(), describeQuery(union));
        } else if (node instanceof PlanNode.Values || node instanceof PlanNode.TableFunction) {
            PlanNode leaf = node.mapExpressions(expression -> replaceSubqueries(expression, lookUp));
            if (!leaf.getColumns().isEmpty()) {
                define.accept(
                        node.getColumns(),
                        describeQuery("SELECT leaf.*" + writeEmptyInput(leaf.getExpressions()) + ", (" + leaf.toSql()
                                + ") AS leaf"));
            }
        }
        for (List<Assignment> group : listAssignments(node)) {
            List<Expression> values = group.stream()
                    .map(assignment -> replaceSubqueries(assignment.expression(), lookUp))
                    .toList();
            define.accept(group.stream().map(Assignment::column).toList(), describeAll(values));
        }
    }

    /** The assignments of a node, in groups that are each valid as one select list. */
    private static List<List<Assignment>> listAssignments(PlanNode node) {
        if (node instanceof PlanNode.Project project) {
            return List.of(project.assignments());
        } else if (node instanceof PlanNode.Aggregate aggregate) {
            return List.of(aggregate.keys(), aggregate.calls());
        } else if (node instanceof PlanNode.Window window) {
            return List.of(window.calls());
        }
        return node instanceof PlanNode.Unnest unnest ? List.of(unnest.calls()) : List.of();
    }

    /** Replaces each subquery with a column of its type, and each column with its typed version. */
    private Expression replaceSubqueries(Expression expression, UnaryOperator<PlanColumn> lookUp) {
        return expression.replace(part -> {
            if (part instanceof PlanSubquery subquery) {
                return Optional.of(
                        subquery.kind() == SubqueryKind.SCALAR
                                ? lookUp.apply(subquery.plan().getColumns().get(0))
                                : create("", SqlType.BOOLEAN));
            }
            return part instanceof PlanColumn column ? Optional.of(lookUp.apply(column)) : Optional.empty();
        });
    }

    private List<SqlType> describeAll(List<Expression> expressions) {
        return expressions.stream().allMatch(PlanColumn.class::isInstance)
                ? expressions.stream().map(this::describe).toList()
                : describeQuery("SELECT " + Sql.join(expressions, Expression::toSql) + writeEmptyInput(expressions));
    }

    private List<SqlType> describeQuery(String query) {
        return session.queryList("DESCRIBE " + query, row -> SqlType.parse(row.getString("column_type")));
    }

    /** A FROM clause without rows that has the columns that {@code expressions} read. */
    private static String writeEmptyInput(List<Expression> expressions) {
        List<PlanColumn> read = expressions.stream()
                .flatMap(expression -> expression.findAll(PlanColumn.class))
                .distinct()
                .toList();
        return " FROM (SELECT "
                + (read.isEmpty()
                        ? "true"
                        : Sql.join(
                                read, column -> "CAST(NULL AS " + column.type().sql() + ") AS " + column.toSql()))
                + " WHERE false)";
    }
}
