package dev.freshet.scheduler;

import dev.freshet.bus.MessageBus;
import dev.freshet.bus.ShardAssigner;
import dev.freshet.bus.message.AlertConditionReported;
import dev.freshet.bus.message.FeedsScanned;
import dev.freshet.bus.message.Job;
import dev.freshet.bus.message.JobMessage;
import dev.freshet.bus.message.ReportMessage;
import dev.freshet.model.alert.AlertCondition;
import dev.freshet.runtime.KeyedTaskScheduler;
import dev.freshet.runtime.Threads;
import dev.freshet.scheduler.alerts.AlertManager;
import dev.freshet.scheduler.definitions.DefinitionService;
import dev.freshet.scheduler.dispatch.Scheduler;
import dev.freshet.scheduler.events.Outbox;
import dev.freshet.scheduler.loop.Dispatcher;
import dev.freshet.scheduler.loop.FailureLoggingTask;
import dev.freshet.scheduler.loop.LogPoller;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import dev.freshet.scheduler.status.SchedulerReport;
import dev.freshet.scheduler.sync.SyncService;
import dev.freshet.scheduler.webhook.WebhookService;
import dev.freshet.service.settings.WarehouseSettings;
import dev.freshet.store.Warehouse;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.smallrye.reactive.messaging.annotations.Blocking;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.InstantSource;
import java.util.UUID;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/** Creates the scheduler's components and their threads. */
@Singleton
final class SchedulerWiring {
    /** The replica that owns this key is the leader. */
    private static final String LEADER_KEY = "leader";

    /** Events are published this long after a commit, so that the updates that it triggers start first. */
    private static final Duration EVENT_DELAY = Duration.ofMillis(50);

    /** Alert evaluation visits every table, so its interval grows by a second for each multiple of this count. */
    private static final int TABLES_PER_SECOND = 400;

    /** Must be well below the time for which a missed target stays raised. */
    private static final int MAX_EVALUATION_INTERVAL_SECONDS = 5;

    private final Warehouse warehouse;

    private final DefinitionService definitions;
    private final SchedulerMetrics metrics;
    private final Dispatcher dispatcher;
    private final SyncService sync;
    private final Outbox outbox;
    private final AlertManager alerts;
    private final InstantSource clock;
    private final KeyedTaskScheduler<Runnable> outboxTasks;
    private final KeyedTaskScheduler<Runnable> alertTasks;
    private final Runnable publishing;
    private final ScheduledExecutorService storeExecutor = Threads.newScheduler("reconciler");

    private volatile ShardAssigner.ShardAssignment assignment = key -> false;
    private volatile int evaluationIntervalSeconds = 1;

    SchedulerWiring(
            Warehouse warehouse,
            MessageBus bus,
            InstantSource clock,
            DefinitionService definitions,
            MeterRegistry meters,
            Outbox.PublicationListener lineage,
            SchedulerSettings settings,
            WarehouseSettings warehouseSettings) {
        this.warehouse = warehouse;
        this.clock = clock;
        this.outboxTasks = new KeyedTaskScheduler<>("outbox", 1, clock, Runnable::run);
        this.alertTasks = new KeyedTaskScheduler<>("alerts", 1, clock, Runnable::run);

        this.definitions = definitions;
        this.metrics = new SchedulerMetrics(meters);
        Scheduler scheduler = new Scheduler(UUID.randomUUID().toString(), createPolicy(settings, warehouseSettings));
        this.dispatcher = new Dispatcher(scheduler, warehouse, bus, clock, this::isLeader, storeExecutor);
        this.sync = new SyncService(warehouse, bus, clock, definitions::applyDirectory);
        this.outbox = new Outbox(warehouse, bus, this::isLeader, this::schedulePublish, lineage);
        this.alerts = new AlertManager(warehouse.getStore(), bus, clock);
        this.publishing = createPeriodicTask(outboxTasks, "Publishing events", outbox::publishEvents, () -> 1);
    }

    @Produces
    @Singleton
    Dispatcher getDispatcher() {
        return dispatcher;
    }

    @Produces
    @Singleton
    SyncService getSyncService() {
        return sync;
    }

    void start(@Observes StartupEvent event, ShardAssigner shares, WebhookService webhooks) {
        warehouse.addListener(outbox);

        sync.start();
        dispatcher.start();
        assignment = shares.joinGroup(ShardAssigner.Group.SCHEDULER, dispatcher::wake);
        dispatcher.wake();
        var unused = storeExecutor.scheduleWithFixedDelay(
                new FailureLoggingTask("Polling the logs", new LogPoller(warehouse)), 1, 1, TimeUnit.SECONDS);
        outboxTasks.scheduleNow(publishing);
        outboxTasks.scheduleNow(
                createPeriodicTask(outboxTasks, "Saving the outbox cursor", outbox::saveCursor, () -> 2));
        alertTasks.scheduleAt(
                createPeriodicTask(
                        alertTasks, "Evaluating alerts", this::evaluateAlerts, () -> evaluationIntervalSeconds),
                clock.instant().plusSeconds(1));
        webhooks.start(this::isLeader, alerts::submitReport);
    }

    @Incoming("scheduler-reports")
    @Blocking(MessageBus.WORKER_POOL)
    void onReport(ReportMessage message) {
        if (message instanceof FeedsScanned response) {
            sync.onFeedsScanned(response);
        } else if (message instanceof AlertConditionReported report) {
            alerts.submitReport(report);
        } else {
            dispatcher.enqueueMessage(message);
        }
    }

    /** A standby follows the jobs that the leader sends, so that it can take over. */
    @Incoming("scheduler-jobs")
    @Blocking(MessageBus.WORKER_POOL)
    void onJob(JobMessage message) {
        if (message instanceof Job) {
            dispatcher.enqueueMessage(message);
        }
    }

    void stop(@Observes ShutdownEvent event, WebhookService webhooks) {
        webhooks.stop();
        assignment = key -> false;
        dispatcher.close();
        storeExecutor.shutdown();
        outboxTasks.close();
        alertTasks.close();
    }

    private boolean isLeader() {
        return assignment.ownsKey(LEADER_KEY);
    }

    private void schedulePublish() {
        outboxTasks.scheduleAt(publishing, clock.instant().plus(EVENT_DELAY));
    }

    /** A task that schedules its next run {@code intervalSeconds} after each run. */
    private Runnable createPeriodicTask(
            KeyedTaskScheduler<Runnable> scheduler, String name, Runnable work, IntSupplier intervalSeconds) {
        Runnable task = new FailureLoggingTask(name, work);
        return new Runnable() {
            @Override
            public void run() {
                task.run();
                scheduler.scheduleAt(this, clock.instant().plusSeconds(intervalSeconds.getAsInt()));
            }
        };
    }

    private void evaluateAlerts() {
        int tables = warehouse.getCatalogLog().getCached().getTables().size();
        evaluationIntervalSeconds = Math.min(MAX_EVALUATION_INTERVAL_SECONDS, 1 + tables / TABLES_PER_SECOND);
        boolean leading = isLeader();
        SchedulerReport.SchedulerHealth health = dispatcher.queryReport(SchedulerReport::evaluateHealth);
        if (leading) {
            Stream<AlertCondition> invalid = definitions.getProblems().stream()
                    .map(problem ->
                            AlertCondition.of(AlertManager.DEFINITION_INVALID, problem.table(), problem.toString()));
            alerts.reconcileAlerts(
                    Stream.concat(health.conditions().stream(), invalid).toList());
        } else {
            alerts.becomeStandby();
        }
        metrics.update(health.load(), leading, alerts.getActiveAlerts());
    }

    private static SchedulingPolicy createPolicy(SchedulerSettings settings, WarehouseSettings warehouse) {
        SchedulingPolicy base = SchedulingPolicy.DEFAULT;
        return new SchedulingPolicy(
                base.ranking(),
                settings.jobTargetDuration(),
                settings.maxQueueWait(),
                base.overdueRatio(),
                settings.maxSourceWait(),
                base.borrowThreshold(),
                base.maintenanceRatio(),
                settings.maintenanceDelay(),
                settings.jobTimeout(),
                warehouse.timeTravel().plus(warehouse.queryTimeout()));
    }
}
