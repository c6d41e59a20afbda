package dev.freshet.quality.anomaly;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class AnomalyEventIdTest {
    @Test
    void keepsIdOfStorageFormatOne() {
        Instant start = Instant.parse("2025-01-01T00:00:00Z");
        List<Anomaly> anomalies = List.of(
                new Anomaly(
                        Anomaly.Kind.MISSING_SLOTS, "router=r1", new TimeRange(start, start.plusSeconds(60)), "1 slot"),
                new Anomaly(Anomaly.Kind.STOPPED_SOURCE, "", new TimeRange(start, Times.END), "silent"));

        assertThat(AnomalyEventId.of("t1", anomalies)).isEqualTo("9c054537-b4bd-3cba-a3b4-0c450ff2653b");
    }
}
