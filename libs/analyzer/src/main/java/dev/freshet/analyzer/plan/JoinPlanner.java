package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.syntax.ComparisonOperator;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Comparison;
import dev.freshet.analyzer.syntax.Expression.Literal;
import dev.freshet.analyzer.syntax.Expression.Operation;
import dev.freshet.analyzer.syntax.Expression.Operator;
import dev.freshet.analyzer.syntax.JoinKind;
import dev.freshet.analyzer.syntax.TableReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Plans one join, and resolves USING and NATURAL into its condition. */
record JoinPlanner(QueryPlanner planner, TableReference.Joined join, PlanningContext context) {
    PlannedRelation plan() {
        JoinKind kind = join.kind();
        boolean isAsOf = join.method() == TableReference.JoinMethod.ASOF;
        if (join.method() == TableReference.JoinMethod.POSITIONAL
                || join.method() == TableReference.JoinMethod.NEAREST
                || (isAsOf && kind != JoinKind.INNER && kind != JoinKind.LEFT)) {
            return planner.planOpaque(join, context, "a " + join.method() + " join of this kind");
        }
        PlannedRelation left = planner.planTable(join.left(), context);
        PlannedRelation right =
                planner.planTable(join.right(), context.withOuterScope(new NameScope(left, context.outerScope())));
        Optional<List<String>> using = findUsingColumns(left, right);
        if (using.isEmpty()) {
            return planner.planOpaque(join, context, "USING or NATURAL over columns that are not known");
        }
        PlannedRelation both = new PlannedRelation(
                new PlanNode.Join(JoinKind.INNER, false, left.node(), right.node(), Literal.TRUE),
                concat(left.fields(), right.fields()),
                concat(left.qualifiedFields(), right.qualifiedFields()));
        List<Expression> conjuncts = new ArrayList<>();
        join.condition()
                .map(new ExpressionResolver(planner, new NameScope(both, context.outerScope()), context)::resolve)
                .ifPresent(conjuncts::add);
        for (String name : using.get()) {
            boolean isOrdering = isAsOf && conjuncts.size() == using.get().size() - 1;
            conjuncts.add(new Comparison(
                    isOrdering ? ComparisonOperator.GREATER_OR_EQUAL : ComparisonOperator.EQUAL,
                    getValue(left, name),
                    getValue(right, name)));
        }
        PlanNode node = new PlanNode.Join(kind, isAsOf, left.node(), right.node(), Expression.and(conjuncts));
        return kind.isFiltering()
                ? new PlannedRelation(node, left.fields(), left.qualifiedFields())
                : new PlannedRelation(node, mergeFields(left, right, using.get()), both.qualifiedFields());
    }

    /** The names of the columns to merge; empty if one of them cannot be resolved. */
    private Optional<List<String>> findUsingColumns(PlannedRelation left, PlannedRelation right) {
        List<String> names = join.using();
        if (join.method() == TableReference.JoinMethod.NATURAL) {
            if (concat(left.fields(), right.fields()).stream()
                    .anyMatch(field -> field.name().isEmpty())) {
                return Optional.empty();
            }
            names = left.fields().stream()
                    .map(ScopeField::name)
                    .filter(name -> right.fields().stream()
                            .anyMatch(field -> field.name().equals(name)))
                    .toList();
        }
        return Optional.of(names.stream().distinct().toList())
                .filter(all -> all.stream()
                        .allMatch(name -> ScopeField.find(left.fields(), name).isPresent()
                                && ScopeField.find(right.fields(), name).isPresent()));
    }

    /** The fields of both inputs, with each pair that {@code using} names merged at the position of the left one. */
    private List<ScopeField> mergeFields(PlannedRelation left, PlannedRelation right, List<String> using) {
        List<ScopeField> fields = new ArrayList<>();
        for (ScopeField field : left.fields()) {
            fields.add(
                    !using.contains(field.name())
                            ? field
                            : new ScopeField(
                                    field.name(),
                                    switch (join.kind()) {
                                        case RIGHT -> getValue(right, field.name());
                                        case FULL ->
                                            Operation.of(
                                                    Operator.COALESCE, field.value(), getValue(right, field.name()));
                                        default -> field.value();
                                    }));
        }
        right.fields().stream().filter(field -> !using.contains(field.name())).forEach(fields::add);
        return fields;
    }

    private static Expression getValue(PlannedRelation relation, String name) {
        return ScopeField.find(relation.fields(), name).orElseThrow().value();
    }

    private static List<ScopeField> concat(List<ScopeField> first, List<ScopeField> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
