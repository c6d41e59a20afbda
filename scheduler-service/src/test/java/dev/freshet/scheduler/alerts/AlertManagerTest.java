package dev.freshet.scheduler.alerts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.Event;
import dev.freshet.bus.message.AlertConditionReported;
import dev.freshet.model.alert.Alert;
import dev.freshet.model.alert.AlertCondition;
import dev.freshet.scheduler.RecordingBus;
import dev.freshet.store.log.StoredAlerts;
import dev.freshet.store.object.FileSystemStore;
import dev.freshet.store.object.ObjectStore;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AlertManagerTest {
    private static final AlertCondition FAILING = AlertCondition.of("table_failing", "a", "bad cast");
    private static final AlertCondition CHECK = new AlertCondition("check_failing", "a", "sane", "3 rows");

    private final RecordingBus bus = new RecordingBus();
    private Instant now = Instant.parse("2025-01-01T00:00:00Z");
    private ObjectStore store;
    private AlertManager manager;

    @BeforeEach
    void openStore(@TempDir Path directory) {
        store = new FileSystemStore(directory);
        restart();
    }

    @Test
    void raisesAndClearsOnceAcrossRestart() {
        reconcile(FAILING);
        reconcile(FAILING);
        restart();
        reconcile(FAILING);
        reconcile();
        reconcile();

        assertThat(bus.events)
                .extracting(Event::type)
                .containsExactly(Event.Type.ALERT_RAISED, Event.Type.ALERT_CLEARED);
        assertThat(readStoredAlerts()).extracting(Alert::getState).containsExactly("cleared");
    }

    @Test
    void storesDuringOutageAndPublishesAfterFailover() {
        bus.down = true;
        reconcile(FAILING);
        assertThat(readStoredAlerts()).extracting(Alert::getState).containsExactly("raised");
        reconcile();

        bus.down = false;
        restart();
        reconcile();
        assertThat(bus.events)
                .extracting(Event::type)
                .containsExactly(Event.Type.ALERT_RAISED, Event.Type.ALERT_CLEARED);
    }

    @Test
    void keepsReportedConditionAcrossRestartUntilItExpires() {
        manager.submitReport(new AlertConditionReported(CHECK, true));
        reconcile();
        restart();
        reconcile();
        assertThat(manager.getActiveAlerts()).extracting(Alert::condition).containsExactly(CHECK);

        now = now.plus(AlertConditionReported.TIME_TO_LIVE);
        reconcile();
        assertThat(manager.getActiveAlerts()).isEmpty();
    }

    @Test
    void raisesNewAlertForRecurringCondition() {
        for (boolean active : List.of(true, false, true)) {
            manager.submitReport(new AlertConditionReported(CHECK, active));
            reconcile();
        }

        assertThat(readStoredAlerts()).extracting(Alert::getState).containsExactly("cleared", "raised");
        assertThat(bus.events).extracting(Event::id).hasSize(3).doesNotHaveDuplicates();
    }

    private void restart() {
        manager = new AlertManager(store, bus, () -> now);
    }

    private void reconcile(AlertCondition... found) {
        now = now.plusSeconds(1);
        manager.reconcileAlerts(List.of(found));
    }

    private List<Alert> readStoredAlerts() {
        return new StoredAlerts(store).read();
    }
}
