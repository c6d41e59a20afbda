package dev.freshet.quality.check;

import dev.freshet.checks.CheckState;
import dev.freshet.checks.UnresolvedFailure;
import dev.freshet.checks.compiler.CompiledCheck;
import dev.freshet.checks.compiler.GroupExtent;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.definition.Check;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.quality.engine.CheckedTable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * The ranges of one evaluation of a check.
 *
 * @param evaluated every group with a row in these ranges is evaluated whole
 * @param read the ranges that this reads
 * @param pending changed ranges that are deferred, because their groups may still receive rows
 * @param unaffectedFailures earlier failures outside the evaluated ranges
 */
record EvaluationScope(
        TimeRanges evaluated, TimeRanges read, TimeRanges pending, List<UnresolvedFailure> unaffectedFailures) {
    /** A source that has sent nothing for this many slots is no longer expected. */
    private static final int LOOKBACK_SLOT_COUNT = 8;

    /**
     * Expands a change to whole groups, and to the earlier failures that it may have resolved.
     *
     * @param open the time that may still receive rows; only an aggregate constraint can be resolved by more rows
     */
    static EvaluationScope of(
            CompiledCheck compiled, CheckedTable checked, CheckState before, TimeRanges changed, TimeRanges open) {
        TimeRanges expired = TimeRanges.before(checked.directory().marks().floor());
        List<UnresolvedFailure> retainedFailures = before.failures().stream()
                .filter(failure -> !expired.contains(failure.ranges()))
                .toList();
        TimeRanges due = before.pending().union(changed);
        if (due.isEmpty()) {
            return new EvaluationScope(due, due, due, retainedFailures);
        }
        boolean isAggregate = compiled.getDefinition().constraint() instanceof Check.GroupCondition;
        if (compiled.spansAllTime()) {
            return isAggregate
                    ? ofAllGroups(checked, retainedFailures)
                    : new EvaluationScope(
                            addFailureRanges(due, retainedFailures), TimeRanges.ALL, TimeRanges.NONE, List.of());
        }
        UnaryOperator<TimeRanges> expandToGroups = ranges -> compiled.getGroupExtent()
                .map(reach -> reach.expandToGroups(ranges))
                .orElse(ranges);
        Duration lookback = getLookback(compiled, checked);
        TimeRanges affected = expandToGroups.apply(
                before.pending().union(Bounds.around(lookback, Duration.ZERO).getAffectedRanges(changed)));
        TimeRanges unsettled = isAggregate
                ? expandToGroups.apply(open.union(findRangesPastNewestRow(checked, lookback)))
                : TimeRanges.NONE;
        TimeRanges expiredGroups = isAggregate ? expandToGroups.apply(expired) : expired;
        TimeRanges ready = affected.minus(unsettled).minus(expiredGroups);
        Map<Boolean, List<UnresolvedFailure>> touched = retainedFailures.stream()
                .collect(Collectors.partitioningBy(failure -> failure.ranges().overlaps(ready)));
        TimeRanges expanded = expandToGroups
                .apply(addFailureRanges(ready, touched.getOrDefault(true, List.of())))
                .minus(expiredGroups);
        TimeRanges evaluated = expanded.minus(unsettled);
        return new EvaluationScope(
                evaluated,
                Bounds.around(lookback, Duration.ZERO).getSourceRanges(evaluated),
                affected.union(expanded).intersect(unsettled),
                touched.getOrDefault(false, List.of()));
    }

    /** A group whose rows were removed from the changed ranges cannot be found through them. */
    private static EvaluationScope ofAllGroups(CheckedTable checked, List<UnresolvedFailure> retainedFailures) {
        return checked.directory().marks().hasBacklog()
                ? new EvaluationScope(TimeRanges.NONE, TimeRanges.NONE, TimeRanges.ALL, retainedFailures)
                : new EvaluationScope(TimeRanges.ALL, TimeRanges.ALL, TimeRanges.NONE, List.of());
    }

    private static TimeRanges addFailureRanges(TimeRanges ranges, List<UnresolvedFailure> failures) {
        return ranges.union(TimeRanges.unionOf(failures.stream().map(UnresolvedFailure::ranges)));
    }

    /** How far back the expected sources are collected. */
    private static Duration getLookback(CompiledCheck compiled, CheckedTable checked) {
        return compiled.getGroupExtent()
                .filter(reach -> compiled.expectsRows())
                .flatMap(GroupExtent::findMaxLength)
                .map(slot -> slot.isZero() ? checked.table().getPartitioning().getMaxPartitionLength() : slot)
                .orElse(Duration.ZERO)
                .multipliedBy(LOOKBACK_SLOT_COUNT);
    }

    /** A safe edge may be far past the newest row, where no source is expected. */
    private static TimeRanges findRangesPastNewestRow(CheckedTable checked, Duration lookback) {
        return checked.directory()
                .published()
                .findLeadingEdge()
                .map(newest -> TimeRanges.from(Times.plus(newest, lookback.plus(Times.TICK))))
                .filter(rest -> !lookback.isZero())
                .orElse(TimeRanges.NONE);
    }
}
