package dev.freshet.quality.scheduling;

import dev.freshet.bus.ShardAssigner;
import dev.freshet.checks.CheckResultLog;
import dev.freshet.checks.RuleSet;
import dev.freshet.checks.TableCheckState;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Directory;
import dev.freshet.quality.check.CheckRunner;
import dev.freshet.runtime.Threads;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.LogListener;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Schedules the checks of this replica's tables. Commit notifications trigger them, and a periodic scan of the store
 * covers lost notifications. Thread-safe.
 */
public final class CheckScheduler implements LogListener, AutoCloseable {
    private static final System.Logger LOG = System.getLogger(CheckScheduler.class.getName());
    private static final Duration TICK = Duration.ofSeconds(5);

    /**
     * Tables without checks are polled round-robin, each once in this many ticks, up to {@link #MAX_TABLES_PER_TICK}.
     */
    private static final int TICKS_PER_FULL_SCAN = 24;

    private static final int MAX_TABLES_PER_TICK = 10;

    private static final int TICKS_PER_ALERT = 12;

    private final Warehouse warehouse;
    private final CheckRunner checkRunner;
    private final FailurePublisher publisher;
    private final BackgroundTasks backgroundTasks;
    private final ThrottledTaskQueue urgentChecks;
    private final ThrottledTaskQueue deferredChecks;
    private final ThrottledTaskQueue events;
    private final ThrottledTaskQueue background;
    private final ScheduledExecutorService timer = Threads.newScheduler("quality-timer");
    private final Set<String> failedTableIds = ConcurrentHashMap.newKeySet();
    private final Map<String, RuleSet> rulesByTableId = new ConcurrentHashMap<>();
    private volatile Map<String, List<Table>> referrers = Map.of();
    private volatile List<Table> checkedTables = List.of();
    private volatile ShardAssigner.ShardAssignment shard = key -> false;
    private long tickCount;
    private int nextTableIndex;

    public CheckScheduler(
            Warehouse warehouse,
            CheckRunner checkRunner,
            FailurePublisher publisher,
            BackgroundTasks backgroundTasks,
            InstantSource clock) {
        this.warehouse = warehouse;
        this.checkRunner = checkRunner;
        this.publisher = publisher;
        this.backgroundTasks = backgroundTasks;
        this.urgentChecks = new ThrottledTaskQueue(
                "quality-urgent", Throttle.NONE, clock, ifOwned(this::evaluateChecks), failedTableIds::add);
        this.deferredChecks = new ThrottledTaskQueue(
                "quality-checks", Throttle.CHECKS, clock, ifOwned(this::evaluateChecks), failedTableIds::add);
        this.events = new ThrottledTaskQueue(
                "quality-events", Throttle.NONE, clock, ifOwned(this::publishEvents), failedTableIds::add);
        this.background = new ThrottledTaskQueue(
                "quality-background",
                Throttle.BACKGROUND,
                clock,
                ifOwned(this::runBackgroundTasks),
                failedTableIds::add);
    }

    /** Runs the checks of these tables without delay. */
    public void runChecksNow(List<String> tableIds) {
        tableIds.forEach(urgentChecks::schedule);
    }

    public void start(ShardAssigner shardAssigner) {
        warehouse.addListener(this);

        shard = shardAssigner.joinGroup(ShardAssigner.Group.QUALITY, () -> runAsync(this::rescanTables));
        runAsync(this::rescanTables);
        Future<?> unused = timer.scheduleWithFixedDelay(
                logFailures(this::runPeriodicTasks), TICK.toMillis(), TICK.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public void onAdvanced(Directory directory) {
        warehouse.getCatalogLog().getCached().findTableById(directory.tableId()).ifPresent(table -> {
            if (directory.marks().releasedVersion().isPresent()) {
                urgentChecks.schedule(table.id());
            } else if (!RuleSet.of(table).isEmpty()) {
                deferredChecks.schedule(table.id());
            }
            background.schedule(table.id());
        });
        referrers.getOrDefault(directory.tableId(), List.of()).forEach(this::scheduleChecks);
    }

    @Override
    public void onCatalogAdvanced(Catalog catalog) {
        runAsync(this::applyCatalog);
    }

    @Override
    public void close() {
        timer.shutdownNow();
        getQueues().forEach(ThrottledTaskQueue::close);
    }

    private List<ThrottledTaskQueue> getQueues() {
        return List.of(urgentChecks, deferredChecks, events, background);
    }

    private void evaluateChecks(Table table) {
        TableCheckState state =
                checkRunner.evaluateChecks(warehouse.getCatalogLog().getCached(), table);
        publisher.updateAlerts(table, state);
        if (!state.unpublishedFailures().isEmpty()) {
            events.schedule(table.id());
        }
    }

    private void publishEvents(Table table) {
        publisher.publishEvents(
                table, new CheckResultLog(warehouse, table).fetchLatest().state());
    }

    private void runBackgroundTasks(Table table) {
        if (backgroundTasks.runBatch(table)) {
            background.schedule(table.id());
        }
        events.schedule(table.id());
    }

    private void scheduleChecks(Table table) {
        (table.definition().holdsOnFailure() ? urgentChecks : deferredChecks).schedule(table.id());
    }

    /** Newly assigned tables may have changed while no replica owned them. */
    private void rescanTables() {
        rulesByTableId.clear();
        applyCatalog();
        warehouse.getCatalogLog().getCached().getTables().forEach(table -> background.schedule(table.id()));
    }

    private void applyCatalog() {
        Catalog catalog = warehouse.getCatalogLog().getCached();
        Map<String, List<Table>> byReferenced = new HashMap<>();
        rulesByTableId.keySet().removeIf(id -> catalog.findTableById(id).isEmpty());
        for (Table table : catalog.getTables()) {
            RuleSet rules = RuleSet.of(table);
            rules.findReferencedTables(catalog)
                    .forEach(other -> byReferenced
                            .computeIfAbsent(other.id(), id -> new ArrayList<>())
                            .add(table));
            if (!rules.equals(Objects.requireNonNullElse(rulesByTableId.put(table.id(), rules), RuleSet.NONE))) {
                scheduleChecks(table);
            }
        }
        referrers = byReferenced;
        checkedTables = catalog.getTables().stream()
                .filter(table -> !RuleSet.of(table).isEmpty())
                .toList();
    }

    private void runPeriodicTasks() {
        Catalog catalog = warehouse.getCatalogLog().fetchLatest();
        for (String id : List.copyOf(failedTableIds)) {
            failedTableIds.remove(id);
            ifOwned(this::scheduleChecks).accept(id);
            background.schedule(id);
        }
        backgroundTasks.findDueTables().forEach(background::schedule);
        checkedTables.forEach(this::reconcileTable);
        List<Table> tables = catalog.getTables();
        for (int remaining =
                        Math.min(MAX_TABLES_PER_TICK, (tables.size() + TICKS_PER_FULL_SCAN - 1) / TICKS_PER_FULL_SCAN);
                remaining > 0;
                remaining--) {
            nextTableIndex = (nextTableIndex + 1) % tables.size();
            reconcileTable(tables.get(nextTableIndex));
        }
        if (tickCount++ % TICKS_PER_ALERT == 0) {
            publisher.repeatAlerts(
                    id -> shard.ownsKey(id) && catalog.findTableById(id).isPresent());
        }
    }

    /**
     * Fetching the latest version notifies the listeners of missed commits. A hold may also remain after its check was
     * removed.
     */
    private void reconcileTable(Table table) {
        if (shard.ownsKey(table.id())
                && warehouse
                        .getLog(table)
                        .fetchLatest()
                        .marks()
                        .releasedVersion()
                        .isPresent()
                && !table.definition().holdsOnFailure()) {
            urgentChecks.schedule(table.id());
        }
    }

    private Consumer<String> ifOwned(Consumer<Table> work) {
        return id -> warehouse
                .getCatalogLog()
                .getCached()
                .findTableById(id)
                .filter(table -> shard.ownsKey(id))
                .ifPresent(work);
    }

    private void runAsync(Runnable task) {
        if (!timer.isShutdown()) {
            timer.execute(logFailures(task));
        }
    }

    private static Runnable logFailures(Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (RuntimeException e) {
                LOG.log(System.Logger.Level.WARNING, "The quality service could not read the store: {0}", e.toString());
            }
        };
    }
}
