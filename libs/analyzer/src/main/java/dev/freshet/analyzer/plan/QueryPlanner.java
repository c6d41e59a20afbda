package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.parse.FunctionCatalog;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.analyzer.syntax.Expression.WindowCall;
import dev.freshet.analyzer.syntax.QueryNode;
import dev.freshet.analyzer.syntax.SortKey;
import dev.freshet.analyzer.syntax.SqlIdentifiers;
import dev.freshet.analyzer.syntax.TableReference;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.SqlType;
import dev.freshet.model.schema.Schema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Plans the queries and table references of one statement. Not thread-safe. */
final class QueryPlanner {
    /** Keeps the recursion within a thread's stack. An expression is one level, and a query or join is {@link #RELATION_LEVELS}. */
    private static final int MAX_DEPTH = 320;

    private static final int RELATION_LEVELS = 5;
    private static final int MAX_COLUMN_COUNT = 50_000;
    private static final int MAX_NODE_COUNT = 500_000;

    private final ValidatedQuery statement;
    private final Map<String, Schema> schemas;
    private int depth;
    private int columnCount;
    private int nodeCount;

    QueryPlanner(ValidatedQuery statement, Map<String, Schema> schemas) {
        this.statement = statement;
        this.schemas = schemas;
    }

    FunctionCatalog getFunctions() {
        return statement.getFunctions();
    }

    /** Whether a resolved expression is computed from one row alone, without a subquery. */
    boolean isRowExpression(Expression expression) {
        return expression
                .streamTree()
                .noneMatch(part -> part instanceof WindowCall
                        || part instanceof PlanSubquery
                        || getFunctions().isAggregate(part)
                        || getFunctions().isUnnest(part));
    }

    PlanColumn createColumn(String label, SqlType type) {
        if (columnCount == MAX_COLUMN_COUNT) {
            throw UnsupportedPlanException.ofExceededLimit();
        }
        return new PlanColumn(columnCount++, label, type);
    }

    /** Assigns {@code value} to a new column. */
    Assignment assign(String label, Expression value) {
        return new Assignment(
                createColumn(label, value instanceof PlanColumn column ? column.type() : SqlType.UNKNOWN), value);
    }

    /** Runs {@code planning} {@code levels} deeper. */
    <T> T descend(int levels, Supplier<T> planning) {
        depth += levels;
        if (depth > MAX_DEPTH || ++nodeCount > MAX_NODE_COUNT) {
            throw UnsupportedPlanException.ofExceededLimit();
        }
        T planned = planning.get();
        depth -= levels;
        return planned;
    }

    /** The fields of the result correspond to the columns of its node by position. */
    PlannedRelation planQuery(QueryNode query, PlanningContext enclosing) {
        PlanningContext context = enclosing.withCommonTables(query);
        return descend(RELATION_LEVELS, () -> {
            if (query instanceof QueryNode.Select select) {
                return select.hasSample()
                        ? planOpaque(query, enclosing, "a sample")
                        : new SelectPlanner(this, select, context).plan();
            }
            return query instanceof QueryNode.Compound compound
                    ? new SetOperationPlanner(this, compound, context)
                            .plan()
                            .orElseGet(() ->
                                    planOpaque(query, enclosing, "an expression in the ORDER BY of a set operation"))
                    : planOpaque(query, enclosing, "a recursive query");
        });
    }

    PlannedRelation planTable(TableReference table, PlanningContext context) {
        if (table instanceof TableReference.Absent) {
            return PlannedRelation.SINGLE_ROW;
        } else if (table instanceof TableReference.Named named) {
            return planNamed(named, context)
                    .withAlias(
                            named.alias()
                                    .getNameOr(named.path().get(named.path().size() - 1)),
                            named.alias().columnNames());
        } else if (table instanceof TableReference.Derived derived) {
            return planQuery(derived.query(), context)
                    .withAlias(derived.alias().name(), derived.alias().columnNames());
        } else if (table instanceof TableReference.Joined join) {
            return descend(RELATION_LEVELS, new JoinPlanner(this, join, context)::plan);
        } else if (table instanceof TableReference.FunctionCall function) {
            return planFunction(function, context)
                    .withAlias(
                            function.alias().getNameOr(function.call().function()),
                            function.alias().columnNames());
        } else if (table instanceof TableReference.ValueList values) {
            return planValues(values, context)
                    .withAlias(values.alias().name(), values.alias().columnNames());
        } else if (table instanceof TableReference.Pivoted pivot) {
            return descend(RELATION_LEVELS, new PivotPlanner(this, pivot, context)::plan)
                    .withAlias(pivot.alias().name(), pivot.alias().columnNames());
        }
        return planOpaque(
                table, context, table instanceof TableReference.Sampled ? "a sample" : "DESCRIBE or SUMMARIZE");
    }

    /** A relation with unknown columns, which may read every table that {@code table} names. */
    PlannedRelation planOpaque(TableReference table, PlanningContext context, String construct) {
        Set<String> tables = TableNameCollector.collect(table, context);
        tables.retainAll(statement.getTables());
        PlanColumn column = createColumn(construct, SqlType.UNKNOWN);
        return new PlannedRelation(
                new PlanNode.Opaque(construct, tables, List.of(column)), List.of(ScopeField.ofWildcard(column)));
    }

    private PlannedRelation planOpaque(QueryNode query, PlanningContext context, String construct) {
        return planOpaque(
                new TableReference.Derived(query, new TableReference.Alias("", List.of())), context, construct);
    }

    /** Adds the LIMIT, the OFFSET and the ORDER BY of a query to {@code input}. */
    PlanNode planOrderAndLimit(
            PlanNode input, QueryNode.Modifiers modifiers, List<SortKey> orderBy, PlanningContext context) {
        if (modifiers.limit().isEmpty() && modifiers.offset().isEmpty()) {
            return orderBy.isEmpty() ? input : new PlanNode.Sort(input, orderBy);
        }
        ExpressionResolver resolver = ExpressionResolver.withoutFrom(this, context);
        Optional<Expression> limit = modifiers
                .limit()
                .map(resolver::resolve)
                .map(count ->
                        modifiers.isLimitPercentage() ? new UnknownValue("a LIMIT in percent", List.of(count)) : count);
        return new PlanNode.Limit(input, orderBy, limit, modifiers.offset().map(resolver::resolve));
    }

    private PlannedRelation planNamed(TableReference.Named table, PlanningContext context) {
        String name = table.getName();
        PlanningContext.BoundCommonTable common = context.commonTables().get(name);
        if (common != null) {
            return planQuery(common.definition().query(), common.context())
                    .withAlias(name, common.definition().columnNames());
        }
        Schema schema = schemas.get(name);
        if (schema == null) {
            return planOpaque(table, context, "a table whose columns are not known");
        }
        List<PlanColumn> columns = schema.columns().stream()
                .map(column -> createColumn(column.name(), SqlType.parse(column.type())))
                .toList();
        return nameByLabels(new PlanNode.Scan(name, columns));
    }

    private PlannedRelation planFunction(TableReference.FunctionCall table, PlanningContext context) {
        Call call = table.call();
        if (!Set.of("range", "generate_series", "unnest").contains(call.function())
                || (call.function().equals("unnest") && call.arguments().size() > 1)
                || table.hasOrdinality()) {
            return planOpaque(table, context, call.function() + "()");
        }
        return nameByLabels(new PlanNode.TableFunction(
                call.mapOperands(ExpressionResolver.withoutFrom(this, context)::resolve),
                createColumn(call.function(), SqlType.UNKNOWN)));
    }

    private PlannedRelation planValues(TableReference.ValueList values, PlanningContext context) {
        List<PlanColumn> columns = IntStream.range(0, values.rows().get(0).size())
                .mapToObj(i -> createColumn("col" + i, SqlType.UNKNOWN))
                .toList();
        return nameByLabels(new PlanNode.Values(values.rows(), columns)
                .mapExpressions(ExpressionResolver.withoutFrom(this, context)::resolve));
    }

    private static PlannedRelation nameByLabels(PlanNode node) {
        return new PlannedRelation(
                node,
                node.getColumns().stream()
                        .map(column -> new ScopeField(SqlIdentifiers.foldCase(column.label()), column))
                        .toList());
    }
}
