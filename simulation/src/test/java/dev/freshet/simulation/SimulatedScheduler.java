package dev.freshet.simulation;

import dev.freshet.bus.BusMessage;
import dev.freshet.bus.message.JobEnded;
import dev.freshet.bus.message.WorkerStatus;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.directory.Directory;
import dev.freshet.scheduler.dispatch.Scheduler;
import dev.freshet.scheduler.dispatch.SchedulingDecision;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.TableLog;
import java.time.InstantSource;
import java.util.List;

/** A scheduler process around the production state machine. */
final class SimulatedScheduler {
    private final Scheduler scheduler;
    private final Warehouse warehouse;
    private final InstantSource clock;

    SimulatedScheduler(String name, SimulatedWarehouse simulatedWarehouse, InstantSource clock) {
        this.scheduler = new Scheduler(name, SchedulingPolicy.DEFAULT);
        this.warehouse = simulatedWarehouse.startProcess(clock);
        this.clock = clock;
        reconcile();
    }

    void reconcile() {
        Catalog catalog = warehouse.getCatalogLog().fetchLatest();
        scheduler.onCatalog(catalog, clock.instant());
        catalog.getTables()
                .forEach(table -> updateDirectory(warehouse.getLog(table).fetchLatest()));
    }

    void receive(BusMessage message) {
        if (message instanceof SimulatedCommitNotification notification) {
            TableLog log = warehouse.getLog(notification.tableId());
            updateDirectory(notification.deliverTo(warehouse) ? log.getCached() : log.fetchLatest());
        } else if (message instanceof WorkerStatus status) {
            scheduler.onHeartbeat(status, clock.instant());
        } else if (message instanceof JobEnded end) {
            scheduler.onJobEnded(end, clock.instant());
        }
    }

    List<BusMessage> decide() {
        SchedulingDecision decision = scheduler.decide(clock.instant());
        decision.quarantined()
                .forEach(condemned -> warehouse.getLog(condemned.tableId()).commit(condemned::toProposal));
        return decision.messages();
    }

    private void updateDirectory(Directory newest) {
        scheduler.onDirectory(newest, newest, clock.instant());
    }
}
