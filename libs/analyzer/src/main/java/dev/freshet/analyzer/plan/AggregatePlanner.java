package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Literal;
import dev.freshet.analyzer.syntax.Expression.Operation;
import dev.freshet.analyzer.syntax.Expression.Operator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Plans the GROUP BY of one SELECT, and rewrites the later clauses to read its keys and aggregates. */
final class AggregatePlanner {
    private final NameScope scope;
    private final Set<PlanColumn> inputColumns;
    private final List<Assignment> keys = new ArrayList<>();
    private final Map<Expression, Integer> keyIndexes = new HashMap<>();
    private final List<Set<Integer>> groupingSets;
    private final CallExtractor calls;

    /** {@code writtenSets} holds indexes into {@code writtenKeys}, and is empty for one set of all keys. */
    AggregatePlanner(
            QueryPlanner planner, NameScope scope, List<Expression> writtenKeys, List<Set<Integer>> writtenSets) {
        this.scope = scope;
        this.inputColumns = Set.copyOf(scope.from().node().getColumns());
        this.calls = new CallExtractor(
                planner,
                part -> planner.getFunctions().isAggregate(part)
                        || (part instanceof Operation operation && operation.operator() == Operator.GROUPING));
        List<Integer> indexes = new ArrayList<>();
        for (Expression key : writtenKeys) {
            if (keyIndexes.putIfAbsent(key, keys.size()) == null) {
                boolean unnests = key.streamTree().anyMatch(planner.getFunctions()::isUnnest);
                keys.add(planner.assign(
                        key instanceof PlanColumn column ? column.label() : "",
                        unnests ? new UnknownValue("unnest in GROUP BY", List.of(key)) : key));
            }
            indexes.add(keyIndexes.get(key));
        }
        this.groupingSets = writtenSets.isEmpty()
                ? List.of(Set.copyOf(indexes))
                : writtenSets.stream()
                        .map(set -> set.stream().map(indexes::get).collect(Collectors.toUnmodifiableSet()))
                        .toList();
    }

    /** Call it after all rewrites, which collect the aggregate calls. */
    PlanNode plan(PlanNode input) {
        return new PlanNode.Aggregate(input, List.copyOf(keys), calls.getCalls(), groupingSets);
    }

    Expression rewrite(Expression expression) {
        return rewrite(expression, AggregatePlanner::describeUngrouped);
    }

    /** In HAVING, the name of a column that is no key refers to the alias of that name. */
    Expression rewriteHaving(Expression condition) {
        return rewrite(
                condition,
                column -> scope.from().qualifiedFields().stream()
                        .filter(field -> field.value().equals(column))
                        .flatMap(field -> Optional.ofNullable(scope.aliases().get(field.name())).stream())
                        .findFirst()
                        .map(alias -> rewrite(alias.get()))
                        .orElseGet(() -> describeUngrouped(column)));
    }

    private Expression rewrite(Expression expression, Function<PlanColumn, Expression> ungrouped) {
        return expression.replace(part -> {
            Optional<PlanColumn> column = findKey(part).or(() -> calls.extract(part));
            if (column.isPresent()) {
                return column;
            }
            if (part instanceof PlanSubquery subquery) {
                PlanNode plan = ColumnSubstitution.replaceReferences(
                        subquery.plan(), outer -> inputColumns.contains(outer) ? rewrite(outer) : outer);
                return Optional.of(subquery.withPlan(plan).mapOperands(operand -> rewrite(operand, ungrouped)));
            }
            return part instanceof PlanColumn input && inputColumns.contains(input)
                    ? Optional.of(ungrouped.apply(input))
                    : Optional.empty();
        });
    }

    /** A constant is left in place, where analyses can read it, unless a grouping set can replace it with NULL. */
    private Optional<PlanColumn> findKey(Expression expression) {
        return Optional.ofNullable(keyIndexes.get(expression))
                .filter(index -> groupingSets.size() > 1 || !(expression instanceof Literal))
                .map(index -> keys.get(index).column());
    }

    private static Expression describeUngrouped(PlanColumn column) {
        return new UnknownValue("the name " + column.label());
    }
}
