package dev.freshet.scheduler.state;

import dev.freshet.model.time.TimeRanges;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * Finds the ranges of a table that pending upstream updates will make stale again. Only files that had landed when the
 * table became stale count, so a diamond is computed once and a continuous feed cannot starve the table.
 */
final class PendingSourceAnalyzer {
    private final TableNode waiter;
    private final Instant landedBy;
    private final Map<TableNode, TimeRanges> pendingRangesBySource = new HashMap<>();

    private PendingSourceAnalyzer(TableNode waiter, Instant landedBy) {
        this.waiter = waiter;
        this.landedBy = landedBy;
    }

    /**
     * Returns the ranges that need not wait, and registers {@code node} as a waiter of each source with pending work.
     */
    static TimeRanges findReadyRanges(TableNode node, TimeRanges ranges, Instant behindSince) {
        boolean followsEachMember =
                !node.getTable().findDerivation().orElseThrow().members().isEmpty();
        TimeRanges held = followsEachMember
                ? TimeRanges.NONE
                : new PendingSourceAnalyzer(node, behindSince).findRangesAffectedByUpstream(node);
        if (held.isEmpty()) {
            return ranges;
        }
        return ranges.minus(
                node.getTable().readsItself()
                        ? TimeRanges.from(held.intersect(ranges).getStart())
                        : held);
    }

    private TimeRanges findRangesAffectedByUpstream(TableNode node) {
        TimeRanges affected = TimeRanges.NONE;
        for (TableNode source : node.getSources()) {
            TimeRanges pending =
                    source.isDerived() && source.getBacklog().isEager() ? findPendingRanges(source) : TimeRanges.NONE;
            if (!pending.isEmpty()) {
                affected = affected.union(node.findAffectedRanges(source, pending));
            }
        }
        return affected;
    }

    private TimeRanges findPendingRanges(TableNode source) {
        TimeRanges pending = pendingRangesBySource.get(source);
        if (pending == null) {
            pending = source.getBacklog().findPendingRanges(landedBy).union(findRangesAffectedByUpstream(source));
            pendingRangesBySource.put(source, pending);
            if (!pending.isEmpty()) {
                source.addWaiter(waiter);
            }
        }
        return pending;
    }
}
