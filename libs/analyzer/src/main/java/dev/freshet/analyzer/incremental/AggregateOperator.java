package dev.freshet.analyzer.incremental;

import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.engine.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** GROUP BY or DISTINCT. The state has one row for each group: its keys, its row count and its partial aggregates. */
public final class AggregateOperator implements StatefulOperator {
    /** The column of {@link #merge} that marks the groups to recompute from the input. */
    public static final String NEEDS_RECOMPUTATION = "_recompute";

    private final DeltaOperator input;
    private final List<PlanColumn> keys;
    private final List<PartialAggregate> partials;

    /** The first of {@code partials} counts the group's rows. */
    AggregateOperator(DeltaOperator input, List<PlanColumn> keys, List<PartialAggregate> partials) {
        this.input = input;
        this.keys = keys;
        this.partials = partials;
    }

    @Override
    public DeltaOperator input() {
        return input;
    }

    @Override
    public List<PlanColumn> keys() {
        return keys;
    }

    @Override
    public List<PlanColumn> columns() {
        return Stream.concat(keys.stream(), partials.stream().map(PartialAggregate::column))
                .toList();
    }

    @Override
    public String toSql(List<String> inputs) {
        return "SELECT " + OperatorSql.listAsPrefix(keys)
                + Sql.join(
                        partials,
                        partial -> partial.aggregate("") + " AS "
                                + partial.column().toSql()) + " FROM (" + inputs.get(0) + ")"
                + OperatorSql.groupBy(keys);
    }

    @Override
    public String describe() {
        return isHolistic()
                ? "an aggregate that recomputes each changed group"
                : partials.size() == 1 && !keys.isEmpty() ? "row counts by key" : "partial aggregates";
    }

    /** Whether every change recomputes its group from the input. */
    public boolean isHolistic() {
        return partials.stream().anyMatch(partial -> partial.function() == PartialAggregate.PartialFunction.HOLISTIC);
    }

    /** Whether no change ever reads the input. */
    public boolean isInvertible() {
        return partials.stream().allMatch(PartialAggregate::isInvertible);
    }

    /**
     * The new state of the groups in {@code delta}, with the column {@link #NEEDS_RECOMPUTATION}. Groups that lose their
     * last row are omitted. Not for an operator that {@link #isHolistic}.
     */
    public String merge(String storedRows, String delta, boolean hasDeletions) {
        List<String> partialItems = new ArrayList<>();
        List<String> mergedItems =
                new ArrayList<>(keys.stream().map(key -> "d." + key.toSql()).toList());
        List<String> conditions = new ArrayList<>();
        for (PartialAggregate partial : partials) {
            String name = partial.column().toSql();
            String deleted = hasDeletions ? "d." + name + "_deleted" : "NULL";
            partialItems.add(
                    partial.aggregate(hasDeletions ? " FILTER (" + OperatorSql.WEIGHT + " > 0)" : "") + " AS " + name);
            if (hasDeletions) {
                partialItems.add(
                        partial.aggregate(" FILTER (" + OperatorSql.WEIGHT + " < 0)") + " AS " + name + "_deleted");
                conditions.add(partial.needsRecomputation("s." + name, "d." + name, deleted));
            }
            mergedItems.add(partial.merge("s." + name, "d." + name, deleted) + " AS " + name);
        }
        String grouped = "SELECT " + OperatorSql.listAsPrefix(keys) + String.join(", ", partialItems) + " FROM ("
                + delta + ")" + OperatorSql.groupBy(keys);
        String merged = "SELECT " + String.join(", ", mergedItems) + ", "
                + (hasDeletions ? String.join(" OR ", conditions) : "false") + " AS " + NEEDS_RECOMPUTATION + " FROM ("
                + grouped + ") AS d LEFT JOIN (" + storedRows + ") AS s ON " + OperatorSql.matchColumns(keys, "d", "s");
        if (!hasDeletions) {
            return merged;
        }
        return "SELECT * FROM (%s) WHERE CASE WHEN %2$s < 0 THEN error('A group has a negative row count.') ELSE %2$s > 0 OR %3$b END"
                .formatted(merged, partials.get(0).column().toSql(), keys.isEmpty());
    }
}
