package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Literal;
import dev.freshet.analyzer.syntax.Expression.WindowCall;
import dev.freshet.analyzer.syntax.QueryNode;
import dev.freshet.analyzer.syntax.SortKey;
import dev.freshet.engine.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Plans one UNION, EXCEPT or INTERSECT. BY NAME becomes a projection of each branch. */
record SetOperationPlanner(QueryPlanner planner, QueryNode.Compound query, PlanningContext context) {
    private static final String UNKNOWN_COLUMNS = "a union of columns that are not known";

    /** Empty if the modifiers of the query can read other rows than the one that they order. */
    Optional<PlannedRelation> plan() {
        QueryNode.Modifiers modifiers = query.modifiers();
        if (modifiers.isDistinct()
                || modifiers.orderBy().stream()
                        .flatMap(key -> key.expression().streamTree())
                        .anyMatch(part -> part instanceof WindowCall || part instanceof Expression.Subquery)) {
            return Optional.empty();
        }
        List<PlannedRelation> branches = query.branches().stream()
                .map(branch -> planner.planQuery(branch, context))
                .toList();
        boolean isComplete = branches.stream()
                .flatMap(branch -> branch.fields().stream())
                .noneMatch(field ->
                        field.isWildcard() || (query.isByName() && field.name().isEmpty()));
        List<String> names = query.isByName() ? listNames(branches, isComplete) : listNamesByPosition(branches);
        List<PlanNode> inputs = branches.stream()
                .map(branch -> alignColumns(branch, names, isComplete))
                .toList();
        List<ScopeField> fields = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            fields.add(new ScopeField(names.get(i), planner.createColumn(names.get(i), findSharedType(inputs, i))));
        }
        if (!isComplete) {
            fields.add(ScopeField.ofWildcard(planner.createColumn(UNKNOWN_COLUMNS, SqlType.UNKNOWN)));
        }
        PlanNode node = new PlanNode.SetOperation(
                query.operator(),
                query.isAll(),
                inputs,
                fields.stream().map(ScopeField::getColumn).toList());
        List<SortKey> orderBy = SortKey.mapExpressions(
                SelectPlanner.expandOrderByAll(modifiers.orderBy(), fields),
                key -> SelectPlanner.findOutputIndex(key, fields)
                        .map(index -> fields.get(index).value())
                        .orElseGet(() -> new UnknownValue("an expression in the ORDER BY of a set operation")));
        return Optional.of(new PlannedRelation(planner.planOrderAndLimit(node, modifiers, orderBy, context), fields));
    }

    private static List<String> listNames(List<PlannedRelation> branches, boolean isComplete) {
        return isComplete
                ? branches.stream()
                        .flatMap(branch -> branch.fields().stream().map(ScopeField::name))
                        .distinct()
                        .toList()
                : List.of();
    }

    private static List<String> listNamesByPosition(List<PlannedRelation> branches) {
        int width = branches.stream()
                .mapToInt(branch -> ScopeField.takePositioned(branch.fields()).size())
                .min()
                .orElseThrow();
        return branches.get(0).fields().stream()
                .limit(width)
                .map(ScopeField::name)
                .toList();
    }

    private PlanNode alignColumns(PlannedRelation branch, List<String> names, boolean isComplete) {
        if (isComplete && !query.isByName()) {
            return branch.node();
        }
        List<Assignment> assignments = new ArrayList<>();
        for (String name : names) {
            assignments.add(planner.assign(
                    name,
                    query.isByName()
                            ? branch.fields().stream()
                                    .filter(field -> field.name().equals(name))
                                    .map(ScopeField::value)
                                    .findFirst()
                                    .orElse(Literal.NULL)
                            : branch.fields().get(assignments.size()).value()));
        }
        if (!isComplete) {
            assignments.add(planner.assign(UNKNOWN_COLUMNS, new UnknownValue(UNKNOWN_COLUMNS)));
        }
        return new PlanNode.Project(branch.node(), assignments);
    }

    private static SqlType findSharedType(List<PlanNode> inputs, int index) {
        Set<SqlType> types = inputs.stream()
                .map(input -> input.getColumns().get(index).type())
                .collect(Collectors.toSet());
        return types.size() == 1 ? types.iterator().next() : SqlType.UNKNOWN;
    }
}
