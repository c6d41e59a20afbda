package dev.freshet.analyzer.analysis;

import dev.freshet.analyzer.plan.PlanNode;
import dev.freshet.analyzer.syntax.JoinKind;
import dev.freshet.analyzer.syntax.SetOperator;
import java.util.Collections;
import java.util.Set;

/**
 * Determines whether a plan distributes over appended rows: whether its result over the old and the new rows of
 * {@code changedTables} is the union of its results over each. Filters, projections and joins with other tables do.
 */
record LinearityAnalyzer(Set<String> changedTables) {
    boolean isLinear(PlanNode node) {
        if (hasChangingSubquery(node)) {
            return false;
        } else if (node instanceof PlanNode.Scan scan) {
            return changedTables.contains(scan.table());
        } else if (node instanceof PlanNode.Filter
                || node instanceof PlanNode.Project
                || node instanceof PlanNode.Unnest
                || node instanceof PlanNode.Sort) {
            return isLinear(node.getInputs().get(0));
        } else if (node instanceof PlanNode.SetOperation operation) {
            // A branch that reads no changed table would return its rows a second time.
            return operation.operator() == SetOperator.UNION
                    && operation.isAll()
                    && operation.inputs().stream().allMatch(this::isLinear);
        }
        return node instanceof PlanNode.Join join && isLinearJoin(join);
    }

    /** Whether a subquery in the expressions of {@code node} itself reads a changed table. */
    boolean hasChangingSubquery(PlanNode node) {
        return !node.getSubqueries().stream().allMatch(subquery -> isConstant(subquery.plan()));
    }

    /** One input changes, and each of its rows is matched independently of the others. */
    private boolean isLinearJoin(PlanNode.Join join) {
        return isConstant(join.right())
                ? join.kind() != JoinKind.RIGHT && join.kind() != JoinKind.FULL && isLinear(join.left())
                : (join.kind() == JoinKind.INNER || join.kind() == JoinKind.RIGHT)
                        && !join.isAsOf()
                        && isConstant(join.left())
                        && isLinear(join.right());
    }

    private boolean isConstant(PlanNode node) {
        return Collections.disjoint(node.getTables(), changedTables);
    }
}
