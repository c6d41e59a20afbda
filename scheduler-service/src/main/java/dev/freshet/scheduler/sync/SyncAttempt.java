package dev.freshet.scheduler.sync;

import dev.freshet.bus.BusMessage;
import dev.freshet.bus.MessageBus;
import dev.freshet.bus.message.FeedsScanned;
import dev.freshet.bus.message.RefreshNowRequest;
import dev.freshet.bus.message.RunChecks;
import dev.freshet.bus.message.ScanFeeds;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.definition.RefreshPolicy;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileProblem;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.TableLog;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A sync under one catalog version. One thread runs it; any thread may notify it. */
final class SyncAttempt {
    /** How long to wait for a notification before polling the store and repeating the request. */
    private static final Duration RETRY_INTERVAL = Duration.ofMillis(500);

    /** Checks that release nothing send no notification, so their log is polled at this interval. */
    private static final Duration CHECK_POLL_INTERVAL = Duration.ofMillis(25);

    final String id = UUID.randomUUID().toString();

    private final Warehouse warehouse;
    private final MessageBus bus;
    private final SyncEvaluator evaluator;
    private final Catalog catalog;
    private final List<Table> tables;
    private final long deadline;
    private final Semaphore notifications = new Semaphore(0);
    private final Map<String, Long> scannedVersions = new ConcurrentHashMap<>();
    private final Map<String, String> scanErrors = new ConcurrentHashMap<>();
    private final Map<String, Directory> pins = new HashMap<>();
    private final SyncService.SyncResult result =
            new SyncService.SyncResult(new TreeMap<>(), new TreeMap<>(), new TreeMap<>(), new TreeMap<>());

    /** Whether a feed's floor has moved back since it was scanned, which may have made files due. */
    private boolean needsRescan;

    /** {@code deadline} is a value of {@link System#nanoTime}. */
    SyncAttempt(Warehouse warehouse, MessageBus bus, Catalog catalog, List<Table> tables, long deadline) {
        this.warehouse = warehouse;
        this.bus = bus;
        this.evaluator = new SyncEvaluator(warehouse);
        this.catalog = catalog;
        this.tables = tables;
        this.deadline = deadline;
    }

    /** Only the first response for a table counts, because a later one would move the target version. */
    void onFeedsScanned(FeedsScanned response) {
        response.errors().forEach(scanErrors::putIfAbsent);
        response.versions().forEach(scannedVersions::putIfAbsent);
        wake();
    }

    void wake() {
        notifications.release();
    }

    SyncService.SyncResult run(Instant now) throws InterruptedException {
        bus.send(new ScanFeeds(id, catalog.getVersion()));
        for (Table table : SyncEvaluator.sortTables(tables)) {
            SyncProgress progress = awaitTable(table);
            if (progress instanceof SyncProgress.Blocked blocked) {
                result.blocked().put(table.name(), blocked.reason());
            } else if (progress instanceof SyncProgress.Behind behind) {
                result.behind().put(table.name(), behind.reason());
            } else {
                result.versions().put(table.name(), getPinnedDirectory(table).version());
                Collection<String> warnings =
                        FileProblem.summarizeAll(getPinnedDirectory(table), now).values();
                if (!warnings.isEmpty()) {
                    result.warnings().put(table.getOwnerName(), List.copyOf(warnings));
                }
            }
        }
        return result;
    }

    boolean isTimedOut() {
        return System.nanoTime() - deadline >= 0;
    }

    /** A table may have been redefined, paused or dropped, so that its target would never be reached. */
    boolean isCatalogSuperseded() {
        return needsRescan || warehouse.getCatalogLog().getCached().getVersion() > catalog.getVersion();
    }

    private SyncProgress awaitTable(Table table) throws InterruptedException {
        SyncProgress rows = table.findFeed().isPresent() ? awaitLoad(table) : awaitUpdate(table);
        Directory reached = warehouse.getLog(table).getAtLeast(scannedVersions.getOrDefault(table.id(), 0L));
        SyncProgress checks = awaitProgress(
                table,
                () -> evaluator.evaluateChecks(catalog, table, reached),
                new RunChecks(List.of(table.id())),
                Duration.ZERO);
        // The check log may contain a release of which this process has not been notified.
        pins.put(
                table.id(),
                reached.marks().releasedVersion().isPresent()
                        ? warehouse.fetchReadable(table)
                        : warehouse.getCachedReadable(table));
        return rows instanceof SyncProgress.Complete ? checks : rows;
    }

    private SyncProgress awaitLoad(Table table) throws InterruptedException {
        Supplier<SyncProgress> progress = () -> {
            String error = scanErrors.get(table.id());
            if (error != null) {
                return new SyncProgress.Blocked(error);
            }
            return scannedVersions.containsKey(table.id())
                    ? new SyncProgress.Complete()
                    : new SyncProgress.Behind("Its files are still being listed or loaded.");
        };
        SyncProgress scan = awaitProgress(table, progress, new ScanFeeds(id, catalog.getVersion()), RETRY_INTERVAL);
        if (!(scan instanceof SyncProgress.Complete)) {
            return scan;
        }
        TableLog log = warehouse.getLog(table);
        SyncProgress restoration = evaluator.checkRestoration(
                catalog, table, log.getVersion(Objects.requireNonNull(scannedVersions.get(table.id()))));
        if (restoration instanceof SyncProgress.Behind) {
            awaitProgress(
                    table,
                    () -> evaluator.checkRestoration(catalog, table, log.getCached()),
                    new RefreshNowRequest(List.of(table.id())),
                    RETRY_INTERVAL);
            needsRescan = true;
        }
        return restoration;
    }

    private SyncProgress awaitUpdate(Table table) throws InterruptedException {
        Optional<String> lagging = table.sources().stream()
                .map(TableSource::name)
                .filter(result.behind()::containsKey)
                .findFirst();
        if (lagging.isPresent()) {
            return new SyncProgress.Behind("Its source " + lagging.get() + " is behind.");
        }
        boolean hasPeriod = table.findDerivation().orElseThrow().refresh() instanceof RefreshPolicy.Periodic;
        return awaitProgress(
                table,
                () -> evaluator.evaluateUpdate(catalog, table, this::getPinnedDirectory),
                new RefreshNowRequest(List.of(table.id())),
                hasPeriod ? Duration.ZERO : RETRY_INTERVAL);
    }

    /** Waits while the table is behind. It repeats the request and polls the store, in case a message was lost. */
    private SyncProgress awaitProgress(
            Table table, Supplier<SyncProgress> progress, BusMessage request, Duration initialDelay)
            throws InterruptedException {
        long nextRequestAt = System.nanoTime() + initialDelay.toNanos();
        Duration poll = request instanceof RunChecks ? CHECK_POLL_INTERVAL : RETRY_INTERVAL;
        while (true) {
            notifications.drainPermits();
            SyncProgress found = progress.get();
            if (!(found instanceof SyncProgress.Behind) || isTimedOut() || isCatalogSuperseded()) {
                return found;
            }
            long now = System.nanoTime();
            if (now - nextRequestAt >= 0) {
                nextRequestAt = now + RETRY_INTERVAL.toNanos();
                bus.send(request);
                warehouse.getCatalogLog().fetchLatest();
                warehouse.getLog(table).fetchLatest();
            }
            var unused = notifications.tryAcquire(Math.min(poll.toNanos(), deadline - now), TimeUnit.NANOSECONDS);
        }
    }

    private Directory getPinnedDirectory(Table table) {
        return Objects.requireNonNull(pins.get(table.id()));
    }
}
