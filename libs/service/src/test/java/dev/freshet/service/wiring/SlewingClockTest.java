package dev.freshet.service.wiring;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class SlewingClockTest {
    private static final Instant START = Instant.parse("2025-01-01T00:00:00Z");

    private Duration elapsed = Duration.ZERO;
    private Duration step = Duration.ZERO;
    private final SlewingClock clock =
            new SlewingClock(() -> START.plus(elapsed).plus(step), () -> elapsed.toNanos());

    @Test
    void followsForwardStepImmediately() {
        step = Duration.ofHours(8);

        assertThat(clock.instant()).isEqualTo(START.plus(step));
    }

    @Test
    void slewsAfterBackwardStep() {
        step = Duration.ofMinutes(-1);
        elapsed = Duration.ofSeconds(10);
        assertThat(clock.instant()).isEqualTo(START.plusSeconds(9));
        assertThat(clock.getBackwardStep()).isEqualTo(Duration.ofSeconds(50));

        elapsed = Duration.ofMinutes(11);
        assertThat(clock.instant()).isEqualTo(START.plus(Duration.ofMinutes(10)));
        assertThat(clock.getBackwardStep()).isZero();
    }

    @Test
    void followsLargeBackwardStepImmediately() {
        step = SlewingClock.MAX_SLEWED_STEP.negated();

        assertThat(clock.instant()).isEqualTo(START.plus(step));
    }
}
