package dev.freshet.scheduler.sync;

import dev.freshet.bus.MessageBus;
import dev.freshet.bus.message.FeedsScanned;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Directory;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.LogListener;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Waits until every table reflects the definitions on disk and every file that has landed. It needs only the logs and
 * the bus, so it runs on any replica.
 *
 * <p>Tables are awaited in topological order, each against the versions at which its sources completed. Later files do
 * not move those targets, so a sync terminates under a continuous feed.
 */
public final class SyncService implements LogListener {
    /**
     * The result of a sync. All maps are keyed by table name.
     *
     * @param versions of the tables that are complete
     * @param blocked why tables cannot update
     * @param behind what tables were waiting for at the timeout
     * @param warnings the files of complete tables that failed, or were loaded only in part
     */
    public record SyncResult(
            Map<String, Long> versions,
            Map<String, String> blocked,
            Map<String, String> behind,
            Map<String, List<String>> warnings) {}

    private final Warehouse warehouse;
    private final MessageBus bus;
    private final InstantSource clock;
    private final Supplier<List<DefinitionProblem>> applyDefinitions;
    private final Map<String, SyncAttempt> attempts = new ConcurrentHashMap<>();

    public SyncService(
            Warehouse warehouse,
            MessageBus bus,
            InstantSource clock,
            Supplier<List<DefinitionProblem>> applyDefinitions) {
        this.clock = clock;
        this.warehouse = warehouse;
        this.bus = bus;
        this.applyDefinitions = applyDefinitions;
    }

    public void start() {
        warehouse.addListener(this);
    }

    public void onFeedsScanned(FeedsScanned response) {
        Optional.ofNullable(attempts.get(response.id())).ifPresent(attempt -> attempt.onFeedsScanned(response));
    }

    @Override
    public void onAdvanced(Directory directory) {
        attempts.values().forEach(SyncAttempt::wake);
    }

    /** Waits for {@code tableNames} and the tables that they read, or for every table if there are no names. */
    public SyncResult awaitSync(Set<String> tableNames, Duration timeout) throws InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        List<DefinitionProblem> problems = applyDefinitions.get();
        // A new table with an invalid definition is not in the catalog, and is reported as blocked.
        Set<String> invalidNames =
                problems.stream().map(DefinitionProblem::table).collect(Collectors.toSet());
        while (true) {
            Catalog catalog = warehouse.getCatalogLog().fetchLatest();
            List<Table> tables = tableNames.isEmpty()
                    ? catalog.getTables()
                    : findUpstreamTables(
                            catalog,
                            tableNames.stream()
                                    .filter(name -> catalog.findTable(name).isPresent() || !invalidNames.contains(name))
                                    .toList());
            SyncAttempt attempt = new SyncAttempt(warehouse, bus, catalog, tables, deadline);
            attempts.put(attempt.id, attempt);
            try {
                SyncResult result = attempt.run(clock.instant());
                if (!attempt.isCatalogSuperseded() || attempt.isTimedOut()) {
                    problems.stream()
                            .filter(problem -> tableNames.isEmpty()
                                    || tableNames.contains(problem.table())
                                    || tables.stream()
                                            .anyMatch(table -> table.name().equals(problem.table())))
                            .forEach(problem -> result.blocked().put(problem.table(), problem.toString()));
                    return result;
                }
            } finally {
                attempts.remove(attempt.id);
            }
        }
    }

    /** The named tables, and those that their SQL or their checks read, directly or not, in catalog order. */
    private static List<Table> findUpstreamTables(Catalog catalog, List<String> tableNames) {
        Set<String> selectedIds = new HashSet<>();
        Deque<String> pendingNames = new ArrayDeque<>(tableNames);
        while (!pendingNames.isEmpty()) {
            Table table = catalog.getTable(pendingNames.remove());
            if (selectedIds.add(table.id())) {
                table.sources().forEach(source -> pendingNames.add(source.name()));
                pendingNames.addAll(table.definition().getReferencedTables());
            }
        }
        return catalog.getTables().stream()
                .filter(table -> selectedIds.contains(table.id()))
                .toList();
    }
}
