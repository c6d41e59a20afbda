package dev.freshet.propagator;

import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.bus.MessageBus;
import dev.freshet.bus.message.CancelJob;
import dev.freshet.bus.message.Job;
import dev.freshet.bus.message.JobMessage;
import dev.freshet.bus.message.WorkerStatus;
import dev.freshet.bus.message.WorkerStatusRequest;
import dev.freshet.engine.SqlEngine;
import dev.freshet.model.propagation.StatePolicy;
import dev.freshet.propagator.erase.ErasureService;
import dev.freshet.propagator.job.JobExecutor;
import dev.freshet.propagator.job.JobRunner;
import dev.freshet.propagator.maintenance.GarbageCollector;
import dev.freshet.propagator.update.EngineRowWriter;
import dev.freshet.propagator.update.IncrementalPlanCache;
import dev.freshet.propagator.update.StateChecksumVerifier;
import dev.freshet.propagator.update.UpdateResources;
import dev.freshet.propagator.verify.TableVerifier;
import dev.freshet.runtime.Threads;
import dev.freshet.service.kafka.KafkaConnection;
import dev.freshet.service.settings.WarehouseSettings;
import dev.freshet.service.wiring.DataDirectory;
import dev.freshet.service.wiring.EngineFactory;
import dev.freshet.store.Warehouse;
import dev.freshet.store.cache.LocalObjects;
import dev.freshet.tables.TableReader;
import dev.freshet.tables.TableWriter;
import dev.freshet.tables.incremental.KeyIndexCache;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.smallrye.reactive.messaging.annotations.Blocking;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/** Wires the propagator to Kafka, the store and its engine. */
@Singleton
class PropagatorService {
    private static final String JOBS_CHANNEL = "propagator-jobs";

    private final JobExecutor executor;
    private final TableVerifier verifier;
    private final ErasureService erasureService;
    private final Duration drainTimeout;
    private final ScheduledExecutorService heartbeat = Threads.newScheduler("heartbeat");

    PropagatorService(
            PropagatorSettings settings,
            WarehouseSettings warehouseSettings,
            Warehouse warehouse,
            EngineFactory engines,
            TableReader reader,
            TableWriter writer,
            LocalObjects localObjects,
            DataDirectory dataDirectory,
            MessageBus bus,
            InstantSource clock,
            MeterRegistry metrics) {
        SqlEngine engine = engines.openEngine("propagator", List.of());
        GarbageCollector garbageCollector = new GarbageCollector(
                warehouse, clock, warehouseSettings.timeTravel(), warehouseSettings.queryTimeout());
        SqlValidator validator = new SqlValidator(engine);
        JobRunner jobRunner = new JobRunner(warehouse, garbageCollector, StatePolicy.DEFAULT, clock);
        UpdateResources resources = new UpdateResources(
                reader,
                writer,
                new IncrementalPlanCache(validator),
                new KeyIndexCache(
                        dataDirectory.getScratchDirectory(),
                        settings.indexCache().asLongValue()),
                new StateChecksumVerifier(localObjects),
                clock);
        this.drainTimeout = settings.drainTimeout();
        this.verifier = new TableVerifier(warehouse, engine, reader, settings.verifyTimeout());
        this.erasureService = new ErasureService(
                warehouse,
                engine,
                validator,
                reader,
                writer,
                (job, session) -> jobRunner.runJob(job, new EngineRowWriter(session, resources)),
                garbageCollector);
        this.executor = new JobExecutor(
                settings.trackCount().orElse(engines.getUsableCoreCount() + 1),
                bus,
                jobRunner,
                engine,
                session -> new EngineRowWriter(session, resources),
                jobEnd -> metrics.timer(
                                "freshet.propagator.jobs",
                                "result",
                                switch (jobEnd.result()) {
                                    case DONE -> "done";
                                    case MORE -> "more";
                                    case INTERRUPTED -> "interrupted";
                                })
                        .record(jobEnd.runTime()));
        metrics.gauge("freshet.propagator.tracks.busy", executor, JobExecutor::getBusyTrackCount);
    }

    @Produces
    @Singleton
    TableVerifier getVerifier() {
        return verifier;
    }

    @Produces
    @Singleton
    ErasureService getErasureService() {
        return erasureService;
    }

    void start(@Observes StartupEvent event, KafkaConnection connection) {
        connection.setAddress(JOBS_CHANNEL, executor.getWorkerId());
        var unused = heartbeat.scheduleWithFixedDelay(
                executor::sendHeartbeat, 0, WorkerStatus.HEARTBEAT_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Incoming(JOBS_CHANNEL)
    @Blocking(MessageBus.WORKER_POOL)
    void onMessage(JobMessage message) {
        if (message instanceof Job job) {
            executor.submitJob(job);
        } else if (message instanceof CancelJob cancel) {
            executor.cancelJob(cancel.jobId());
        } else if (message instanceof WorkerStatusRequest) {
            executor.sendHeartbeat();
        }
    }

    void stop(@Observes ShutdownEvent event) throws InterruptedException {
        executor.drain(drainTimeout);
        heartbeat.shutdownNow();
    }
}
