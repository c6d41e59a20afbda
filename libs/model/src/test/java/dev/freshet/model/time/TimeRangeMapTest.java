package dev.freshet.model.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TimeRangeMapTest {
    private static final int POINT_COUNT = TimeRangesTest.POINT_COUNT;

    @Test
    void rangeMapMatchesArrayAndCoalescesEntries() {
        Random random = new Random(2);
        TimeRangeMap<Integer> runs = TimeRangeMap.empty();
        int[] expected = new int[POINT_COUNT];
        for (int step = 0; step < 2_000; step++) {
            TimeRanges ranges = TimeRangesTest.createRandomRanges(random);
            int value = random.nextInt(3);
            runs = value == 0 ? runs.without(ranges) : runs.with(ranges, value);
            TimeRangesTest.toBitSet(ranges).stream().forEach(point -> expected[point] = value);

            int[] actual = new int[POINT_COUNT];
            runs.findWithin(TimeRanges.ALL)
                    .forEach(run -> TimeRangesTest.toBitSet(TimeRanges.of(run.range())).stream()
                            .forEach(point -> actual[point] = run.value()));
            assertThat(actual).isEqualTo(expected);
            assertThat((long) runs.size())
                    .isEqualTo(IntStream.range(0, POINT_COUNT)
                            .filter(i -> expected[i] != 0 && (i == 0 || expected[i] != expected[i - 1]))
                            .count());
        }
    }
}
