package dev.freshet.analyzer.plan.normalize;

import dev.freshet.analyzer.plan.Assignment;
import dev.freshet.analyzer.plan.ColumnSubstitution;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.plan.PlanNode;
import dev.freshet.analyzer.plan.PlanSubquery;
import dev.freshet.analyzer.plan.UnsupportedPlanException;
import dev.freshet.analyzer.syntax.ComparisonOperator;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.AnyComparison;
import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.analyzer.syntax.Expression.Cast;
import dev.freshet.analyzer.syntax.Expression.Comparison;
import dev.freshet.analyzer.syntax.Expression.Literal;
import dev.freshet.analyzer.syntax.Expression.Operation;
import dev.freshet.analyzer.syntax.Expression.Operator;
import dev.freshet.analyzer.syntax.Expression.SubqueryKind;
import dev.freshet.analyzer.syntax.JoinKind;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Replaces the subqueries and the lateral join of one node with plain joins. Its inputs and subqueries are already free of both. */
final class Decorrelator {
    private final ColumnFactory columns;
    private final CorrelationExtractor extractor;

    /** The input of a node, to which a join is added for each of its subqueries. */
    private final class JoinBuilder {
        private PlanNode plan;

        JoinBuilder(PlanNode input) {
            plan = input;
        }

        void join(JoinKind kind, CorrelationExtractor.Extracted right) {
            plan = new PlanNode.Join(kind, false, plan, right.plan(), Expression.and(right.predicates()));
        }

        Expression replaceSubqueries(Expression expression) {
            return expression.replace(part -> part instanceof PlanSubquery subquery
                    ? Optional.of(joinSubquery(subquery.mapOperands(this::replaceSubqueries)))
                    : Optional.empty());
        }

        /** Keeps the rows for which {@code conjunct} is true, by a semi or anti join if it is EXISTS, IN or their negation. */
        void filter(Expression conjunct) {
            boolean isNegated = conjunct instanceof Operation operation && operation.operator() == Operator.NOT;
            Expression operand = isNegated ? conjunct.getOperands().get(0) : conjunct;
            Expression remaining;
            if (operand instanceof PlanSubquery written && written.kind() != SubqueryKind.SCALAR) {
                PlanSubquery subquery = written.mapOperands(this::replaceSubqueries);
                join(isNegated ? JoinKind.ANTI : JoinKind.SEMI, extractor.extract(selectMatches(subquery)));
                remaining = isNegated && subquery.kind() == SubqueryKind.ANY
                        ? Operation.of(Operator.NOT, joinIsUnknown(subquery))
                        : Literal.TRUE;
            } else {
                remaining = replaceSubqueries(conjunct);
            }
            plan = PlanNode.Filter.of(plan, remaining.getConjuncts());
        }

        private Expression joinSubquery(PlanSubquery subquery) {
            if (subquery.kind() == SubqueryKind.SCALAR) {
                return joinScalar(subquery.plan());
            }
            Assignment count = columns.assign(Call.of("count_star"));
            joinAggregate(selectMatches(subquery), count);
            Expression hasMatch = isPositive(count.column());
            return subquery.kind() == SubqueryKind.EXISTS
                    ? hasMatch
                    : Operation.of(
                            Operator.CASE,
                            hasMatch,
                            Literal.TRUE,
                            joinIsUnknown(subquery),
                            Literal.NULL,
                            Literal.FALSE);
        }

        /** A condition that is true if an ANY without a match is NULL: it compared a NULL with some row. */
        private Expression joinIsUnknown(PlanSubquery subquery) {
            if (subquery.plan().getColumns().size() > 1
                    || !subquery.plan().getColumns().get(0).type().members().isEmpty()) {
                throw new UnsupportedPlanException("NOT IN, or IN as a value, over several columns or a nested type");
            }
            PlanNode rows = columns.copy(subquery.plan());
            Assignment rowCount = columns.assign(Call.of("count_star"));
            Assignment valueCount =
                    columns.assign(Call.of("count", rows.getColumns().get(0)));
            joinAggregate(rows, rowCount, valueCount);
            Expression hasNull = new Comparison(ComparisonOperator.DISTINCT, rowCount.column(), valueCount.column());
            Expression isValueNull = Operation.of(
                    Operator.IS_NULL, subquery.comparison().orElseThrow().value());
            return Operation.of(
                    Operator.OR, hasNull, Operation.of(Operator.AND, isValueNull, isPositive(rowCount.column())));
        }

        private Expression joinScalar(PlanNode subquery) {
            PlanColumn value = subquery.getColumns().get(0);
            if (isSingleGroup(subquery)) {
                return joinSingleGroup(subquery, value);
            }
            if (hasAtMostOneRow(subquery)) {
                join(JoinKind.LEFT, extractor.extract(subquery));
                return value;
            }
            Assignment rowCount = columns.assign(Call.of("count_star"));
            Assignment only = columns.assign(Call.of("min", value));
            joinAggregate(subquery, rowCount, only);
            Expression failure = Call.of(
                    "error",
                    new Literal(
                            Literal.Kind.STRING, "More than one row returned by a subquery used as an expression."));
            return Operation.of(
                    Operator.CASE,
                    new Comparison(ComparisonOperator.GREATER, rowCount.column(), Literal.of(1)),
                    failure,
                    only.column());
        }

        /** Evaluates {@code value} above the join, so that it sees the results of the aggregates over no rows. */
        private Expression joinSingleGroup(PlanNode node, Expression value) {
            Map<PlanColumn, Expression> definitions = new HashMap<>();
            if (node instanceof PlanNode.Filter filter) {
                return joinSingleGroup(
                        filter.input(), Operation.of(Operator.CASE, filter.condition(), value, Literal.NULL));
            } else if (node instanceof PlanNode.Project project) {
                // The cast keeps a literal from adapting to the expression that it is moved into.
                project.assignments()
                        .forEach(each -> definitions.put(
                                each.column(),
                                each.expression() instanceof Literal
                                        ? new Cast(
                                                each.expression(),
                                                each.column().type().sql(),
                                                false)
                                        : each.expression()));
                return joinSingleGroup(
                        project.input(),
                        ColumnSubstitution.replaceReferences(
                                value, column -> definitions.getOrDefault(column, column)));
            }
            PlanNode.Aggregate aggregate = (PlanNode.Aggregate) node;
            joinAggregate(aggregate.input(), aggregate.calls().toArray(Assignment[]::new));
            aggregate
                    .calls()
                    .forEach(call -> columns.findEmptyResult(call)
                            .ifPresent(empty -> definitions.put(
                                    call.column(), Operation.of(Operator.COALESCE, call.column(), empty))));
            return ColumnSubstitution.replaceReferences(value, column -> definitions.getOrDefault(column, column));
        }

        /** Joins the aggregates over the rows of {@code input}. For a row that has none, they may all be NULL. */
        private void joinAggregate(PlanNode input, Assignment... calls) {
            CorrelationExtractor.Extracted groups =
                    extractor.groupByCorrelation(new PlanNode.Aggregate(input, List.of(), List.of(calls)));
            join(groups.predicates().isEmpty() ? JoinKind.INNER : JoinKind.LEFT, groups);
        }
    }

    Decorrelator(ColumnFactory columns) {
        this.columns = columns;
        this.extractor = new CorrelationExtractor(columns);
    }

    /** A plan with the rows and the columns of {@code node}. */
    PlanNode decorrelate(PlanNode node) {
        PlanNode result = node instanceof PlanNode.Join join
                ? decorrelateJoin(join)
                : node.getSubqueries().isEmpty() ? node : removeSubqueries(node);
        return result.getColumns().equals(node.getColumns())
                ? result
                : PlanNode.Project.of(result, node.getColumns(), List.of());
    }

    private PlanNode removeSubqueries(PlanNode node) {
        if (node.getInputs().size() != 1 || node instanceof PlanNode.Limit) {
            throw new UnsupportedPlanException(
                    "a subquery in VALUES, in LIMIT, in the arguments of a table function or in the condition of an outer join");
        }
        if (node instanceof PlanNode.Filter filter) {
            Map<Boolean, List<Expression>> byHasSubquery = filter.condition().getConjuncts().stream()
                    .collect(Collectors.partitioningBy(conjunct ->
                            conjunct.findAll(PlanSubquery.class).findAny().isPresent()));
            JoinBuilder builder =
                    new JoinBuilder(PlanNode.Filter.of(filter.input(), byHasSubquery.getOrDefault(false, List.of())));
            byHasSubquery.getOrDefault(true, List.of()).forEach(builder::filter);
            return builder.plan;
        }
        JoinBuilder builder = new JoinBuilder(node.getInputs().get(0));
        return node.mapExpressions(builder::replaceSubqueries).mapInputs(input -> builder.plan);
    }

    private PlanNode decorrelateJoin(PlanNode.Join join) {
        boolean isInner = join.kind() == JoinKind.INNER && !join.isAsOf();
        if (!join.getSubqueries().isEmpty()) {
            return removeSubqueries(
                    isInner
                            ? new PlanNode.Filter(
                                    decorrelateJoin(join.map(input -> input, condition -> Literal.TRUE)),
                                    join.condition())
                            : join);
        }
        if (Collections.disjoint(join.right().getOuterColumns(), join.left().getColumns())) {
            return join;
        }
        if (isInner && join.right() instanceof PlanNode.TableFunction function) {
            Call unnest =
                    function.call().function().equals("unnest") ? function.call() : Call.of("unnest", function.call());
            return PlanNode.Filter.of(
                    new PlanNode.Unnest(join.left(), List.of(new Assignment(function.column(), unnest))),
                    join.condition().getConjuncts());
        }
        if (join.isAsOf() || join.kind() == JoinKind.RIGHT || join.kind() == JoinKind.FULL) {
            throw new UnsupportedPlanException("a lateral join of this kind");
        }
        CorrelationExtractor.Extracted right = extractor.extract(join.right());
        return new PlanNode.Join(
                join.kind(),
                false,
                join.left(),
                right.plan(),
                Expression.and(Stream.concat(join.condition().getConjuncts().stream(), right.predicates().stream())
                        .toList()));
    }

    /** The rows of an EXISTS or ANY subquery that make it true. */
    private static PlanNode selectMatches(PlanSubquery subquery) {
        if (subquery.comparison().isEmpty()) {
            return subquery.plan();
        }
        AnyComparison any = subquery.comparison().get();
        List<PlanColumn> candidates = subquery.plan().getColumns();
        List<Expression> values = candidates.size() > 1
                        && any.value() instanceof Call call
                        && call.function().equals("row")
                ? call.getArgumentValues()
                : List.of(any.value());
        if (values.size() != candidates.size() || (values.size() > 1 && any.operator() != ComparisonOperator.EQUAL)) {
            throw new UnsupportedPlanException("a comparison of rows with a subquery");
        }
        return PlanNode.Filter.of(
                subquery.plan(),
                IntStream.range(0, values.size())
                        .<Expression>mapToObj(i -> new Comparison(any.operator(), values.get(i), candidates.get(i)))
                        .toList());
    }

    /** Whether {@code node} is an aggregate without keys, under filters and projections. */
    private static boolean isSingleGroup(PlanNode node) {
        return (node instanceof PlanNode.Filter || node instanceof PlanNode.Project)
                ? isSingleGroup(node.getInputs().get(0))
                : node instanceof PlanNode.Aggregate aggregate
                        && aggregate.keys().isEmpty();
    }

    private static boolean hasAtMostOneRow(PlanNode node) {
        return node instanceof PlanNode.Project project
                ? hasAtMostOneRow(project.input())
                : node instanceof PlanNode.Limit limit && limit.limit().equals(Optional.of(Literal.of(1)));
    }

    /** Never NULL, although {@code count} is for a row without a group. */
    private static Expression isPositive(PlanColumn count) {
        return new Comparison(
                ComparisonOperator.GREATER, Operation.of(Operator.COALESCE, count, Literal.of(0)), Literal.of(0));
    }
}
