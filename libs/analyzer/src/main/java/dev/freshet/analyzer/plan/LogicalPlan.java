package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.syntax.SqlIdentifiers;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.model.schema.Schema;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The plan of a whole query, and the names of its output columns. */
public final class LogicalPlan {
    private final PlannedRelation result;

    private LogicalPlan(PlannedRelation result) {
        this.result = result;
    }

    /**
     * Plans a query without calling the engine.
     *
     * @param schemas by table name; a table that is missing becomes a {@link PlanNode.Opaque}
     * @throws UnsupportedPlanException if the query exceeds a limit, or holds an aggregate of an enclosing query
     */
    public static LogicalPlan of(ValidatedQuery query, Map<String, Schema> schemas) {
        return new LogicalPlan(
                new QueryPlanner(query, schemas).planQuery(query.getSyntax(), PlanningContext.TOP_LEVEL));
    }

    /** Its columns are the query's, by position, unless the plan holds an unknown construct. */
    public PlanNode getRoot() {
        return result.node();
    }

    /** The output column named {@code name}; empty if there are several, or if the planner does not know its name. */
    public Optional<PlanColumn> findColumn(String name) {
        return ScopeField.find(result.fields(), SqlIdentifiers.foldCase(name)).map(ScopeField::getColumn);
    }

    /** The construct that hides some of the output columns, if one does. */
    public Optional<String> findUnknownColumnsCause() {
        return result.fields().stream()
                .filter(ScopeField::isWildcard)
                .map(field -> field.getColumn().label())
                .findFirst();
    }

    /** The first construct that the plan does not model. If there is none, the plan is equivalent to the query. */
    public Optional<String> findUnknownConstruct() {
        return getRoot()
                .streamTree()
                .flatMap(node -> {
                    if (node instanceof PlanNode.Opaque opaque) {
                        return Stream.of(opaque.construct());
                    }
                    return node instanceof PlanNode.Pivot
                            ? Stream.of(PlanNode.Pivot.CONSTRUCT)
                            : node.getExpressions().stream()
                                    .flatMap(expression -> expression.findAll(UnknownValue.class))
                                    .map(UnknownValue::getConstruct);
                })
                .reduce((outer, inner) -> inner);
    }
}
