package dev.freshet.service.health;

import dev.freshet.service.wiring.SlewingClock;
import jakarta.inject.Singleton;
import java.time.Duration;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Liveness;

/**
 * Fails liveness after the wall clock has been stepped far back. Kafka's clients use the wall clock for their timers,
 * and send no heartbeat and open no connection until it has caught up.
 */
@Singleton
@Liveness
final class ClockCheck implements HealthCheck {
    /** The clock catches up with a smaller step sooner than a restart would finish. */
    private static final Duration MAX_BACKWARD_STEP = Duration.ofSeconds(15);

    private final SlewingClock clock;

    ClockCheck(SlewingClock clock) {
        this.clock = clock;
    }

    @Override
    public HealthCheckResponse call() {
        Duration backwardStep = clock.getBackwardStep();
        return HealthCheckResponse.named("clock")
                .status(backwardStep.compareTo(MAX_BACKWARD_STEP) <= 0)
                .withData("secondsSetBack", backwardStep.toSeconds())
                .build();
    }
}
