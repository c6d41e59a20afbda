package dev.freshet.quality.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class ThrottleTest {
    @Test
    void limitsContinuousWorkToItsRatioOfElapsedTime() {
        Instant start = Instant.parse("2025-01-01T00:00:00Z");
        Instant now = start;
        Instant resumeAt = Instant.EPOCH;
        for (int task = 0; task < 1_000; task++) {
            Instant startedAt = Times.max(now, resumeAt);
            now = startedAt.plusSeconds(1);
            resumeAt = Throttle.CHECKS.computeResumeTime(resumeAt, startedAt, now);
        }

        assertThat(Duration.between(start, now).toSeconds()).isBetween(7_950L, 8_000L);
    }

    @Test
    void capsPauseAfterSlowTask() {
        Instant endedAt = Instant.parse("2025-01-01T01:00:00Z");

        assertThat(Throttle.BACKGROUND.computeResumeTime(Instant.EPOCH, endedAt.minusSeconds(3_600), endedAt))
                .isEqualTo(endedAt.plusSeconds(300));
    }
}
