package dev.freshet.query;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.query.execution.PathRedactor;
import dev.freshet.query.execution.QueryLog;
import dev.freshet.query.execution.QueryQueue;
import dev.freshet.query.execution.QueryRunner;
import dev.freshet.query.execution.QueryService;
import dev.freshet.query.execution.SnapshotFactory;
import dev.freshet.query.http.EventHub;
import dev.freshet.query.system.AlertsTable;
import dev.freshet.query.system.ChecksTable;
import dev.freshet.query.system.ColumnsTable;
import dev.freshet.query.system.CommitWaiters;
import dev.freshet.query.system.FilesTable;
import dev.freshet.query.system.QueriesTable;
import dev.freshet.query.system.RejectsTable;
import dev.freshet.query.system.SystemTable;
import dev.freshet.query.system.TableStatusReader;
import dev.freshet.query.system.TablesTable;
import dev.freshet.query.system.UpdatesTable;
import dev.freshet.query.worker.WorkerPool;
import dev.freshet.service.settings.WarehouseSettings;
import dev.freshet.service.wiring.DataDirectory;
import dev.freshet.service.wiring.EngineFactory;
import dev.freshet.store.Warehouse;
import dev.freshet.store.cache.LocalObjects;
import dev.freshet.store.log.StoredAlerts;
import dev.freshet.tables.TableReader;
import dev.freshet.tables.feed.FeedReports;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.InstantSource;
import java.util.List;

/** Produces the beans of the query service. */
@Singleton
final class QueryBeans {
    void start(@Observes StartupEvent event, EventHub hub, QueryQueue queue, WorkerPool workers, MeterRegistry meters) {
        meters.gauge("freshet.query.workers", workers, WorkerPool::getWorkerCount);

        meters.gauge("freshet.queries.running", queue, QueryQueue::getRunningCount);
        meters.gauge("freshet.queries.waiting", queue, QueryQueue::getWaitingCount);
        meters.gauge("freshet.event.streams", hub, EventHub::getSubscriberCount);
    }

    @Produces
    @Singleton
    SnapshotFactory createSnapshotFactory(Warehouse warehouse, InstantSource clock, WarehouseSettings settings) {
        return new SnapshotFactory(warehouse, clock, settings.timeTravel(), settings.queryTimeout());
    }

    @Produces
    @Singleton
    TableStatusReader createTableStatusReader(Warehouse warehouse, InstantSource clock) {
        return new TableStatusReader(warehouse, clock);
    }

    @Produces
    @Singleton
    CommitWaiters createCommitWaiters(Warehouse warehouse) {
        CommitWaiters waits = new CommitWaiters(warehouse);
        warehouse.addListener(waits);
        return waits;
    }

    @Produces
    @Singleton
    EventHub createEventHub(QuerySettings settings) {
        return new EventHub(settings.maxEventStreams());
    }

    @Produces
    @Singleton
    QueryQueue createQueryQueue(QuerySettings settings) {
        if (settings.concurrency() < 1 || settings.queueCapacity() < 1) {
            throw new FreshetException(
                    ErrorCode.BAD_CONFIGURATION,
                    "freshet.query.concurrency and freshet.query.queue must be at least 1.");
        }
        return new QueryQueue(settings.concurrency(), settings.queueCapacity());
    }

    @Produces
    @Singleton
    WorkerPool createWorkerPool(EngineFactory engines, QuerySettings settings) {
        return new WorkerPool(
                engines.getLimits("worker", List.of()),
                settings.concurrency(),
                engines.openEngine("footers", List.of()));
    }

    @Produces
    @Singleton
    QueryService createQueryService(
            QueryQueue queue,
            WorkerPool workers,
            MeterRegistry meters,
            WarehouseSettings settings,
            EngineFactory engines,
            DataDirectory directories,
            SnapshotFactory snapshots,
            TableStatusReader statuses,
            Warehouse warehouse,
            ObjectMapper json,
            LocalObjects local,
            TableReader reader) {
        FeedReports feeds = new FeedReports(warehouse.getStore(), local);
        QueryLog log = new QueryLog();
        List<SystemTable> systemTables = List.of(
                ColumnsTable.create(),
                QueriesTable.create(log),
                TablesTable.create(statuses),
                FilesTable.create(feeds),
                new RejectsTable(feeds),
                UpdatesTable.create(),
                AlertsTable.create(new StoredAlerts(warehouse.getStore())),
                ChecksTable.create(warehouse, json));
        QueryRunner runner = new QueryRunner(
                engines.openEngine("query", List.of()),
                workers,
                snapshots,
                local,
                reader,
                systemTables,
                new PathRedactor(List.of(local.getDirectory(), directories.getRoot())));
        return new QueryService(queue, runner, log, meters, settings.queryTimeout());
    }

    void stop(@Disposes QueryQueue queue) {
        queue.close();
    }

    void stop(@Disposes WorkerPool workers) {
        workers.close();
    }
}
