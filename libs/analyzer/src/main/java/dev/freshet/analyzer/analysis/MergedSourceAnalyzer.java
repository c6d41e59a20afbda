package dev.freshet.analyzer.analysis;

import dev.freshet.analyzer.plan.Assignment;
import dev.freshet.analyzer.plan.LogicalPlan;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.plan.PlanNode;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.analyzer.syntax.Expression.Cast;
import dev.freshet.analyzer.syntax.Expression.Literal;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.SqlType;
import dev.freshet.model.schema.Schema;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Determines whether a query can be merged from a source that is an aggregate and has itself merged new rows into its groups.
 * Such a source keeps every group and its keys, none of its measures becomes NULL, and a maximum or count only increases. So a
 * query that filters and groups by the keys alone keeps its own groups: its exact sums add the new rows and subtract the
 * superseded ones, and its maximum of maxima needs only the new rows.
 */
final class MergedSourceAnalyzer {
    private static final Set<String> ARITHMETIC_OPERATORS = Set.of("+", "-", "*");

    /** The aggregate function of each column of the query that is, or is a copy of, a measure of the source. */
    private final Map<PlanColumn, String> measures = new HashMap<>();

    private final String source;
    private final Map<String, String> functionsByColumnName;

    private MergedSourceAnalyzer(String source, Map<String, String> functionsByColumnName) {
        this.source = source;
        this.functionsByColumnName = functionsByColumnName;
    }

    /** {@code query} must be mergeable from appended rows, and hold no unknown construct. */
    static boolean isMergeable(
            GroupedOutput query, Schema result, String source, ValidatedQuery sourceQuery, Schema sourceSchema) {
        // The schemas of the source's own sources are not needed to tell which of its columns are aggregates.
        LogicalPlan sourcePlan = LogicalPlan.of(sourceQuery, Map.of());
        Optional<GroupedOutput> sourceOutput = GroupedOutput.find(sourcePlan.getRoot());
        if (sourceOutput.isEmpty()
                || (sourcePlan.findUnknownColumnsCause().isPresent()
                        && !sourceOutput.get().getCalls().isEmpty())) {
            return false;
        }
        Map<String, String> functions = new HashMap<>();
        for (int i = 0; i < sourceOutput.get().outputs().size(); i++) {
            String name = sourceSchema.getColumnNames().get(i);
            sourceOutput.get().findCall(i).ifPresent(call -> functions.put(name, call.function()));
        }
        return sourceSchema
                        .findTimeColumn()
                        .filter(time -> functions.containsKey(time.name()))
                        .isEmpty()
                && new MergedSourceAnalyzer(source, functions).isMergeable(query, result);
    }

    private boolean isMergeable(GroupedOutput query, Schema result) {
        List<Expression> keys = query.grouping() instanceof PlanNode.Aggregate aggregate
                ? aggregate.keys().stream().map(Assignment::expression).toList()
                : List.copyOf(query.getKeys());
        return onlyCopiesMeasures(query.getInput())
                && keys.stream().noneMatch(this::readsMeasure)
                && IntStream.range(0, query.outputs().size())
                        .allMatch(i -> query.findCall(i)
                                .map(call -> isMergeable(
                                        call,
                                        SqlType.parse(result.columns().get(i).type())))
                                .orElse(true));
    }

    /** Whether no measure decides which rows {@code node} returns, or is an operand of one of its columns. Collects {@link #measures}. */
    private boolean onlyCopiesMeasures(PlanNode node) {
        if (!node.getInputs().stream().allMatch(this::onlyCopiesMeasures)) {
            return false;
        }
        if (node instanceof PlanNode.Scan scan && scan.table().equals(source)) {
            scan.columns()
                    .forEach(column -> Optional.ofNullable(functionsByColumnName.get(column.label()))
                            .ifPresent(function -> measures.put(column, function)));
        } else if (node instanceof PlanNode.Project project) {
            project.assignments()
                    .forEach(assignment -> findMeasure(assignment.expression())
                            .ifPresent(function -> measures.put(assignment.column(), function)));
            return node.getExpressions().stream()
                    .noneMatch(expression -> !(expression instanceof PlanColumn) && readsMeasure(expression));
        } else if (node instanceof PlanNode.SetOperation) {
            return node.getInputs().stream()
                    .flatMap(input -> input.getColumns().stream())
                    .noneMatch(measures::containsKey);
        }
        return node.getExpressions().stream().noneMatch(this::readsMeasure);
    }

    private boolean isMergeable(Call call, SqlType type) {
        // Subtracting a floating-point number does not undo adding it.
        if (call.function().equals("avg") || (IncrementalPlanner.isAdditive(call) && !type.isExactNumeric())) {
            return false;
        }
        if (!readsMeasure(call)) {
            return true;
        }
        if (call.arguments().size() != 1
                || call.filter().filter(this::readsMeasure).isPresent()) {
            return false;
        }
        Expression argument = call.getArgumentValues().get(0);
        String measure = findMeasure(argument).orElse("");
        return switch (call.function()) {
            case "sum", "count" -> argument.streamTree().allMatch(MergedSourceAnalyzer::isNullOnlyForNullOperand);
            case "max" -> Set.of("max", "count", "count_star").contains(measure);
            case "min", "bool_and", "bool_or", "bit_and", "bit_or" -> measure.equals(call.function());
            default -> false;
        };
    }

    private static boolean isNullOnlyForNullOperand(Expression part) {
        return part instanceof PlanColumn
                || part instanceof Literal
                || (part instanceof Cast cast && !cast.isTry())
                || (part instanceof Call call && ARITHMETIC_OPERATORS.contains(call.function()));
    }

    private Optional<String> findMeasure(Expression expression) {
        return expression instanceof PlanColumn column ? Optional.ofNullable(measures.get(column)) : Optional.empty();
    }

    private boolean readsMeasure(Expression expression) {
        return !Collections.disjoint(
                new PlanNode.Filter(PlanNode.Values.SINGLE_ROW, expression).getOuterColumns(), measures.keySet());
    }
}
