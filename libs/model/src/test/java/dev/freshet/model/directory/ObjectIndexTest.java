package dev.freshet.model.directory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ObjectIndexTest {
    private final Random random = new Random(3);

    @Test
    void objectIndexMatchesFullScan() {
        ObjectIndex index = ObjectIndex.EMPTY;
        List<DataObject> all = new ArrayList<>();
        for (int step = 0; step < 1_000; step++) {
            if (all.isEmpty() || random.nextInt(5) < 3) {
                DataObject object = new DataObject("k" + step, createRandomRange(random), step, 1, 0, "", Map.of());
                all.add(object);
                index = index.plus(List.of(object));
            } else {
                index = index.minus(
                        List.of(all.remove(random.nextInt(all.size())).key()));
            }
            TimeRanges queryRanges = TimeRanges.of(createRandomRange(random), createRandomRange(random));
            assertThat(Set.copyOf(index.findOverlapping(queryRanges)))
                    .isEqualTo(all.stream()
                            .filter(object -> queryRanges.overlaps(object.range()))
                            .collect(Collectors.toSet()));
            assertThat(index.findExtent())
                    .isEqualTo(all.stream().map(DataObject::range).reduce(TimeRange::span));
            assertThat(index.getRowCount())
                    .isEqualTo(all.stream().mapToLong(DataObject::rows).sum());
        }
    }

    static TimeRange createRandomRange(Random random) {
        Instant start = Instant.ofEpochSecond(random.nextInt(100_000));
        return new TimeRange(start, start.plusMillis(1 + random.nextInt(1 << random.nextInt(26))));
    }
}
