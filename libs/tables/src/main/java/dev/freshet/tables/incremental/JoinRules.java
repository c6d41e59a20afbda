package dev.freshet.tables.incremental;

import dev.freshet.analyzer.incremental.JoinOperator;
import dev.freshet.analyzer.incremental.JoinOperator.JoinSide;
import dev.freshet.analyzer.incremental.OperatorSql;
import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.tables.incremental.UpdateWorkspace.TemporaryRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The delta of a join, from the deltas of its inputs and their rows after the update. */
final class JoinRules {
    private static final String LEFT_WEIGHT = "l." + OperatorSql.WEIGHT;
    private static final String RIGHT_WEIGHT = "r." + OperatorSql.WEIGHT;

    private final UpdateWorkspace workspace;
    private final OperatorReader reader;

    JoinRules(UpdateWorkspace workspace, OperatorReader reader) {
        this.workspace = workspace;
        this.reader = reader;
    }

    /** With A and B the new inputs: delta(A) joined to B, plus the effect of delta(B) on the old A. Both deltas are consolidated. */
    Optional<DeltaRows> computeDelta(JoinOperator join, Optional<DeltaRows> left, Optional<DeltaRows> right) {
        List<DeltaRows> terms = new ArrayList<>();
        left.ifPresent(delta -> terms.add(new DeltaRows(
                join.join(delta.sql(), reader.findMatches(join, JoinSide.LEFT, delta.sql()), LEFT_WEIGHT),
                delta.hasDeletions())));
        right.flatMap(delta -> applyRightDelta(join, left, delta)).ifPresent(terms::add);
        // The terms may hold rows that never existed, on which a later expression could fail.
        return DeltaRows.unionOf(terms).flatMap(delta -> workspace.consolidate(join.columns(), delta));
    }

    private Optional<DeltaRows> applyRightDelta(JoinOperator join, Optional<DeltaRows> left, DeltaRows right) {
        List<PlanColumn> leftColumns = join.left().columns();
        List<String> parts = new ArrayList<>(
                List.of(OperatorSql.withWeight(leftColumns, reader.findMatches(join, JoinSide.RIGHT, right.sql()), 1)));
        left.ifPresent(delta -> parts.add(OperatorSql.negate(leftColumns, delta.sql())));
        if (join.isBilinear()) {
            return Optional.of(new DeltaRows(
                    join.join(OperatorSql.unionAll(parts), right.sql(), LEFT_WEIGHT + " * " + RIGHT_WEIGHT),
                    left.isPresent() || right.hasDeletions()));
        }
        // A left row that delta(B) cannot reach joins the new and the old right rows alike, so its two terms cancel.
        TemporaryRows oldLeft = workspace.materialize(OperatorSql.unionAll(parts));
        if (oldLeft.rowCount() == 0) {
            return Optional.empty();
        }
        List<PlanColumn> rightColumns = join.right().columns();
        String newRight = workspace
                .materialize(
                        join.asOf().isPresent()
                                ? reader.findAsOfRows(join, JoinSide.RIGHT, right.sql(), JoinSide.RIGHT)
                                : reader.findByKey(
                                        join.right(),
                                        join.getKeyColumns(JoinSide.RIGHT),
                                        join.selectKeys(right.sql(), JoinSide.RIGHT, JoinSide.RIGHT, "")))
                .sql();
        String oldRight = OperatorSql.applyDelta(rightColumns, newRight, OperatorSql.negate(rightColumns, right.sql()));
        return Optional.of(new DeltaRows(
                OperatorSql.unionAll(List.of(
                        join.join(oldLeft.sql(), newRight, LEFT_WEIGHT),
                        join.join(oldLeft.sql(), oldRight, "-" + LEFT_WEIGHT))),
                true));
    }
}
