package dev.freshet.scheduler.loop;

import dev.freshet.bus.BusMessage;
import dev.freshet.bus.MessageBus;
import dev.freshet.bus.message.Job;
import dev.freshet.bus.message.JobEnded;
import dev.freshet.bus.message.RefreshNowRequest;
import dev.freshet.bus.message.WorkerStatus;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.Durations;
import dev.freshet.model.time.Times;
import dev.freshet.runtime.Threads;
import dev.freshet.scheduler.dispatch.Scheduler;
import dev.freshet.scheduler.dispatch.SchedulingDecision;
import dev.freshet.scheduler.status.SchedulerReport;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.LogListener;
import dev.freshet.store.log.TableLog;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * The event loop of the {@link Scheduler}: passes it the changes of the logs and the messages of the bus, and sends its
 * decisions. Every replica runs one, so any can explain the schedule, but only the leader sends jobs.
 */
public final class Dispatcher implements LogListener, AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Dispatcher.class.getName());

    /** The number of a table's latest commits that are replayed after a start or a gap. */
    private static final int MAX_REPLAYED_COMMITS = 16;

    private static final Duration RETRY_DELAY = Duration.ofSeconds(1);
    private static final Duration QUERY_TIMEOUT = Duration.ofSeconds(10);

    private static final int MAX_QUEUED_MESSAGES = 4096;

    private final Semaphore messagePermits = new Semaphore(MAX_QUEUED_MESSAGES);
    private final Scheduler scheduler;
    private final Warehouse warehouse;
    private final MessageBus bus;
    private final InstantSource clock;
    private final BooleanSupplier isLeader;
    private final Executor background;
    private final BlockingQueue<Runnable> inbox = new LinkedBlockingQueue<>();
    private final Thread thread = Threads.newSupervisedThread("scheduler", this::runLoop);

    // Confined to the loop's thread.
    private final Set<String> advancedTableIds = new LinkedHashSet<>();
    private final Map<String, Long> appliedVersions = new HashMap<>();
    private long appliedCatalogVersion;
    private boolean failing;

    /** Store requests that no decision waits for run on {@code background}. */
    public Dispatcher(
            Scheduler scheduler,
            Warehouse warehouse,
            MessageBus bus,
            InstantSource clock,
            BooleanSupplier isLeader,
            Executor background) {
        this.scheduler = scheduler;
        this.warehouse = warehouse;
        this.bus = bus;
        this.clock = clock;
        this.isLeader = isLeader;
        this.background = background;
    }

    public void start() {
        warehouse.addListener(this);
        thread.start();
    }

    /** Queues a message for the scheduler's thread. It blocks while {@link #MAX_QUEUED_MESSAGES} are queued. */
    public void enqueueMessage(BusMessage message) {
        if (message instanceof Job job && scheduler.isOwnJob(job)) {
            return;
        }
        messagePermits.acquireUninterruptibly();
        inbox.add(() -> {
            messagePermits.release();
            applyMessage(message, clock.instant());
        });
    }

    /** Triggers a decision, as when this replica becomes the leader. */
    public void wake() {
        inbox.add(() -> {});
    }

    /** Runs {@code query} on the scheduler's thread, between two decisions. */
    public <T> T queryReport(Function<SchedulerReport, T> query) {
        CompletableFuture<T> result = new CompletableFuture<>();
        inbox.add(() -> result.completeAsync(
                () -> {
                    applyLogChanges();
                    return query.apply(scheduler.createReport(clock.instant()));
                },
                Runnable::run));
        try {
            return result.orTimeout(QUERY_TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof FreshetException rejection
                    ? rejection
                    : new FreshetException(
                            ErrorCode.SERVICE_UNAVAILABLE,
                            "The scheduler did not respond within " + Durations.format(QUERY_TIMEOUT) + ".",
                            e);
        }
    }

    @Override
    public void onAdvanced(Directory directory) {
        inbox.add(() -> advancedTableIds.add(directory.tableId()));
    }

    @Override
    public void onCatalogAdvanced(Catalog catalog) {
        wake();
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void applyMessage(BusMessage message, Instant now) {
        if (message instanceof WorkerStatus status) {
            scheduler.onHeartbeat(status, now);
        } else if (message instanceof JobEnded end) {
            onJobEnded(end, now);
        } else if (message instanceof RefreshNowRequest request) {
            request.tableIds().forEach(id -> scheduler.requestImmediateRefresh(id, now));
        } else if (message instanceof Job job) {
            scheduler.onExternalJob(job, now);
        }
    }

    private void onJobEnded(JobEnded end, Instant now) {
        scheduler.onJobEnded(end, now);
        if (end.version() > appliedVersions.getOrDefault(end.tableId(), Long.MAX_VALUE)) {
            // The commit notification may have been lost, and the job's ranges stay assigned until it is applied.
            background.execute(() -> warehouse.getLog(end.tableId()).getAtLeast(end.version()));
        }
    }

    private void runLoop() {
        try {
            Duration timeout = Duration.ZERO;
            while (true) {
                Runnable first = inbox.poll(timeout.toNanos(), TimeUnit.NANOSECONDS);
                timeout = runStep(first == null ? () -> {} : first);
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    /** Drains the inbox, decides once, and returns the time until the next decision. */
    private Duration runStep(Runnable first) {
        try {
            for (Runnable input = first; input != null; input = inbox.poll()) {
                input.run();
            }
            applyLogChanges();
            Instant now = clock.instant();
            Instant wakeAt = now.plus(Duration.ofMinutes(1));
            if (isLeader.getAsBoolean()) {
                SchedulingDecision decision = scheduler.decide(now);
                decision.messages().forEach(bus::send);
                decision.quarantined().forEach(this::commitQuarantine);
                wakeAt = Times.min(wakeAt, decision.wakeAt());
            } else {
                scheduler.runStandbyStep(now);
            }
            failing = false;
            return Duration.between(now, wakeAt);
        } catch (RuntimeException e) {
            LOG.log(
                    failing ? System.Logger.Level.DEBUG : System.Logger.Level.WARNING,
                    "A scheduling step failed, and is retried.",
                    e);
            failing = true;
            return RETRY_DELAY;
        }
    }

    private void commitQuarantine(SchedulingDecision.QuarantinedRanges quarantined) {
        background.execute(() -> warehouse.getLog(quarantined.tableId()).commit(quarantined::toProposal));
    }

    private void applyLogChanges() {
        Catalog catalog = warehouse.getCatalogLog().getCached();
        if (catalog.getVersion() > appliedCatalogVersion) {
            scheduler.onCatalog(catalog, clock.instant());
            appliedCatalogVersion = catalog.getVersion();
            appliedVersions.keySet().removeIf(id -> catalog.findTableById(id).isEmpty());
            catalog.getTables().forEach(table -> advancedTableIds.add(table.id()));
        }
        for (String id : List.copyOf(advancedTableIds)) {
            advancedTableIds.remove(id);
            catalog.findTableById(id).ifPresent(this::applyTableLog);
        }
    }

    private void applyTableLog(Table table) {
        try {
            TableLog log = warehouse.getLog(table);
            Directory newest = log.getCached();
            long before = appliedVersions.getOrDefault(table.id(), -1L);
            if (newest.version() > before) {
                Directory readable = log.getReadable(newest);
                log.readCommits(
                                Math.max(Math.max(before, 0), newest.version() - MAX_REPLAYED_COMMITS),
                                newest.version())
                        .forEach(commit -> scheduler.onCommit(table.id(), commit));
                scheduler.onDirectory(newest, readable, clock.instant());
                appliedVersions.put(table.id(), newest.version());
            }
        } catch (FreshetException e) {
            // One table that cannot be read must not stop the others.
            LOG.log(System.Logger.Level.WARNING, "{0} cannot be scheduled: {1}", table.name(), e.getMessage());
            CompletableFuture.delayedExecutor(RETRY_DELAY.toSeconds() * 5, TimeUnit.SECONDS, inbox::add)
                    .execute(() -> advancedTableIds.add(table.id()));
        }
    }
}
