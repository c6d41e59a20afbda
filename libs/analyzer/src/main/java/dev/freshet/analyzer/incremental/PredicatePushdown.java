package dev.freshet.analyzer.incremental;

import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.plan.PlanNode;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.JoinKind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Moves conditions to the lowest node that can evaluate them, and orders inner joins so that each has an equality where
 * the query has one. The order depends on the query alone, so the plan is the same in every process.
 */
final class PredicatePushdown {
    private PredicatePushdown() {}

    static PlanNode apply(PlanNode node) {
        return push(node, List.of());
    }

    private static PlanNode push(PlanNode node, List<Expression> conditions) {
        if (node instanceof PlanNode.Filter filter) {
            return push(filter.input(), concat(splitConjuncts(filter.condition()), conditions));
        }
        if (node instanceof PlanNode.Project project) {
            return pushThroughProject(project, conditions);
        }
        if (node instanceof PlanNode.Join join) {
            return isInner(join) ? orderJoins(join, conditions) : pushThroughJoin(join, conditions);
        }
        return PlanNode.Filter.of(node.mapInputs(PredicatePushdown::apply), conditions);
    }

    private static PlanNode pushThroughProject(PlanNode.Project project, List<Expression> conditions) {
        Map<Expression, Expression> copies = new HashMap<>();
        project.assignments().stream()
                .filter(assignment -> assignment.expression() instanceof PlanColumn)
                .forEach(assignment -> copies.put(assignment.column(), assignment.expression()));
        List<Expression> remaining = new ArrayList<>(conditions);
        List<Expression> pushed = removeEvaluable(remaining, copies.keySet()).stream()
                .map(condition -> condition.replace(part -> Optional.ofNullable(copies.get(part))))
                .toList();
        return PlanNode.Filter.of(
                new PlanNode.Project(push(project.input(), pushed), project.assignments()), remaining);
    }

    private static PlanNode pushThroughJoin(PlanNode.Join join, List<Expression> conditions) {
        if (join.kind() == JoinKind.RIGHT && !join.isAsOf()) {
            return pushThroughJoin(
                    new PlanNode.Join(
                            JoinKind.LEFT, false, /* left= */ join.right(), /* right= */ join.left(), join.condition()),
                    conditions);
        }
        boolean preservesRight = join.kind() == JoinKind.FULL || join.kind() == JoinKind.RIGHT;
        List<Expression> above = new ArrayList<>(conditions);
        List<Expression> own = new ArrayList<>(splitConjuncts(join.condition()));
        List<Expression> onLeft =
                preservesRight ? List.of() : removeEvaluable(above, join.left().getColumns());
        List<Expression> onRight = preservesRight || join.isAsOf()
                ? List.of()
                : removeEvaluable(own, join.right().getColumns());
        return PlanNode.Filter.of(
                new PlanNode.Join(
                        join.kind(),
                        join.isAsOf(),
                        push(join.left(), onLeft),
                        push(join.right(), onRight),
                        Expression.and(own)),
                above);
    }

    private static PlanNode orderJoins(PlanNode.Join join, List<Expression> conditions) {
        List<PlanNode> inputs = new ArrayList<>();
        List<Expression> remaining = new ArrayList<>(conditions);
        flatten(join, inputs, remaining);
        inputs.replaceAll(input -> push(input, removeEvaluable(remaining, input.getColumns())));
        PlanNode joined = inputs.remove(0);
        while (!inputs.isEmpty()) {
            List<PlanColumn> left = joined.getColumns();
            int index = IntStream.range(0, inputs.size())
                    .filter(i -> remaining.stream()
                            .anyMatch(condition -> JoinCompiler.findComparison(
                                            condition, left, inputs.get(i).getColumns())
                                    .filter(comparison -> JoinCompiler.isEquality(comparison.operator()))
                                    .isPresent()))
                    .findFirst()
                    .orElse(0);
            PlanNode right = inputs.remove(index);
            joined = new PlanNode.Join(
                    JoinKind.INNER,
                    false,
                    joined,
                    right,
                    Expression.and(removeEvaluable(remaining, concat(left, right.getColumns()))));
        }
        return PlanNode.Filter.of(joined, remaining);
    }

    private static void flatten(PlanNode node, List<PlanNode> inputs, List<Expression> conditions) {
        if (node instanceof PlanNode.Join join && isInner(join)) {
            flatten(join.left(), inputs, conditions);
            flatten(join.right(), inputs, conditions);
            conditions.addAll(splitConjuncts(join.condition()));
        } else {
            inputs.add(node);
        }
    }

    private static boolean isInner(PlanNode.Join join) {
        return join.kind() == JoinKind.INNER && !join.isAsOf();
    }

    /** The conjuncts of {@code condition}, and those that all alternatives of one of its ORs have in common. */
    private static List<Expression> splitConjuncts(Expression condition) {
        Set<Expression> conjuncts = new LinkedHashSet<>();
        for (Expression conjunct : condition.getConjuncts()) {
            if (conjunct instanceof Expression.Operation operation && operation.operator() == Expression.Operator.OR) {
                List<Expression> common =
                        new ArrayList<>(splitConjuncts(operation.operands().get(0)));
                operation.operands().stream()
                        .skip(1)
                        .forEach(alternative -> common.retainAll(splitConjuncts(alternative)));
                conjuncts.addAll(common);
            }
            conjuncts.add(conjunct);
        }
        return List.copyOf(conjuncts);
    }

    /** Removes from {@code conditions}, and returns, those that read only {@code columns}. */
    private static List<Expression> removeEvaluable(
            List<Expression> conditions, Collection<? extends Expression> columns) {
        List<Expression> evaluable = conditions.stream()
                .filter(condition -> columns.containsAll(PlanColumn.findIn(condition)))
                .toList();
        conditions.removeAll(evaluable);
        return evaluable;
    }

    private static <T> List<T> concat(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
