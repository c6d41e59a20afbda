package dev.freshet.quality.scheduling;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Check;
import dev.freshet.model.error.FreshetException;
import dev.freshet.quality.anomaly.AnomalyDetector;
import dev.freshet.quality.engine.CheckedTable;
import dev.freshet.quality.engine.QualityEngine;
import dev.freshet.quality.sketch.SketchBuilder;
import dev.freshet.quality.sketch.SketchStore;
import dev.freshet.store.Warehouse;
import java.util.List;
import java.util.Optional;

/** A table's low-priority work: anomaly detection and sketch maintenance. */
public final class BackgroundTasks {
    private final Warehouse warehouse;
    private final QualityEngine engine;
    private final SketchStore sketchStore;
    private final Optional<AnomalyDetector> anomalyDetector;

    public BackgroundTasks(
            Warehouse warehouse,
            QualityEngine engine,
            SketchStore sketchStore,
            Optional<AnomalyDetector> anomalyDetector) {
        this.warehouse = warehouse;
        this.engine = engine;
        this.sketchStore = sketchStore;
        this.anomalyDetector = anomalyDetector;
    }

    /** Does a bounded part of the work. Returns whether more remains. */
    boolean runBatch(Table table) {
        CheckedTable checked = new CheckedTable(table, warehouse.getLog(table).fetchLatest(), List.of());
        boolean hasMore = anomalyDetector
                .map(detector -> detector.scanNextWindow(checked))
                .orElse(false);
        sketchStore.deleteOrphans(table, warehouse.getLog(table));
        for (Check check : table.definition().checks()) {
            if (check.constraint() instanceof Check.FunctionalDependency
                    || check.constraint() instanceof Check.UniqueKey) {
                hasMore |= precomputeSketches(checked, check);
            }
        }
        return hasMore;
    }

    /** The ids of the tables whose next file is overdue. */
    List<String> findDueTables() {
        return anomalyDetector.map(AnomalyDetector::findOverdueTables).orElse(List.of());
    }

    private boolean precomputeSketches(CheckedTable checked, Check check) {
        try {
            return engine.runInSession(session -> sketchStore.precomputeSketches(
                    session,
                    checked,
                    SketchBuilder.of(engine.compile(session, checked, check)).orElseThrow()));
        } catch (FreshetException e) {
            if (e.code().category().isUserError()) {
                // The check's own evaluation reports the error.
                return false;
            }
            throw e;
        }
    }
}
