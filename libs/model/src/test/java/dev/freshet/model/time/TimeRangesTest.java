package dev.freshet.model.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.BitSet;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TimeRangesTest {
    static final int POINT_COUNT = 40;

    @Test
    void setOperationsAgreeWithBitSets() {
        Random random = new Random(1);
        for (int trial = 0; trial < 2_000; trial++) {
            TimeRanges one = createRandomRanges(random);
            TimeRanges other = createRandomRanges(random);
            assertThat(toBitSet(one.union(other))).isEqualTo(combine(one, other, BitSet::or));
            assertThat(toBitSet(one.intersect(other))).isEqualTo(combine(one, other, BitSet::and));
            assertThat(toBitSet(one.minus(other))).isEqualTo(combine(one, other, BitSet::andNot));
            assertThat(one.overlaps(other)).isEqualTo(toBitSet(one).intersects(toBitSet(other)));
            assertThat(one.contains(other))
                    .isEqualTo(combine(other, one, BitSet::andNot).isEmpty());
        }
    }

    static TimeRanges createRandomRanges(Random random) {
        return TimeRanges.unionOf(IntStream.range(0, random.nextInt(4))
                .mapToObj(i -> TimeRanges.between(
                        Instant.ofEpochSecond(random.nextInt(POINT_COUNT)),
                        Instant.ofEpochSecond(random.nextInt(POINT_COUNT)))));
    }

    private static BitSet combine(TimeRanges one, TimeRanges other, BiConsumer<BitSet, BitSet> operation) {
        BitSet result = toBitSet(one);
        operation.accept(result, toBitSet(other));
        return result;
    }

    static BitSet toBitSet(TimeRanges ranges) {
        BitSet bits = new BitSet();
        ranges.stream()
                .forEach(range -> bits.set(
                        (int) range.start().getEpochSecond(), (int) range.end().getEpochSecond()));
        return bits;
    }
}
