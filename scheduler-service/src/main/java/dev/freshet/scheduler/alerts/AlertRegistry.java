package dev.freshet.scheduler.alerts;

import dev.freshet.bus.message.AlertConditionReported;
import dev.freshet.model.alert.Alert;
import dev.freshet.model.alert.AlertCondition;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Raises and clears alerts to match the current conditions. It does no I/O. Not thread-safe. */
final class AlertRegistry {
    private static final int MAX_CLEARED_ALERTS = 500;

    /** A message in which only numbers change is updated at most this often, so that a countdown does not cost writes. */
    private static final Duration MESSAGE_UPDATE_INTERVAL = Duration.ofSeconds(30);

    private record ReceivedCondition(AlertCondition condition, Instant receivedAt) {}

    private final Map<String, Alert> active = new LinkedHashMap<>();
    private final Deque<Alert> cleared = new ArrayDeque<>();
    private final Map<String, ReceivedCondition> reported = new HashMap<>();
    /** The conditions that ended since the last reconciliation. One that has begun again is a new alert. */
    private final Set<String> endedKeys = new HashSet<>();

    private Instant lastChange = Instant.EPOCH;
    private Instant messagesUpdatedAt;

    /**
     * Resumes from stored alerts. Those of other services stay raised for one time to live, within which their
     * reporters repeat them.
     *
     * @param isLocalKind selects the kinds that are passed to {@link #reconcile}
     */
    AlertRegistry(List<Alert> stored, Predicate<String> isLocalKind, Instant now) {
        messagesUpdatedAt = now;
        for (Alert alert : stored) {
            lastChange = Times.max(lastChange, alert.clearedAt().orElse(alert.raisedAt()));
            if (!alert.isActive()) {
                cleared.add(alert);
            } else {
                active.put(alert.condition().getKey(), alert);
                if (!isLocalKind.test(alert.condition().kind())) {
                    applyReport(new AlertConditionReported(alert.condition(), true), now);
                }
            }
        }
    }

    void applyReport(AlertConditionReported report, Instant now) {
        if (report.active()) {
            reported.put(report.condition().getKey(), new ReceivedCondition(report.condition(), now));
        } else {
            reported.remove(report.condition().getKey());
            endedKeys.add(report.condition().getKey());
        }
    }

    /** Raises and clears alerts, and returns whether anything changed. */
    boolean reconcile(List<AlertCondition> localConditions, Instant now) {
        reported.values()
                .removeIf(received -> now.isAfter(received.receivedAt().plus(AlertConditionReported.TIME_TO_LIVE)));
        Map<String, AlertCondition> present = new LinkedHashMap<>();
        Stream.concat(localConditions.stream(), reported.values().stream().map(ReceivedCondition::condition))
                .forEach(condition -> present.putIfAbsent(condition.getKey(), condition));
        // The publication cursor is a timestamp, so it must increase even if the clock does not.
        Instant at = Times.max(now.truncatedTo(ChronoUnit.MILLIS), lastChange.plusMillis(1));
        boolean updatesMessages = now.isAfter(messagesUpdatedAt.plus(MESSAGE_UPDATE_INTERVAL));
        Map<String, Alert> before = new LinkedHashMap<>(active);
        before.forEach((key, alert) -> {
            if (!present.containsKey(key) || endedKeys.contains(key)) {
                active.remove(key);
                cleared.add(new Alert(alert.condition(), alert.raisedAt(), Optional.of(at)));
            }
        });
        endedKeys.clear();
        present.forEach((key, condition) -> active.merge(
                key,
                new Alert(condition, at, Optional.empty()),
                (old, raised) ->
                        updatesMessages || !removeDigits(old.condition()).equals(removeDigits(condition))
                                ? new Alert(condition, old.raisedAt(), Optional.empty())
                                : old));
        while (cleared.size() > MAX_CLEARED_ALERTS) {
            cleared.removeFirst();
        }
        messagesUpdatedAt = updatesMessages ? now : messagesUpdatedAt;
        lastChange = before.equals(active) ? lastChange : at;
        return !before.equals(active);
    }

    /** Oldest first. */
    List<Alert> getAlerts() {
        return Stream.concat(cleared.stream(), active.values().stream())
                .sorted(Comparator.comparing(Alert::raisedAt))
                .toList();
    }

    Instant getLastChangeTime() {
        return lastChange;
    }

    private static String removeDigits(AlertCondition condition) {
        return condition.message().replaceAll("\\d+", "");
    }
}
