package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.syntax.QueryNode;
import java.util.Optional;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;

/**
 * What a query can see of the queries around it.
 *
 * @param commonTables the visible common table expressions, by name
 */
record PlanningContext(PMap<String, BoundCommonTable> commonTables, Optional<NameScope> outerScope) {
    static final PlanningContext TOP_LEVEL = new PlanningContext(HashTreePMap.empty(), Optional.empty());

    /** A common table expression, and the context at its definition. */
    record BoundCommonTable(QueryNode.CommonTable definition, PlanningContext context) {}

    /** Adds the WITH clause of {@code query}. */
    PlanningContext withCommonTables(QueryNode query) {
        PlanningContext context = this;
        for (QueryNode.CommonTable table : query.with()) {
            context = new PlanningContext(
                    context.commonTables().plus(table.name(), new BoundCommonTable(table, context)), outerScope);
        }
        return context;
    }

    PlanningContext withOuterScope(NameScope scope) {
        return new PlanningContext(commonTables, Optional.of(scope));
    }
}
