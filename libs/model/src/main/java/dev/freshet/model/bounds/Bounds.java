package dev.freshet.model.bounds;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.freshet.model.time.TimePartitioning;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * A relation between the time of a derived row and the times of the source rows that it may depend on. It is the
 * paper's pair of bound functions, in a form that is always invertible.
 *
 * <p>Every result is a superset of the exact one. Reading, invalidation, edges and query pruning all use this
 * arithmetic.
 */
public sealed interface Bounds {
    /** Any time may depend on any other. */
    static Bounds all() {
        return new Shift(Optional.empty(), Optional.empty());
    }

    /** A row depends only on source rows with the same time. */
    static Bounds same() {
        return around(Duration.ZERO, Duration.ZERO);
    }

    /** A row at t depends on rows in the closed interval [t - before, t + after]. Either distance may be negative. */
    static Bounds around(Duration before, Duration after) {
        return new Shift(Optional.of(before), Optional.of(after));
    }

    /** The source time that rows in these ranges may depend on. */
    TimeRanges getSourceRanges(TimeRanges derived);

    /** The inverse relation, from source time to derived time. */
    Bounds invert();

    /** The smallest {@link Shift} that contains this relation. */
    Shift toShift();

    /** The derived time that may depend on rows in these ranges. */
    default TimeRanges getAffectedRanges(TimeRanges source) {
        return invert().getSourceRanges(source);
    }

    /** This relation from a to b, followed by {@code next} from b to c. */
    default Bounds then(Bounds next) {
        if (equals(same()) || next.equals(same())) {
            return equals(same()) ? next : this;
        }
        return this instanceof Shift one && next instanceof Shift other
                ? one.plus(other)
                : limitComplexity(new Chain(this, next));
    }

    /** The union of both relations. */
    default Bounds or(Bounds other) {
        List<Bounds> all = Stream.concat(getAlternatives(this), getAlternatives(other))
                .distinct()
                .toList();
        List<Bounds> nonRedundant = all.stream()
                .filter(one -> all.stream()
                        .noneMatch(wider ->
                                !wider.equals(one) && wider instanceof Shift shift && shift.covers(one.toShift())))
                .toList();
        return limitComplexity(nonRedundant.stream().reduce(Union::new).orElseThrow());
    }

    /** The intersection of both relations. */
    default Bounds and(Bounds other) {
        if (equals(all()) || other.equals(all())) {
            return equals(all()) ? other : this;
        }
        Intersection both = new Intersection(this, other);
        return equals(other)
                ? this
                : this instanceof Shift && other instanceof Shift ? both.toShift() : limitComplexity(both);
    }

    /**
     * Replaces a relation of more than 16 steps by its {@link #toShift}, since each combination can double the size.
     */
    private static Bounds limitComplexity(Bounds bounds) {
        return countSteps(bounds) > 16 ? bounds.toShift() : bounds;
    }

    private static int countSteps(Bounds bounds) {
        if (bounds instanceof Chain chain) {
            return countSteps(chain.first()) + countSteps(chain.second());
        }
        if (bounds instanceof Union either) {
            return countSteps(either.first()) + countSteps(either.second());
        }
        return bounds instanceof Intersection both ? countSteps(both.first()) + countSteps(both.second()) : 1;
    }

    private static Stream<Bounds> getAlternatives(Bounds bounds) {
        return bounds instanceof Union either
                ? Stream.concat(getAlternatives(either.first()), getAlternatives(either.second()))
                : Stream.of(bounds);
    }

    /** The closed interval [t - before, t + after]. An absent side is unbounded. */
    @JsonTypeName("Shift")
    record Shift(
            @JsonProperty("before") Optional<Duration> before,
            @JsonProperty("after") Optional<Duration> after) implements Bounds {
        @Override
        public TimeRanges getSourceRanges(TimeRanges derived) {
            return derived.map(range -> TimeRanges.between(
                    before.map(distanceBefore -> Times.minus(range.start(), distanceBefore))
                            .orElse(Times.BEGINNING),
                    after.map(distanceAfter -> Times.plus(range.end(), distanceAfter))
                            .orElse(Times.END)));
        }

        @Override
        public Shift invert() {
            return new Shift(after, before);
        }

        @Override
        public Shift toShift() {
            return this;
        }

        /** Whether both sides are bounded. */
        public boolean isLimited() {
            return before.isPresent() && after.isPresent();
        }

        /** Whether this goes at least as far as the other on both sides. */
        public boolean covers(Shift other) {
            return combine(other, BinaryOperator.maxBy(Comparator.naturalOrder()))
                    .equals(this);
        }

        Shift plus(Shift other) {
            return combine(other, Duration::plus);
        }

        private Shift combine(Shift other, BinaryOperator<Duration> operator) {
            return new Shift(
                    before.flatMap(
                            distance -> other.before.map(otherDistance -> operator.apply(distance, otherDistance))),
                    after.flatMap(
                            distance -> other.after.map(otherDistance -> operator.apply(distance, otherDistance))));
        }
    }

    /** The row's time is the start of the cell that holds the source's: a time bucket. */
    @JsonTypeName("Bucket")
    record Bucket(@JsonProperty("grid") TimePartitioning grid) implements Bounds {
        @Override
        public TimeRanges getSourceRanges(TimeRanges derived) {
            return derived.map(range -> TimeRanges.between(grid.ceiling(range.start()), grid.ceiling(range.end())));
        }

        @Override
        public Bounds invert() {
            return new Truncate(grid);
        }

        @Override
        public Shift toShift() {
            return new Shift(Optional.of(Duration.ZERO), Optional.of(grid.getMaxPartitionLength()));
        }
    }

    /** The source's time is the start of the cell that holds the row's: a join to a daily table. */
    @JsonTypeName("Truncate")
    record Truncate(@JsonProperty("grid") TimePartitioning grid) implements Bounds {
        @Override
        public TimeRanges getSourceRanges(TimeRanges derived) {
            return derived.map(range -> TimeRanges.between(
                    grid.floor(range.start()), Times.plus(grid.floor(range.getLastInstant()), Times.TICK)));
        }

        @Override
        public Bounds invert() {
            return new Bucket(grid);
        }

        @Override
        public Shift toShift() {
            return invert().toShift().invert();
        }
    }

    /** See {@link #then}. */
    @JsonTypeName("Chain")
    record Chain(
            @JsonProperty("first") Bounds first,
            @JsonProperty("second") Bounds second) implements Bounds {
        @Override
        public TimeRanges getSourceRanges(TimeRanges derived) {
            return second.getSourceRanges(first.getSourceRanges(derived));
        }

        @Override
        public Bounds invert() {
            return new Chain(second.invert(), first.invert());
        }

        @Override
        public Shift toShift() {
            return first.toShift().plus(second.toShift());
        }
    }

    /** See {@link #or}. */
    @JsonTypeName("Either")
    record Union(
            @JsonProperty("one") Bounds first,
            @JsonProperty("other") Bounds second) implements Bounds {
        @Override
        public TimeRanges getSourceRanges(TimeRanges derived) {
            return first.getSourceRanges(derived).union(second.getSourceRanges(derived));
        }

        @Override
        public Bounds invert() {
            return new Union(first.invert(), second.invert());
        }

        @Override
        public Shift toShift() {
            return first.toShift().combine(second.toShift(), BinaryOperator.maxBy(Comparator.naturalOrder()));
        }
    }

    /** See {@link #and}. */
    @JsonTypeName("Both")
    record Intersection(
            @JsonProperty("one") Bounds first,
            @JsonProperty("other") Bounds second) implements Bounds {
        @Override
        public TimeRanges getSourceRanges(TimeRanges derived) {
            // Intersects each range separately; otherwise one range's lower bound would pair with another's upper
            // bound.
            return derived.map(range -> first.getSourceRanges(TimeRanges.of(range))
                    .intersect(second.getSourceRanges(TimeRanges.of(range))));
        }

        @Override
        public Bounds invert() {
            return new Intersection(first.invert(), second.invert());
        }

        @Override
        public Shift toShift() {
            Shift first = this.first.toShift();
            Shift second = this.second.toShift();
            return new Shift(findMinimum(first.before(), second.before()), findMinimum(first.after(), second.after()));
        }

        private static Optional<Duration> findMinimum(Optional<Duration> one, Optional<Duration> other) {
            return Stream.concat(one.stream(), other.stream()).min(Comparator.naturalOrder());
        }
    }
}
