package dev.freshet.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.Watermarks;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.propagation.PinnedSource;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.propagation.StatePolicy;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.store.log.TableLog;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The invariants of a simulated warehouse. */
final class Invariants {
    private Invariants() {}

    /** Always holds: every object of every version that a query may request is in the store. */
    static void assertReadableVersionsAreComplete(SimulatedWarehouse warehouse, Duration age, boolean hasClockSkew) {
        for (Table table : warehouse.getCatalog().getTables()) {
            Directory pinned = pinVersion(
                    warehouse.startProcess().getLog(table), warehouse.now().minus(age), hasClockSkew);
            assertThat(warehouse.store.list(DataObject.getKeyPrefix(table.id())))
                    .as(table.name())
                    .containsAll(pinned.getReferencedKeys());
        }
    }

    /**
     * Clock skew may shorten the window. The reader must then get {@code version_gone}, and the oldest retained version
     * must be complete.
     */
    private static Directory pinVersion(TableLog log, Instant instant, boolean hasClockSkew) {
        try {
            return log.getAsOf(instant);
        } catch (FreshetException e) {
            if (!hasClockSkew || e.code() != ErrorCode.VERSION_GONE) {
                throw e;
            }
            return log.getVersion(log.fetchLatest().marks().fence());
        }
    }

    /** Holds after convergence: every table, including frozen ranges, equals its formula over all files. */
    static void assertTablesEqualRecomputation(SimulatedWarehouse warehouse, Workload workload) {
        for (Table table : warehouse.getCatalog().getTables()) {
            Watermarks marks = warehouse.getLog(table.name()).fetchLatest().marks();
            if (table.findFeed().isPresent()) {
                assertThat(marks.getCompleteFrom())
                        .as("the restored time of %s", table.name())
                        .isEqualTo(marks.floor());
            }
            TimeRanges kept = TimeRanges.from(marks.getCompleteFrom());
            if (workload.mayKeepOldValues(table)) {
                if (StatePolicy.holdsExpiredRows(warehouse.getPropagation(table.name()))) {
                    // Its state was built from the rows that remained at some time, which neither oracle knows.
                    continue;
                }
                TimeRanges maintained = warehouse.getPropagation(table.name()).findMaintainedRanges();
                assertThat(SimulatedRow.selectVisible(warehouse.readRows(table.name()), maintained))
                        .as("%s over its sources", table.name())
                        .isEqualTo(SimulatedRow.selectVisible(
                                computeFromSources(warehouse, warehouse.getPropagation(table.name())), maintained));
            } else {
                assertThat(SimulatedRow.selectVisible(warehouse.readRows(table.name()), kept))
                        .as("%s from scratch", table.name())
                        .isEqualTo(SimulatedRow.selectVisible(warehouse.recomputeRows(table.name()), kept));
            }
        }
    }

    /** Holds long after the last change: the store has no unreferenced object. */
    static void assertNoGarbage(SimulatedWarehouse warehouse) {
        for (Table table : warehouse.getCatalog().getTables()) {
            assertThat(warehouse.store.list(DataObject.getKeyPrefix(table.id())))
                    .as("the objects of %s", table.name())
                    .containsExactlyInAnyOrderElementsOf(
                            warehouse.getLog(table.name()).fetchLatest().getReferencedKeys());
        }
    }

    /** Applies a table's formula to the stored rows of its sources, and to their expired rows where those can be recomputed. */
    private static List<SimulatedRow> computeFromSources(SimulatedWarehouse warehouse, Propagation propagation) {
        Map<String, List<SimulatedRow>> inputs = new HashMap<>();
        for (PinnedSource source : propagation.getInputs()) {
            List<SimulatedRow> rows =
                    new ArrayList<>(warehouse.readRows(source.table().name()));
            source.recomputation()
                    .ifPresent(upstream -> rows.addAll(SimulatedRow.selectVisible(
                            computeFromSources(warehouse, upstream),
                            propagation.findRangesToRecompute(source, TimeRanges.ALL))));
            inputs.put(source.table().name(), rows);
        }
        return warehouse.getFormula(propagation.table()).apply(inputs);
    }
}
