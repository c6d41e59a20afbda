package dev.freshet.model.directory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.model.time.TimeRanges;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class StampsTest {
    private final Random random = new Random(3);

    @Test
    void stampsReturnRangesOfLaterCommits() {
        Stamps stamps = Stamps.EMPTY;
        List<TimeRanges> commits = new ArrayList<>();
        for (int version = 1; version <= 300; version++) {
            commits.add(TimeRanges.of(
                    ObjectIndexTest.createRandomRange(random), ObjectIndexTest.createRandomRange(random)));
            stamps = stamps.with(commits.get(version - 1), version);
            int since = random.nextInt(version + 1);
            TimeRanges window =
                    random.nextBoolean() ? TimeRanges.ALL : TimeRanges.of(ObjectIndexTest.createRandomRange(random));
            assertThat(stamps.findChangedSince(since, window))
                    .isEqualTo(TimeRanges.unionOf(commits.stream().skip(since)).intersect(window));
        }
    }
}
