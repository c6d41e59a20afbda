package dev.freshet.analyzer.plan.normalize;

import dev.freshet.analyzer.plan.Assignment;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.plan.PlanNode;
import dev.freshet.analyzer.plan.UnsupportedPlanException;
import dev.freshet.analyzer.syntax.ComparisonOperator;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Comparison;
import dev.freshet.analyzer.syntax.Expression.Literal;
import dev.freshet.analyzer.syntax.JoinKind;
import dev.freshet.engine.SqlType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Moves the predicates that read outer columns to the top of a correlated plan, where they can become a join condition. */
record CorrelationExtractor(ColumnFactory columns) {
    private static final String NOT_AN_EQUALITY =
            "a correlated subquery that aggregates or limits under a condition other than an equality";

    /** A plan that reads no outer column. Filtered by {@code predicates}, it has the rows of the correlated plan, and may have more columns. */
    record Extracted(PlanNode plan, List<Expression> predicates) {}

    Extracted extract(PlanNode node) {
        if (node.getOuterColumns().isEmpty()) {
            return new Extracted(node, List.of());
        } else if (node instanceof PlanNode.Filter filter) {
            return addPredicates(extract(filter.input()), filter.condition().getConjuncts());
        } else if (node instanceof PlanNode.Join join) {
            return extractFromJoin(join);
        } else if (node instanceof PlanNode.Project project) {
            Extracted input = extractFromInput(project, project.input());
            List<PlanColumn> needed = input.plan().getColumns().stream()
                    .filter(column -> !project.getColumns().contains(column)
                            && input.predicates().stream()
                                    .anyMatch(predicate ->
                                            PlanColumn.findIn(predicate).contains(column)))
                    .toList();
            return new Extracted(PlanNode.Project.of(input.plan(), needed, project.assignments()), input.predicates());
        } else if (node instanceof PlanNode.Aggregate aggregate
                && !aggregate.keys().isEmpty()) {
            return groupByCorrelation(aggregate);
        } else if (node instanceof PlanNode.Limit limit
                && limit.offset().isEmpty()
                && limit.limit().flatMap(Expression::findIntegerValue).isPresent()) {
            Extracted input = extractFromInput(limit, limit.input());
            List<Expression> partitionBy = new ArrayList<>();
            input.predicates()
                    .forEach(predicate -> findEquality(predicate, input.plan())
                            .ifPresent(equality -> partitionBy.add(equality.left())));
            Assignment number = columns.assignRowNumber(List.copyOf(partitionBy), limit.orderBy());
            Expression isKept = new Comparison(
                    ComparisonOperator.LESS_OR_EQUAL,
                    number.column(),
                    limit.limit().orElseThrow());
            return new Extracted(
                    new PlanNode.Filter(new PlanNode.Window(input.plan(), List.of(number)), isKept),
                    input.predicates());
        }
        throw createUnsupported();
    }

    /** Adds the inner side of each correlated equality as a key. Without other keys, an outer row that has no input row then finds no group. */
    Extracted groupByCorrelation(PlanNode.Aggregate aggregate) {
        Extracted input = extractFromInput(aggregate, aggregate.input());
        List<Assignment> keys = new ArrayList<>(aggregate.keys());
        List<Expression> predicates = new ArrayList<>();
        for (Expression predicate : input.predicates()) {
            Optional<Comparison> equality = findEquality(predicate, input.plan());
            if (equality.isPresent()) {
                Assignment key = columns.assign(equality.get().left());
                keys.add(key);
                predicates.add(new Comparison(
                        equality.get().operator(), key.column(), equality.get().right()));
            } else {
                predicates.add(predicate);
            }
        }
        return new Extracted(new PlanNode.Aggregate(input.plan(), List.copyOf(keys), aggregate.calls()), predicates);
    }

    private Extracted extractFromJoin(PlanNode.Join join) {
        Extracted left = extract(join.left());
        if (join.kind() == JoinKind.INNER && !join.isAsOf()) {
            Extracted right = extract(join.right());
            PlanNode product = new PlanNode.Join(JoinKind.INNER, false, left.plan(), right.plan(), Literal.TRUE);
            return addPredicates(
                    new Extracted(
                            product,
                            Stream.concat(left.predicates().stream(), right.predicates().stream())
                                    .toList()),
                    join.condition().getConjuncts());
        }
        PlanNode rebuilt = new PlanNode.Join(join.kind(), join.isAsOf(), left.plan(), join.right(), join.condition());
        if (join.kind() == JoinKind.RIGHT
                || join.kind() == JoinKind.FULL
                || !rebuilt.getOuterColumns().isEmpty()) {
            throw createUnsupported();
        }
        return new Extracted(rebuilt, left.predicates());
    }

    /** Extracts from {@code input}, provided that the expressions of {@code node} read no outer column. */
    private Extracted extractFromInput(PlanNode node, PlanNode input) {
        if (!node.getExpressions().stream().allMatch(expression -> readsOnly(expression, input))) {
            throw createUnsupported();
        }
        return extract(input);
    }

    private static Extracted addPredicates(Extracted input, List<Expression> conjuncts) {
        List<Expression> local = new ArrayList<>();
        List<Expression> correlated = new ArrayList<>(input.predicates());
        conjuncts.forEach(conjunct -> (readsOnly(conjunct, input.plan()) ? local : correlated).add(conjunct));
        return new Extracted(PlanNode.Filter.of(input.plan(), local), correlated);
    }

    /** {@code predicate} as an equality with its inner side on the left; empty if it reads only outer columns. */
    private Optional<Comparison> findEquality(Expression predicate, PlanNode inner) {
        if (readsNone(predicate, inner)) {
            return Optional.empty();
        }
        if (predicate instanceof Comparison written
                && (written.operator() == ComparisonOperator.EQUAL
                        || written.operator() == ComparisonOperator.NOT_DISTINCT)) {
            Comparison equality = readsOnly(written.left(), inner) ? written : written.flip();
            if (readsOnly(equality.left(), inner)
                    && readsNone(equality.right(), inner)
                    && isLossless(columns.describe(equality.left()), columns.describe(equality.right()))) {
                return Optional.of(equality);
            }
        }
        throw new UnsupportedPlanException(NOT_AN_EQUALITY);
    }

    /** Whether at most one value of the first type equals each value of the second. Both '1' and '01' equal 1. */
    private static boolean isLossless(SqlType inner, SqlType outer) {
        return inner.equals(outer)
                || (inner.isTime() && outer.isTime())
                || (inner.kind() == SqlType.Kind.INTEGER && outer.kind() == SqlType.Kind.INTEGER);
    }

    private static boolean readsOnly(Expression expression, PlanNode node) {
        return node.getColumns().containsAll(PlanColumn.findIn(expression));
    }

    private static boolean readsNone(Expression expression, PlanNode node) {
        return Collections.disjoint(node.getColumns(), PlanColumn.findIn(expression));
    }

    private static UnsupportedPlanException createUnsupported() {
        return new UnsupportedPlanException("a subquery that reads outer columns outside its WHERE clause");
    }
}
