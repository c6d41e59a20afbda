package dev.freshet.service.health;

import dev.freshet.runtime.Threads;
import jakarta.inject.Singleton;
import java.util.List;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Liveness;

/** Requests a restart after a background thread has died. */
@Singleton
@Liveness
final class ThreadCheck implements HealthCheck {
    @Override
    public HealthCheckResponse call() {
        List<String> names = Threads.getFailedNames();
        return HealthCheckResponse.named("threads")
                .status(names.isEmpty())
                .withData("failed", String.join(", ", names))
                .build();
    }
}
