package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.QueryNode;
import dev.freshet.analyzer.syntax.TableReference;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Finds a superset of the tables that a part of the syntax tree reads, also through common table expressions. */
final class TableNameCollector {
    private final Set<String> names = new TreeSet<>();
    private final Set<PlanningContext.BoundCommonTable> visited = Collections.newSetFromMap(new IdentityHashMap<>());

    /** A chain of common table expressions can be thousands long, so they are queued and not visited recursively. */
    private final Deque<PlanningContext.BoundCommonTable> pending = new ArrayDeque<>();

    private TableNameCollector() {}

    static Set<String> collect(TableReference table, PlanningContext context) {
        TableNameCollector collector = new TableNameCollector();
        collector.visitTable(table, context);
        while (!collector.pending.isEmpty()) {
            PlanningContext.BoundCommonTable next = collector.pending.pop();
            collector.visitCommonTable(next.definition(), next.context());
        }
        return collector.names;
    }

    private void visitTable(TableReference table, PlanningContext context) {
        if (table instanceof TableReference.Named named) {
            names.add(named.getName());
            Optional.ofNullable(context.commonTables().get(named.getName()))
                    .filter(visited::add)
                    .ifPresent(pending::push);
        }
        table.getInputs().forEach(input -> visitTable(input, context));
        table.findQuery().ifPresent(query -> visitQuery(query, context));
        visitExpressions(table.getExpressions(), context);
    }

    private void visitQuery(QueryNode query, PlanningContext context) {
        query.with().forEach(table -> visitCommonTable(table, context));
        if (query instanceof QueryNode.Select select) {
            visitTable(select.from(), context);
        }
        query.getBranches().forEach(branch -> visitQuery(branch, context));
        visitExpressions(query.getExpressions(), context);
    }

    private void visitCommonTable(QueryNode.CommonTable table, PlanningContext context) {
        visitQuery(table.query(), context);
        visitExpressions(table.keyExpressions(), context);
    }

    private void visitExpressions(List<Expression> expressions, PlanningContext context) {
        expressions.stream()
                .flatMap(expression -> expression.findAll(Expression.Subquery.class))
                .forEach(subquery -> visitQuery(subquery.query(), context));
    }
}
