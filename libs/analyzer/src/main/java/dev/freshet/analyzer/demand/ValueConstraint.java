package dev.freshet.analyzer.demand;

import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.time.TimeRanges;
import java.util.List;
import java.util.Optional;

/**
 * A constraint on one value: it is NULL, or it is not NULL and lies in all three sets.
 *
 * @param bounds the bounds of a time, relative to the time of the query's output row
 * @param times the possible values of a time
 * @param ranges the possible values of a number or string
 */
public record ValueConstraint(boolean isNull, Bounds bounds, TimeRanges times, ValueRanges ranges) {
    static final ValueConstraint NOT_NULL = new ValueConstraint(false, Bounds.all(), TimeRanges.ALL, ValueRanges.ALL);
    static final ValueConstraint NULL = new ValueConstraint(true, Bounds.all(), TimeRanges.ALL, ValueRanges.ALL);
    static final ValueConstraint OUTPUT_TIME =
            new ValueConstraint(false, Bounds.same(), TimeRanges.ALL, ValueRanges.ALL);

    static ValueConstraint of(TimeRanges times) {
        return new ValueConstraint(false, Bounds.all(), times, ValueRanges.ALL);
    }

    static ValueConstraint of(ValueRanges ranges) {
        return new ValueConstraint(false, Bounds.all(), TimeRanges.ALL, ranges);
    }

    /** The constraint on a value that satisfies any of {@code constraints}; empty if only some of them are NULL. */
    static Optional<ValueConstraint> unionOf(List<ValueConstraint> constraints) {
        ValueConstraint first = constraints.get(0);
        if (constraints.stream().allMatch(first::equals)) {
            return Optional.of(first);
        }
        return constraints.stream().anyMatch(ValueConstraint::isNull)
                ? Optional.empty()
                : Optional.of(new ValueConstraint(
                        false,
                        constraints.stream()
                                .map(ValueConstraint::bounds)
                                .reduce(Bounds::or)
                                .orElseThrow(),
                        TimeRanges.unionOf(constraints.stream().map(ValueConstraint::times)),
                        ValueRanges.unionOf(constraints.stream().map(ValueConstraint::ranges))));
    }

    /** The constraint on a value that satisfies both; empty if no value does. */
    Optional<ValueConstraint> intersect(ValueConstraint other) {
        if (isNull || other.isNull) {
            return Optional.of(this).filter(other::equals);
        }
        if (equals(other) || other.equals(NOT_NULL)) {
            return Optional.of(this);
        }
        ValueConstraint intersection = new ValueConstraint(
                false, intersectBounds(other.bounds), times.intersect(other.times), ranges.intersect(other.ranges));
        return intersection.times.isEmpty() || intersection.ranges.ranges().isEmpty()
                ? Optional.empty()
                : Optional.of(intersection);
    }

    /** The number of its ranges, to which the cost of an intersection is proportional. */
    int getRangeCount() {
        return times.ranges().size() + ranges.ranges().size();
    }

    /** The constraint on a value that lies within the bounds {@code step} of this one. */
    ValueConstraint shiftBy(Bounds step) {
        return isNull || step.equals(Bounds.same()) || equals(NOT_NULL)
                ? this
                : new ValueConstraint(false, bounds.then(step), step.getSourceRanges(times), ValueRanges.ALL);
    }

    /** Bounds that shorten neither reach are dropped, so that following a cycle of links terminates. */
    private Bounds intersectBounds(Bounds other) {
        if (other.toShift().covers(bounds.toShift())) {
            return bounds;
        }
        return bounds.toShift().covers(other.toShift()) ? other : bounds.and(other);
    }
}
