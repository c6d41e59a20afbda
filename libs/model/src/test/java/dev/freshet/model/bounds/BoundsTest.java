package dev.freshet.model.bounds;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.model.time.TimePartitioning;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Compares the arithmetic with relations that are evaluated point by point, on a time line of a few microseconds. */
class BoundsTest {
    private static final int TESTED_RADIUS = 12;

    /** Exceeds the distance of any random relation, so that no intermediate point of a chain is missed. */
    private static final int SEARCH_RADIUS = 40;

    private record Relation(Bounds bounds, BiPredicate<Integer, Integer> predicate) {}

    @Test
    void containsEveryRelatedPoint() {
        Random random = new Random(4);
        for (int round = 0; round < 300; round++) {
            Relation relation = createRandomRelation(random, 2);
            Bounds bounds = relation.bounds();
            for (int derived = -TESTED_RADIUS; derived < TESTED_RADIUS; derived++) {
                for (int source = -TESTED_RADIUS; source < TESTED_RADIUS; source++) {
                    if (relation.predicate().test(derived, source)) {
                        assertThat(bounds.getSourceRanges(toPointRange(derived)).contains(toInstant(source))
                                        && bounds.getAffectedRanges(toPointRange(source))
                                                .contains(toInstant(derived))
                                        && bounds.toShift()
                                                .getSourceRanges(toPointRange(derived))
                                                .contains(toInstant(source)))
                                .as("%s relates %d to %d", bounds, derived, source)
                                .isTrue();
                    }
                }
            }
        }
    }

    @Test
    void singleStepIsExact() {
        Random random = new Random(5);
        for (int round = 0; round < 100; round++) {
            Relation relation = createRandomRelation(random, 0);
            int derived = random.nextInt(TESTED_RADIUS);
            for (int source = -TESTED_RADIUS; source < TESTED_RADIUS; source++) {
                assertThat(relation.bounds()
                                .getSourceRanges(toPointRange(derived))
                                .contains(toInstant(source)))
                        .isEqualTo(relation.predicate().test(derived, source));
            }
        }
    }

    @Test
    void intersectsEachRangeSeparately() {
        Bounds sinceBucket = new Bounds.Truncate(TimePartitioning.of(toDuration(10)))
                .then(new Bounds.Shift(Optional.of(Duration.ZERO), Optional.empty()));
        Bounds bounds = sinceBucket.and(new Bounds.Shift(Optional.empty(), Optional.of(Duration.ZERO)));
        assertThat(bounds.getSourceRanges(toPointRange(3).union(toPointRange(32))))
                .isEqualTo(TimeRanges.of(
                        TimeRange.closed(toInstant(0), toInstant(3)), TimeRange.closed(toInstant(30), toInstant(32))));
    }

    @Test
    void simplifiesLargeUnionToShift() {
        Bounds many = IntStream.rangeClosed(1, 50)
                .mapToObj(i -> Bounds.around(toDuration(2 * i), toDuration(-2 * i)))
                .reduce(Bounds::or)
                .orElseThrow();
        assertThat(many.toShift()).isEqualTo(Bounds.around(toDuration(100), toDuration(-2)));
        assertThat(many.toString().split("Shift", -1)).hasSizeLessThanOrEqualTo(17);
    }

    private static Relation createRandomRelation(Random random, int depth) {
        if (depth == 0) {
            return createRandomStep(random);
        }
        Relation one = createRandomRelation(random, depth - 1);
        Relation other = createRandomRelation(random, random.nextInt(depth));
        return switch (random.nextInt(3)) {
            case 0 ->
                new Relation(one.bounds().or(other.bounds()), one.predicate().or(other.predicate()));
            case 1 ->
                new Relation(one.bounds().and(other.bounds()), one.predicate().and(other.predicate()));
            default ->
                new Relation(
                        one.bounds().then(other.bounds()),
                        (from, to) -> IntStream.range(-SEARCH_RADIUS, SEARCH_RADIUS)
                                .anyMatch(via -> one.predicate().test(from, via)
                                        && other.predicate().test(via, to)));
        };
    }

    private static Relation createRandomStep(Random random) {
        int width = 1 + random.nextInt(6);
        int before = random.nextInt(9) - 3;
        int after = random.nextInt(5) - before;
        return switch (random.nextInt(4)) {
            case 0 ->
                new Relation(
                        new Bounds.Bucket(TimePartitioning.of(toDuration(width))),
                        (row, source) -> row == source - Math.floorMod(source, width));
            case 1 ->
                new Relation(
                        new Bounds.Truncate(TimePartitioning.of(toDuration(width))),
                        (row, source) -> source == row - Math.floorMod(row, width));
            case 2 ->
                new Relation(
                        new Bounds.Shift(Optional.empty(), Optional.of(toDuration(after))),
                        (row, source) -> source <= row + after);
            default ->
                new Relation(
                        Bounds.around(toDuration(before), toDuration(after)),
                        (row, source) -> source >= row - before && source <= row + after);
        };
    }

    private static TimeRanges toPointRange(int micros) {
        return TimeRanges.of(TimeRange.closed(toInstant(micros), toInstant(micros)));
    }

    private static Instant toInstant(int micros) {
        return Times.ofMicros(micros);
    }

    private static Duration toDuration(int count) {
        return Times.TICK.multipliedBy(count);
    }
}
