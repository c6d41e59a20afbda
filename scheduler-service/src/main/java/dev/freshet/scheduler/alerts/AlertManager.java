package dev.freshet.scheduler.alerts;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.bus.Event;
import dev.freshet.bus.MessageBus;
import dev.freshet.bus.message.AlertConditionReported;
import dev.freshet.model.alert.Alert;
import dev.freshet.model.alert.AlertCondition;
import dev.freshet.scheduler.status.AlertEvaluator;
import dev.freshet.store.format.Json;
import dev.freshet.store.log.StoredAlerts;
import dev.freshet.store.object.ObjectStore;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Manages the alerts while this replica leads: stores them, then publishes each transition at least once. Only one
 * thread at a time may call {@link #reconcileAlerts}.
 */
public final class AlertManager {
    public static final String DEFINITION_INVALID = "definition_invalid";

    private static final System.Logger LOG = System.getLogger(AlertManager.class.getName());
    private static final String CURSOR_KEY = "scheduler/alerts-announced.json";

    /** The broker has acknowledged the events of all transitions up to {@code upTo}. */
    record PublicationCursor(@JsonProperty("upTo") Instant upTo) {}

    private final ObjectStore store;
    private final StoredAlerts stored;
    private final MessageBus bus;
    private final InstantSource clock;
    private final Queue<AlertConditionReported> reports = new ConcurrentLinkedQueue<>();
    private @Nullable AlertRegistry registry;
    private boolean unsaved;
    private Instant publishedUpTo = Instant.EPOCH;
    private CompletableFuture<Instant> publication = CompletableFuture.completedFuture(Instant.EPOCH);
    private volatile List<Alert> active = List.of();

    public AlertManager(ObjectStore store, MessageBus bus, InstantSource clock) {
        this.store = store;
        this.stored = new StoredAlerts(store);
        this.bus = bus;
        this.clock = clock;
    }

    public void submitReport(AlertConditionReported report) {
        reports.add(report);
    }

    /** Empty while another replica leads. */
    public List<Alert> getActiveAlerts() {
        return active;
    }

    /** Discards the in-memory state, because another replica leads. */
    public void becomeStandby() {
        registry = null;
        active = List.of();
        reports.clear();
    }

    /** Raises and clears alerts to match {@code localConditions} and the conditions that other services reported. */
    public void reconcileAlerts(List<AlertCondition> localConditions) {
        Instant now = clock.instant();
        AlertRegistry current = registry == null ? loadRegistry(now) : registry;
        for (AlertConditionReported report = reports.poll(); report != null; report = reports.poll()) {
            current.applyReport(report, now);
        }
        unsaved |= current.reconcile(localConditions, now);
        if (unsaved) {
            List<Alert> alerts = current.getAlerts();
            stored.write(alerts);
            unsaved = false;
            updateActiveAlerts(alerts);
        }
        publishEvents(current);
    }

    private AlertRegistry loadRegistry(Instant now) {
        publishedUpTo = Json.read(store, CURSOR_KEY, PublicationCursor.class)
                .map(PublicationCursor::upTo)
                .orElse(Instant.EPOCH);
        AlertRegistry opened = new AlertRegistry(
                stored.read(), kind -> AlertEvaluator.KINDS.contains(kind) || kind.equals(DEFINITION_INVALID), now);
        updateActiveAlerts(opened.getAlerts());
        registry = opened;
        return opened;
    }

    private void updateActiveAlerts(List<Alert> alerts) {
        Set<String> previousIds = active.stream().map(Alert::getId).collect(Collectors.toSet());
        active = alerts.stream().filter(Alert::isActive).toList();
        active.stream()
                .filter(alert -> !previousIds.contains(alert.getId()))
                .map(Alert::condition)
                .forEach(condition -> LOG.log(
                        System.Logger.Level.WARNING,
                        "Alert {0} {1}: {2}",
                        condition.kind(),
                        condition.table(),
                        condition.message()));
    }

    /** Does not block on the broker, so that alerts are still stored during an outage. */
    private void publishEvents(AlertRegistry current) {
        if (!publication.isDone()) {
            return;
        }
        Instant reached = publication.exceptionally(failure -> publishedUpTo).join();
        if (reached.isAfter(publishedUpTo)) {
            store.write(CURSOR_KEY, Json.encode(new PublicationCursor(reached)));
            publishedUpTo = reached;
        }
        Instant upTo = current.getLastChangeTime();
        if (upTo.isAfter(publishedUpTo)) {
            publication = CompletableFuture.allOf(current.getAlerts().stream()
                            .flatMap(AlertManager::createEvents)
                            .filter(event -> event.time().isAfter(publishedUpTo))
                            .sorted(Comparator.comparing(Event::time))
                            .map(bus::publish)
                            .toArray(CompletableFuture<?>[]::new))
                    .thenApply(written -> upTo);
        }
    }

    private static Stream<Event> createEvents(Alert alert) {
        Alert raised = new Alert(alert.condition(), alert.raisedAt(), Optional.empty());
        return Stream.concat(
                Stream.of(createEvent(Event.Type.ALERT_RAISED, raised, alert.raisedAt())),
                alert.clearedAt().map(at -> createEvent(Event.Type.ALERT_CLEARED, alert, at)).stream());
    }

    private static Event createEvent(Event.Type type, Alert alert, Instant at) {
        String table = alert.condition().table();
        // A CloudEvent's subject may not be empty, and no table can have this name.
        return new Event(
                alert.getId() + "/" + alert.getState(), type, table.isEmpty() ? "*" : table, at, AlertView.of(alert));
    }
}
