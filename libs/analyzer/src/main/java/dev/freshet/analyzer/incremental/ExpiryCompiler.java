package dev.freshet.analyzer.incremental;

import dev.freshet.analyzer.incremental.PartialAggregate.PartialFunction;
import dev.freshet.analyzer.incremental.WindowOperator.WindowReach;
import dev.freshet.analyzer.plan.Assignment;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.analyzer.plan.normalize.ColumnFactory;
import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.SortKey;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlType;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Adapts operators to sources that let rows expire: lookups must still see those rows, and state must not keep them for ever. */
final class ExpiryCompiler {
    private final ColumnFactory factory;
    private final Map<String, Schema> expiringTables;

    ExpiryCompiler(ColumnFactory factory, Map<String, Schema> expiringTables) {
        this.factory = factory;
        this.expiringTables = expiringTables;
    }

    /** {@code operator} in a form that keeps all its rows for lookups. */
    DeltaOperator retainRows(DeltaOperator operator) {
        if (findExpiringSource(operator).isPresent()) {
            return new StatefulOperator.CopyOperator(operator, Optional.empty());
        }
        if (operator instanceof SelectOperator select) {
            return new SelectOperator(retainRows(select.input()), select.condition(), select.assignments());
        }
        if (operator instanceof DeltaOperator.UnionOperator union) {
            return new DeltaOperator.UnionOperator(
                    union.branches().stream().map(this::retainRows).toList());
        }
        return operator instanceof WindowOperator window ? window.withoutExpiry() : operator;
    }

    /** {@code topN} over the rows that have not expired, and the first of those that have. */
    TopNOperator summarizeExpiredRows(TopNOperator topN) {
        DeltaOperator input = topN.input();
        DeltaOperator retained = findExpiringSource(input)
                .<DeltaOperator>map(source -> {
                    TopNOperator summary = new TopNOperator(
                            createEmpty(input),
                            topN.keys(),
                            topN.orderBy(),
                            topN.function(),
                            topN.maxRank(),
                            factory.create("", SqlType.BIGINT));
                    List<Assignment> columns = OperatorCompiler.passThrough(input.columns());
                    return new DeltaOperator.UnionOperator(List.of(
                            select(copyUntilExpiry(input, source, summary), columns), select(summary, columns)));
                })
                .orElseGet(() -> retainRows(input));
        return new TopNOperator(retained, topN.keys(), topN.orderBy(), topN.function(), topN.maxRank(), topN.rank());
    }

    /** An aggregate over the rows that have not expired, each as a partial result, and the partial results of those that have. */
    AggregateOperator summarizeExpiredRows(
            DeltaOperator input, List<PlanColumn> keys, List<PartialAggregate> partials) {
        if (partials.stream().allMatch(PartialAggregate::isInvertible)) {
            return new AggregateOperator(input, keys, partials);
        }
        Optional<DeltaOperator.SourceOperator> source = findExpiringSource(input);
        if (source.isEmpty()
                || partials.stream()
                        .anyMatch(partial -> partial.function() == PartialFunction.MOMENTS
                                || partial.function() == PartialFunction.HOLISTIC)) {
            return new AggregateOperator(retainRows(input), keys, partials);
        }
        List<Assignment> singleRow = new ArrayList<>(OperatorCompiler.passThrough(keys));
        List<PartialAggregate> summarized = new ArrayList<>();
        List<PartialAggregate> combined = new ArrayList<>();
        for (PartialAggregate partial : partials) {
            PlanColumn column = factory.create("", partial.column().type());
            boolean isCount = partial.function() == PartialFunction.COUNT;
            singleRow.add(new Assignment(
                    column,
                    GeneratedExpression.cast(
                            isCount ? GeneratedExpression.of("%s IS NOT NULL", partial.argument()) : partial.argument(),
                            column.type())));
            summarized.add(new PartialAggregate(column, partial.function(), partial.argument()));
            combined.add(new PartialAggregate(
                    partial.column(), isCount ? PartialFunction.EXACT_SUM : partial.function(), column));
        }
        AggregateOperator summary = new AggregateOperator(createEmpty(input), keys, summarized);
        return new AggregateOperator(
                new DeltaOperator.UnionOperator(
                        List.of(select(copyUntilExpiry(input, source.get(), summary), singleRow), summary)),
                keys,
                combined);
    }

    /** The expiry of a window over {@code input} that is ordered by the time of an expiring source, and has an ordinal. */
    Optional<StateExpiry> findWindowExpiry(
            DeltaOperator input, List<PlanColumn> keys, SortKey order, WindowReach reach) {
        PlanColumn time = (PlanColumn) order.expression();
        return findTableOfTime(input, time)
                .filter(table -> !order.isDescending())
                .map(table -> new StateExpiry(
                        table, time, keys, reach.precedingRows() + reach.followingRows(), Optional.empty()));
    }

    /** The expiring table of which {@code column} is the time, if no row of {@code operator} changes once that time has expired. */
    private Optional<String> findTableOfTime(DeltaOperator operator, PlanColumn column) {
        if (operator instanceof SelectOperator select) {
            return select.findInputColumn(column).flatMap(copied -> findTableOfTime(select.input(), copied));
        }
        if (operator instanceof WindowOperator window) {
            return window.expiry()
                    .filter(expiry ->
                            expiry.time().equals(column) && window.getReach().followingRows() == 0)
                    .map(StateExpiry::table);
        }
        return findExpiringSource(operator)
                .filter(source -> getTimeColumn(source).name().equals(column.label()))
                .map(DeltaOperator.SourceOperator::table);
    }

    private Optional<DeltaOperator.SourceOperator> findExpiringSource(DeltaOperator operator) {
        return SelectOperator.getBase(operator) instanceof DeltaOperator.SourceOperator source
                        && expiringTables.containsKey(source.table())
                ? Optional.of(source)
                : Optional.empty();
    }

    private Column getTimeColumn(DeltaOperator.SourceOperator source) {
        return Objects.requireNonNull(expiringTables.get(source.table()))
                .findTimeColumn()
                .orElseThrow();
    }

    private DeltaOperator copyUntilExpiry(
            DeltaOperator input, DeltaOperator.SourceOperator source, StatefulOperator summary) {
        Column stored = getTimeColumn(source);
        PlanColumn time = factory.create(stored.name(), SqlType.parse(stored.type()));
        return new StatefulOperator.CopyOperator(
                addSourceColumn(input, time),
                Optional.of(new StateExpiry(source.table(), time, List.of(), 0, Optional.of(summary))));
    }

    private static DeltaOperator addSourceColumn(DeltaOperator operator, PlanColumn column) {
        if (operator instanceof SelectOperator select) {
            return new SelectOperator(
                    addSourceColumn(select.input(), column),
                    select.condition(),
                    Stream.concat(select.assignments().stream(), Stream.of(new Assignment(column, column)))
                            .toList());
        }
        DeltaOperator.SourceOperator source = (DeltaOperator.SourceOperator) operator;
        return new DeltaOperator.SourceOperator(
                source.table(),
                Stream.concat(source.columns().stream(), Stream.of(column)).toList());
    }

    private static DeltaOperator createEmpty(DeltaOperator operator) {
        String items = Sql.join(
                operator.columns(), column -> "CAST(NULL AS " + column.type().sql() + ") AS " + column.toSql());
        return new DeltaOperator.ConstantOperator("SELECT " + items + " WHERE false", operator.columns());
    }

    private static DeltaOperator select(DeltaOperator input, List<Assignment> assignments) {
        return new SelectOperator(input, Expression.Literal.TRUE, assignments);
    }
}
