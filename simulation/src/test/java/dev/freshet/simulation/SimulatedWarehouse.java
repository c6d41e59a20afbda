package dev.freshet.simulation;

import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.propagation.StatePolicy;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.propagator.job.JobRunner;
import dev.freshet.propagator.maintenance.GarbageCollector;
import dev.freshet.propagator.update.RowWriter;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.TableLog;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** An in-memory warehouse with its clock, landing area and definitions: the state that outlives a simulated process. */
final class SimulatedWarehouse {
    static final Instant START = Instant.parse("2025-01-01T00:00:00Z");
    static final Duration TIME_TRAVEL = Duration.ofMinutes(10);
    static final Duration QUERY_TIMEOUT = Duration.ofMinutes(1);

    final MemoryStore store = new MemoryStore();
    final RowStore rowStore = new RowStore(store);
    final InstantSource clock = this::now;

    private final Map<String, SimulatedTable> definitions = new LinkedHashMap<>();
    private final Map<String, Formula> formulas = new HashMap<>();
    private final Map<String, Map<String, List<SimulatedRow>>> landing = new HashMap<>();
    private StatePolicy statePolicy = StatePolicy.DEFAULT;
    private Instant now = START.plus(Duration.ofDays(100));
    private final Warehouse observer = startProcess();

    Instant now() {
        return now;
    }

    void advanceClock(Duration time) {
        now = now.plus(time);
    }

    /** A warehouse client with empty caches. */
    Warehouse startProcess() {
        return startProcess(clock);
    }

    Warehouse startProcess(InstantSource processClock) {
        return new Warehouse(store, processClock, Runnable::run);
    }

    Catalog getCatalog() {
        return observer.getCatalogLog().fetchLatest();
    }

    Table getTable(String name) {
        return getCatalog().getTable(name);
    }

    TableLog getLog(String name) {
        return observer.getLog(getTable(name));
    }

    SimulatedTable getDefinition(String name) {
        return definitions.get(name);
    }

    /** Adds a table, or gives it a new revision. Its sources must be there. */
    void define(SimulatedTable definition) {
        definitions.put(definition.name(), definition);
        observer.getCatalogLog().commit(before -> {
            long revision = before.getVersion() + 1;
            Table table = definition.toTable(
                    before.findTable(definition.name()).map(Table::id).orElse(definition.name() + "-" + revision),
                    revision);
            definition.formula().ifPresent(formula -> formulas.put(table.id() + "@" + revision, formula));
            return definitions.keySet().stream()
                    .map(name -> name.equals(table.name()) ? table : before.getTable(name))
                    .toList();
        });
    }

    void drop(String name) {
        definitions.remove(name);
        observer.getCatalogLog()
                .commit(before -> before.getTables().stream()
                        .filter(table -> !table.name().equals(name))
                        .toList());
    }

    /** The files of a raw table by path. An empty file represents a retracted one. */
    Map<String, List<SimulatedRow>> getLandingFiles(String name) {
        return landing.computeIfAbsent(name, any -> new TreeMap<>());
    }

    Formula getFormula(Table table) {
        return formulas.get(table.id() + "@" + table.revision());
    }

    RowWriter createRows() {
        return new FormulaRows(rowStore, this::getFormula);
    }

    JobRunner createJobRunner(Warehouse warehouse) {
        return createJobRunner(warehouse, clock);
    }

    JobRunner createJobRunner(Warehouse warehouse, InstantSource processClock) {
        return new JobRunner(
                warehouse,
                new GarbageCollector(warehouse, processClock, TIME_TRAVEL, QUERY_TIMEOUT),
                statePolicy,
                processClock);
    }

    Propagation getPropagation(String name) {
        return Propagation.of(getCatalog(), getTable(name), getLog(name).fetchLatest(), observer::fetchReadable);
    }

    /** What a reader sees now. */
    List<SimulatedRow> readRows(String name) {
        return SimulatedRow.selectVisible(
                rowStore.read(getLog(name).fetchLatest().published(), TimeRanges.ALL), TimeRanges.ALL);
    }

    /** The rows of a table computed from nothing but the landing area. */
    List<SimulatedRow> recomputeRows(String name) {
        Optional<Formula> formula = definitions.get(name).formula();
        if (formula.isEmpty()) {
            return SimulatedRow.selectVisible(
                    getLandingFiles(name).values().stream()
                            .flatMap(List::stream)
                            .toList(),
                    TimeRanges.ALL);
        }
        Map<String, List<SimulatedRow>> inputs = new HashMap<>();
        formula.get()
                .sources()
                .forEach(source -> inputs.put(
                        source.name(), source.name().equals(name) ? List.of() : recomputeRows(source.name())));
        // The rows of a table that reads itself are the fixed point of its formula.
        while (true) {
            List<SimulatedRow> rows = SimulatedRow.selectVisible(formula.get().apply(inputs), TimeRanges.ALL);
            if (!inputs.containsKey(name) || rows.equals(inputs.put(name, rows))) {
                return rows;
            }
        }
    }

    /** Makes every table that can be maintained by key build state, however few rows it has. */
    void preferState() {
        statePolicy = new StatePolicy(0, 0);
    }
}
