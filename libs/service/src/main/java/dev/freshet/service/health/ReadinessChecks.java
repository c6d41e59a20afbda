package dev.freshet.service.health;

import dev.freshet.service.kafka.KafkaConnection;
import dev.freshet.service.settings.KafkaSettings;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.List;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;

/** What {@code /q/health/ready} reports. It needs no token, so it names what is down and leaves causes to the log. */
@Singleton
final class ReadinessChecks {
    @Produces
    @Singleton
    @org.eclipse.microprofile.health.Readiness
    HealthCheck createServicesCheck(ReadinessGate readiness) {
        return () -> {
            List<String> reasons = readiness.getReasons();
            return createResponse(
                    "services", reasons.isEmpty(), reasons.isEmpty() ? "started" : String.join("; ", reasons));
        };
    }

    @Produces
    @Singleton
    @org.eclipse.microprofile.health.Readiness
    HealthCheck createKafkaCheck(KafkaConnection link, KafkaSettings settings) {
        return () -> {
            boolean isReachable = link.getError().isEmpty();
            return createResponse("kafka", isReachable || !settings.required(), formatState(isReachable));
        };
    }

    @Produces
    @Singleton
    @org.eclipse.microprofile.health.Readiness
    HealthCheck createStoreCheck(StoreProbe probe) {
        return () -> {
            boolean isReachable = probe.isReachable();
            return createResponse("store", isReachable, formatState(isReachable));
        };
    }

    private static String formatState(boolean isReachable) {
        return isReachable ? "reachable" : "unreachable";
    }

    private static HealthCheckResponse createResponse(String name, boolean isUp, String state) {
        return HealthCheckResponse.named(name)
                .status(isUp)
                .withData("state", state)
                .build();
    }
}
