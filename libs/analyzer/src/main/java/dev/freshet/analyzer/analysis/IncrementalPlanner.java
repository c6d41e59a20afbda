package dev.freshet.analyzer.analysis;

import dev.freshet.analyzer.plan.LogicalPlan;
import dev.freshet.analyzer.plan.PlanNode;
import dev.freshet.analyzer.plan.UnsupportedPlanException;
import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.Sql;
import dev.freshet.model.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Determines whether the result of a query can be updated from appended rows alone. It does not call the engine. */
public final class IncrementalPlanner {
    /** Partial results of these aggregates combine by adding. */
    private static final Set<String> ADDITIVE_AGGREGATES = Set.of("sum", "count", "count_star", "count_if");

    /** Partial results of these aggregates combine by the same aggregate. */
    private static final Set<String> IDEMPOTENT_AGGREGATES =
            Set.of("min", "max", "bool_and", "bool_or", "bit_and", "bit_or");

    private final PlanNode root;
    private final Schema result;

    /** Empty if the stored rows cannot be regrouped with partial results. */
    private final Optional<GroupedOutput> grouped;

    private IncrementalPlanner(LogicalPlan plan, Schema result, boolean hasCollation) {
        this.root = plan.getRoot();
        this.result = result;
        // Stored columns have no collation, so they would fall into other groups.
        this.grouped = hasCollation || plan.findUnknownColumnsCause().isPresent()
                ? Optional.empty()
                : GroupedOutput.find(root);
    }

    /**
     * The plan that applies the rows appended to {@code changedSources}; empty if the affected ranges must be recomputed.
     *
     * @param result the columns of {@code query}
     * @param mergedSources the queries of those changed sources that merged rows into their groups
     */
    public static Optional<IncrementalPlan> findPlan(
            ValidatedQuery query,
            Schema result,
            Map<String, Schema> schemas,
            Set<String> changedSources,
            Map<String, ValidatedQuery> mergedSources) {
        query.requireTables(schemas.keySet());
        try {
            LogicalPlan plan = LogicalPlan.of(query, schemas);
            IncrementalPlanner planner = new IncrementalPlanner(plan, result, query.hasCollation());
            if (!mergedSources.entrySet().stream()
                    .allMatch(source -> plan.findUnknownConstruct().isEmpty()
                            && planner.grouped
                                    .filter(output -> MergedSourceAnalyzer.isMergeable(
                                            output,
                                            result,
                                            source.getKey(),
                                            source.getValue(),
                                            Objects.requireNonNull(schemas.get(source.getKey()))))
                                    .isPresent())) {
                return Optional.empty();
            }
            // The other branches of a union must return no rows, so they too are bound to their appended rows.
            Set<String> changedOrTimed = query.getTables().stream()
                    .filter(table -> changedSources.contains(table)
                            || Objects.requireNonNull(schemas.get(table)).time().isPresent())
                    .collect(Collectors.toUnmodifiableSet());
            return Stream.of(Set.copyOf(changedSources), changedOrTimed, Set.copyOf(query.getTables()))
                    .distinct()
                    .flatMap(sources -> planner.planFor(sources).stream())
                    .findFirst();
        } catch (UnsupportedPlanException e) {
            return Optional.empty();
        }
    }

    static boolean isAdditive(Call call) {
        return ADDITIVE_AGGREGATES.contains(call.function());
    }

    private Optional<IncrementalPlan> planFor(Set<String> sources) {
        LinearityAnalyzer linearity = new LinearityAnalyzer(sources);
        if (linearity.isLinear(root)) {
            return Optional.of(new IncrementalPlan.Append(sources));
        }
        return grouped.filter(output -> linearity.isLinear(output.getInput())
                        && !linearity.hasChangingSubquery(output.grouping())
                        && output.projections().stream().noneMatch(linearity::hasChangingSubquery))
                .flatMap(output -> planMerge(output, sources));
    }

    private Optional<IncrementalPlan> planMerge(GroupedOutput output, Set<String> sources) {
        // Stored rows identify their groups only if every key is an output column. A merge reads the stored groups of
        // the
        // updated ranges only, so the time of a group must not change.
        if (!output.outputs().containsAll(output.getKeys())
                || result.findTimeColumn()
                        .map(result.columns()::indexOf)
                        .filter(index -> !output.isDeterminedByKeys(index))
                        .isPresent()) {
            return Optional.empty();
        }
        List<String> combined = new ArrayList<>();
        List<String> inverse = new ArrayList<>();
        for (int i = 0; i < output.outputs().size(); i++) {
            Optional<String> item =
                    output.isDeterminedByKeys(i) ? Optional.of(formatPartial(i)) : formatCombination(output, i);
            if (item.isEmpty()) {
                return Optional.empty();
            }
            combined.add(item.get() + " AS "
                    + Sql.quoteIdentifier(result.getColumnNames().get(i)));
            // Superseded rows are subtracted from sums and counts. In any other aggregate their successors dominate
            // them.
            inverse.add(
                    (output.findCall(i).filter(IncrementalPlanner::isAdditive).isPresent() ? "-" : "")
                            + formatPartial(i));
        }
        return Optional.of(new IncrementalPlan.Merge(sources, String.join(", ", combined), String.join(", ", inverse)));
    }

    /** The aggregate that combines the partial results of output {@code index}. */
    private Optional<String> formatCombination(GroupedOutput output, int index) {
        return output.findCall(index)
                .filter(call -> call.isPositional()
                        && !call.isDistinct()
                        && !call.exportsState()
                        && call.arguments().size() <= 1)
                .flatMap(call -> {
                    if (call.function().equals("avg")) {
                        return formatWeightedAverage(output, index, call);
                    }
                    return Optional.of(isAdditive(call) ? "sum" : call.function())
                            .filter(function -> isAdditive(call) || IDEMPOTENT_AGGREGATES.contains(function))
                            .map(function -> function + "(" + formatPartial(index) + ")");
                })
                .map(sql -> "CAST(" + sql + " AS " + result.columns().get(index).type() + ")");
    }

    /** Averages combine only with their weights, so the query must also count the values that it averages. */
    private Optional<String> formatWeightedAverage(GroupedOutput output, int index, Call average) {
        Call count =
                new Call(List.of(), "count", average.arguments(), false, average.filter(), average.orderBy(), false);
        return IntStream.range(0, output.outputs().size())
                .filter(i -> result.columns().get(index).type().equals("DOUBLE")
                        && output.findCall(i).equals(Optional.of(count)))
                .mapToObj(this::formatPartial)
                .map(weight -> "CASE WHEN count(*) = 1 THEN any_value(" + formatPartial(index) + ") ELSE sum("
                        + formatPartial(index) + " * " + weight + ") / sum(" + weight + ") END")
                .findFirst();
    }

    private String formatPartial(int index) {
        return "part." + Sql.quoteIdentifier(result.getColumnNames().get(index));
    }
}
