package dev.freshet.quality.scheduling;

import dev.freshet.bus.Event;
import dev.freshet.bus.MessageBus;
import dev.freshet.bus.message.AlertConditionReported;
import dev.freshet.checks.TableCheckState;
import dev.freshet.model.alert.AlertCondition;
import dev.freshet.model.catalog.Table;
import dev.freshet.quality.check.CheckResultResponse;
import dev.freshet.quality.check.CheckRunner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Publishes events for new failures, and reports unresolved failures to the scheduler as alerts. Thread-safe. */
public final class FailurePublisher {
    private static final Duration PUBLISH_TIMEOUT = Duration.ofSeconds(30);

    private record CheckAlert(AlertCondition condition, long failureDigest) {
        boolean isSameFailure(CheckAlert other) {
            return condition.getKey().equals(other.condition.getKey()) && failureDigest == other.failureDigest;
        }
    }

    private final MessageBus bus;
    private final CheckRunner checkRunner;
    private final Map<String, List<CheckAlert>> alertsByTableId = new ConcurrentHashMap<>();

    public FailurePublisher(MessageBus bus, CheckRunner checkRunner) {
        this.bus = bus;
        this.checkRunner = checkRunner;
    }

    /** Publishes the unpublished failures of {@code state}, which keeps them until the broker acknowledges. */
    void publishEvents(Table table, TableCheckState state) {
        if (!state.unpublishedFailures().isEmpty()) {
            CompletableFuture.allOf(state.unpublishedFailures().stream()
                            .map(result -> bus.publish(new Event(
                                    result.id(),
                                    Event.Type.CHECK_FAILED,
                                    table.name(),
                                    result.at(),
                                    CheckResultResponse.of(table, result))))
                            .toArray(CompletableFuture<?>[]::new))
                    .orTimeout(PUBLISH_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
            checkRunner.markPublished(table, state.unpublishedFailures());
        }
    }

    /** Keeps one alert for each check, for its newest unacknowledged failure. A different failure is a new alert. */
    void updateAlerts(Table table, TableCheckState state) {
        List<CheckAlert> current = new ArrayList<>();
        state.checks()
                .forEach((name, check) -> check.failures().stream()
                        .filter(failure -> !failure.isAcknowledged())
                        .reduce((older, newer) -> newer)
                        .ifPresent(failure -> current.add(new CheckAlert(
                                new AlertCondition(
                                        "check_failed",
                                        table.name(),
                                        name,
                                        failure.result().message()),
                                failure.digest()))));
        List<CheckAlert> before = Objects.requireNonNullElse(alertsByTableId.put(table.id(), current), List.of());
        before.stream()
                .filter(old -> current.stream().noneMatch(old::isSameFailure))
                .forEach(old -> bus.send(new AlertConditionReported(old.condition(), false)));
        current.stream()
                .filter(alert -> !before.contains(alert))
                .forEach(alert -> bus.send(new AlertConditionReported(alert.condition(), true)));
    }

    /** Renews the alerts of this replica's tables before they expire. */
    void repeatAlerts(Predicate<String> isOwned) {
        alertsByTableId.keySet().removeIf(isOwned.negate());
        alertsByTableId.values().stream()
                .flatMap(List::stream)
                .forEach(alert -> bus.send(new AlertConditionReported(alert.condition(), true)));
    }
}
