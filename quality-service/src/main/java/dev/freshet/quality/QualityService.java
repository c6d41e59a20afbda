package dev.freshet.quality;

import dev.freshet.bus.MessageBus;
import dev.freshet.bus.ShardAssigner;
import dev.freshet.bus.message.RunChecks;
import dev.freshet.quality.analysis.AnalysisService;
import dev.freshet.quality.anomaly.AnomalyDetector;
import dev.freshet.quality.check.CheckRunner;
import dev.freshet.quality.engine.QualityEngine;
import dev.freshet.quality.scheduling.BackgroundTasks;
import dev.freshet.quality.scheduling.CheckScheduler;
import dev.freshet.quality.scheduling.FailurePublisher;
import dev.freshet.quality.sketch.SketchStore;
import dev.freshet.service.wiring.EngineFactory;
import dev.freshet.store.Warehouse;
import dev.freshet.tables.TableReader;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.smallrye.reactive.messaging.annotations.Blocking;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/** Wires the quality service. */
@Singleton
public class QualityService {
    private final QualityEngine engine;
    private final CheckRunner checkRunner;
    private final AnalysisService analysisService;
    private final AnomalyDetector anomalyDetector;
    private final CheckScheduler scheduler;

    QualityService(
            Warehouse warehouse,
            TableReader reader,
            EngineFactory engines,
            MessageBus bus,
            QualitySettings settings,
            InstantSource clock) {
        SketchStore sketchStore = new SketchStore(warehouse.getStore(), reader);
        engine = new QualityEngine(() -> engines.openEngine("quality", List.of()), settings.timeout());
        checkRunner = new CheckRunner(warehouse, engine, reader, sketchStore, clock);
        analysisService = new AnalysisService(warehouse, engine, reader, sketchStore);
        anomalyDetector = new AnomalyDetector(warehouse.getStore(), engine, reader, checkRunner, clock);
        BackgroundTasks backgroundTasks = new BackgroundTasks(
                warehouse,
                engine,
                sketchStore,
                settings.isAnomalyDetectionEnabled() ? Optional.of(anomalyDetector) : Optional.empty());
        scheduler = new CheckScheduler(
                warehouse, checkRunner, new FailurePublisher(bus, checkRunner), backgroundTasks, clock);
    }

    @Produces
    CheckRunner getCheckRunner() {
        return checkRunner;
    }

    @Produces
    AnalysisService getAnalysisService() {
        return analysisService;
    }

    @Produces
    AnomalyDetector getAnomalyDetector() {
        return anomalyDetector;
    }

    void start(@Observes StartupEvent event, ShardAssigner shares) {
        scheduler.start(shares);
    }

    @Incoming("quality-checks")
    @Blocking(MessageBus.WORKER_POOL)
    void onRunChecks(RunChecks request) {
        scheduler.runChecksNow(request.tableIds());
    }

    void stop(@Observes ShutdownEvent event) {
        scheduler.close();
        engine.close();
    }
}
