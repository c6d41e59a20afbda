package dev.freshet.tables.incremental;

import dev.freshet.analyzer.incremental.AggregateOperator;
import dev.freshet.analyzer.incremental.OperatorSql;
import dev.freshet.analyzer.incremental.StatefulOperator;
import dev.freshet.analyzer.incremental.TopNOperator;
import dev.freshet.analyzer.incremental.WindowOperator;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.tables.incremental.UpdateWorkspace.TemporaryRows;
import java.util.List;
import java.util.Optional;

/** Updates the state of one operator from the consolidated delta of its input, and returns the operator's delta. */
final class StateRules {
    private final UpdateWorkspace workspace;
    private final OperatorReader reader;
    private final StateStore state;
    private final DeltaRows delta;

    StateRules(UpdateWorkspace workspace, OperatorReader reader, StateStore state, DeltaRows delta) {
        this.workspace = workspace;
        this.reader = reader;
        this.state = state;
        this.delta = delta;
    }

    Optional<DeltaRows> update(StatefulOperator operator) {
        if (operator instanceof AggregateOperator aggregate) {
            return updateAggregate(aggregate);
        }
        if (operator instanceof TopNOperator topN) {
            return updateTopN(topN);
        }
        if (operator instanceof WindowOperator window) {
            return updateWindow(window);
        }
        state.apply(delta);
        return Optional.of(delta);
    }

    private Optional<DeltaRows> updateAggregate(AggregateOperator aggregate) {
        TemporaryRows stored = findAffectedRows(aggregate);
        if (aggregate.isHolistic()) {
            return replace(stored, recompute(aggregate, delta.sql()));
        }
        String merged = aggregate.merge(stored.sql(), delta.sql(), delta.hasDeletions());
        if (!delta.hasDeletions() || aggregate.isInvertible()) {
            return replace(stored, merged);
        }
        merged = workspace.materialize(merged).sql();
        TemporaryRows invalid = workspace.materialize(merged + " WHERE " + AggregateOperator.NEEDS_RECOMPUTATION);
        String valid =
                OperatorSql.select(aggregate.columns(), merged) + " WHERE NOT " + AggregateOperator.NEEDS_RECOMPUTATION;
        return replace(
                stored,
                invalid.rowCount() == 0
                        ? valid
                        : OperatorSql.unionAll(List.of(valid, recompute(aggregate, invalid.sql()))));
    }

    private Optional<DeltaRows> updateTopN(TopNOperator topN) {
        List<PlanColumn> columns = topN.input().columns();
        TemporaryRows stored = findAffectedRows(topN);
        String candidates = OperatorSql.unionAll(
                List.of(OperatorSql.select(columns, stored.sql()), OperatorSql.selectInserted(columns, delta.sql())));
        if (delta.hasDeletions()) {
            TemporaryRows invalid = workspace.materialize(
                    OperatorSql.semiJoin(stored.sql(), columns, OperatorSql.selectDeleted(columns, delta.sql())));
            if (invalid.rowCount() > 0) {
                String valid = "SELECT r.* FROM (" + candidates + ") AS r ANTI JOIN (" + invalid.sql() + ") AS k ON "
                        + OperatorSql.matchColumns(topN.keys(), "r", "k");
                candidates = OperatorSql.unionAll(
                        List.of(valid, reader.findByKey(topN.input(), topN.keys(), invalid.sql())));
            }
        }
        return replace(stored, topN.toSql(List.of(candidates)));
    }

    private Optional<DeltaRows> updateWindow(WindowOperator window) {
        WindowOperator.WindowReach reach = window.getReach();
        StoredRows.RangeRows stored = window.findOrdinal()
                .map(ordinal -> state.getRows()
                        .findRanges(
                                window.keys(),
                                ordinal,
                                StoredRows.selectRanges(window.keys(), ordinal, delta.sql(), reach.isRunning()),
                                reach.precedingRows(),
                                reach.followingRows()))
                .orElseGet(() -> new StoredRows.RangeRows(
                        workspace
                                .materialize("SELECT *, false AS " + WindowOperator.IS_CONTEXT + " FROM ("
                                        + state.getRows().findByKey(window.keys(), delta.sql(), true) + ")")
                                .sql(),
                        false));
        return state.replace(
                stored.isAllContext()
                        ? Optional.empty()
                        : Optional.of(stored.sql() + " WHERE NOT " + WindowOperator.IS_CONTEXT),
                window.update(stored.sql(), delta.sql(), delta.hasDeletions()));
    }

    private TemporaryRows findAffectedRows(StatefulOperator operator) {
        return workspace.materialize(state.getRows().findByKey(operator.keys(), delta.sql(), true));
    }

    private String recompute(StatefulOperator operator, String keyRows) {
        return operator.toSql(List.of(reader.findByKey(operator.input(), operator.keys(), keyRows)));
    }

    private Optional<DeltaRows> replace(TemporaryRows stored, String newRows) {
        return state.replace(stored.rowCount() == 0 ? Optional.empty() : Optional.of(stored.sql()), newRows);
    }
}
