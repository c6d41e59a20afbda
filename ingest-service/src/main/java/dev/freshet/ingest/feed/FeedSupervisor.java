package dev.freshet.ingest.feed;

import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Directory;
import dev.freshet.runtime.Threads;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.LogListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Keeps one {@link FeedRunner} for each raw table of the catalog that is assigned to this replica. Thread-safe. */
public final class FeedSupervisor implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(FeedSupervisor.class.getName());
    private static final Duration RECONCILE_INTERVAL = Duration.ofSeconds(10);

    private final Warehouse warehouse;
    private final List<FeedRunnerFactory> factories;
    private final Predicate<String> isAssigned;
    private final ScheduledExecutorService reconciler = Threads.newScheduler("ingest-supervisor");
    private volatile Map<String, FeedRunner> runnersByTableId = Map.of();
    private volatile Map<String, Double> prioritiesByName = Map.of();
    private boolean isClosed;

    /** {@code isAssigned} tests whether a table id belongs to this replica. The supervisor closes {@code factories}. */
    public FeedSupervisor(Warehouse warehouse, List<FeedRunnerFactory> factories, Predicate<String> isAssigned) {
        this.warehouse = warehouse;
        this.factories = factories;
        this.isAssigned = isAssigned;
    }

    public void start() {
        warehouse.addListener(new LogListener() {
            @Override
            public void onAdvanced(Directory directory) {
                FeedRunner runner = runnersByTableId.get(directory.tableId());
                if (runner != null) {
                    runner.onCommit(directory);
                }
            }

            @Override
            public void onCatalogAdvanced(Catalog catalog) {
                requestReconcile();
            }
        });
        Future<?> unused = reconciler.scheduleWithFixedDelay(
                this::reconcile, 0, RECONCILE_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Updates the runners in the background, after a change of the catalog or of this replica's assignment. */
    public void requestReconcile() {
        reconciler.execute(this::reconcile);
    }

    /** Starts a {@link FeedRunner#scan} of each table id that {@code filter} accepts, as of {@code catalogVersion} or later. */
    public Map<String, CompletableFuture<Long>> scanFeeds(long catalogVersion, Predicate<String> filter) {
        warehouse.getCatalogLog().getAtLeast(catalogVersion);
        updateRunners();
        return runnersByTableId.entrySet().stream()
                .filter(entry -> filter.test(entry.getKey()))
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().scan()));
    }

    @Override
    public void close() {
        synchronized (this) {
            isClosed = true;
            runnersByTableId.values().forEach(FeedRunner::close);
            runnersByTableId = Map.of();
        }
        reconciler.shutdown();
        factories.forEach(FeedRunnerFactory::close);
    }

    private void reconcile() {
        try {
            warehouse.getCatalogLog().fetchLatest();
            updateRunners();
        } catch (RuntimeException e) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "Cannot update the feeds from the catalog; retrying: {0}",
                    e.getMessage());
        }
    }

    private synchronized void updateRunners() {
        if (isClosed) {
            return;
        }
        Catalog catalog = warehouse.getCatalogLog().getCached();
        Map<String, FeedRunner> obsolete = new HashMap<>(runnersByTableId);
        Map<String, FeedRunner> current = new HashMap<>();
        List<FeedRunner> created = new ArrayList<>();
        for (Table table : catalog.getTables()) {
            Optional<FeedRunnerFactory> factory = factories.stream()
                    .filter(candidate -> candidate.supports(table))
                    .findFirst();
            if (factory.isEmpty() || !(factory.get().runsOnEveryReplica() || isAssigned.test(table.id()))) {
                continue;
            }
            FeedRunner runner = obsolete.get(table.id());
            if (runner != null && runner.getTable().equals(table)) {
                obsolete.remove(table.id());
            } else {
                runner = factory.get().createRunner(table, () -> prioritiesByName.getOrDefault(table.name(), 1.0));
                created.add(runner);
            }
            current.put(table.id(), runner);
        }
        prioritiesByName = catalog.computeInheritedPriorities();
        obsolete.values().forEach(FeedRunner::close);
        runnersByTableId = current;
        created.forEach(FeedRunner::start);
    }
}
