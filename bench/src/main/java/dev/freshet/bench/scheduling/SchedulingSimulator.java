package dev.freshet.bench.scheduling;

import dev.freshet.bench.Samples;
import dev.freshet.bus.BusMessage;
import dev.freshet.bus.message.Job;
import dev.freshet.bus.message.JobEnded;
import dev.freshet.bus.message.WorkerStatus;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.scheduler.dispatch.Scheduler;
import dev.freshet.scheduler.dispatch.SchedulingDecision;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import dev.freshet.testkit.rowless.RowlessWarehouse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.SplittableRandom;

/** Runs a workload on the production {@link Scheduler} and real directories, with simulated time and workers. */
final class SchedulingSimulator {
    /** The weighted staleness and the track time in seconds, and each decision's wall time in milliseconds. */
    record SimulationResult(double staleness, double busySeconds, Samples decisions) {}

    private record SimulatedJob(
            Instant endsAt,
            long order,
            Job job,
            Duration runTime,
            RowlessWarehouse.PendingUpdate update,
            TimeRanges completes) {}

    private static final String WORKER = "worker";
    private static final int UNLIMITED_TRACKS = 10_000;

    private final SchedulingWorkload workload;
    private final int tracks;
    private final double scale;
    private final Scheduler scheduler;
    private final RowlessWarehouse warehouse = new RowlessWarehouse(() -> this.now, this::onCommit);
    private final StalenessIntegrator staleness;
    private final PriorityQueue<SimulatedJob> runningJobs =
            new PriorityQueue<>(Comparator.comparing(SimulatedJob::endsAt).thenComparingLong(SimulatedJob::order));
    private final Samples decisions = new Samples();
    private Instant now = SchedulingWorkload.START;
    private double busySeconds;
    private long jobCount;
    private long nanosSinceDecision;
    private boolean receivedCommit;
    private boolean started;

    /** {@code scale} turns the workload's costs into seconds. */
    SchedulingSimulator(SchedulingWorkload workload, SchedulingPolicy policy, int tracks, double scale) {
        this.workload = workload;
        this.tracks = tracks;
        this.scale = scale;
        this.scheduler = new Scheduler("simulated", policy);
        this.staleness = new StalenessIntegrator(workload);
    }

    /** The scale at which the workload would keep one track busy if no work ever waited and merged. */
    static double computeSingleTrackScale(SchedulingWorkload workload) {
        double trial = 1e-3;
        SimulationResult outcome = new SchedulingSimulator(
                        workload, BaselinePolicies.createUnconstrained(BaselinePolicies.NEVER), UNLIMITED_TRACKS, trial)
                .run();
        return trial * Duration.between(SchedulingWorkload.START, workload.end).toSeconds() / outcome.busySeconds();
    }

    /**
     * A simulation in which no job waits for a track. It also splits backlogs, or a policy could beat it by running
     * parts in parallel.
     */
    static SchedulingSimulator createIdle(SchedulingWorkload workload, Duration partDuration, double scale) {
        return new SchedulingSimulator(
                workload, BaselinePolicies.createUnconstrained(partDuration), UNLIMITED_TRACKS, scale);
    }

    SimulationResult run() {
        Deque<SchedulingWorkload.Delivery> deliveries = new ArrayDeque<>(workload.getDeliveries());
        setUp(deliveries);
        Instant heartbeat = now;
        while (now.isBefore(workload.end)) {
            while (!runningJobs.isEmpty() && !runningJobs.element().endsAt().isAfter(now)) {
                finishJob(runningJobs.remove());
            }
            while (!deliveries.isEmpty() && !deliveries.element().at().isAfter(now)) {
                loadDelivery(deliveries.remove());
            }
            if (!heartbeat.isAfter(now)) {
                List<String> running =
                        runningJobs.stream().map(each -> each.job().id()).toList();
                scheduler.onHeartbeat(new WorkerStatus(WORKER, tracks, running), now);
                heartbeat = now.plus(WorkerStatus.HEARTBEAT_INTERVAL.multipliedBy(2));
            }
            decide();
            now = Times.min(
                    heartbeat,
                    runningJobs.isEmpty() ? Times.END : runningJobs.element().endsAt());
            now = Times.min(
                    now, deliveries.isEmpty() ? Times.END : deliveries.element().at());
        }
        return new SimulationResult(staleness.computeMean(), busySeconds, decisions);
    }

    /** Updates every table up to the start time. The scheduler replays those commits, as after a restart. */
    private void setUp(Deque<SchedulingWorkload.Delivery> deliveries) {
        scheduler.onCatalog(warehouse.defineTables(workload.getTables()), now);
        while (deliveries.element().at().isBefore(SchedulingWorkload.START)) {
            SchedulingWorkload.Delivery delivery = deliveries.remove();
            now = delivery.at();
            warehouse.loadFile(delivery.feed(), delivery.range(), delivery.rowsInEachPartition());
            updateDependents(workload.getTable(delivery.feed()).table());
        }
        now = SchedulingWorkload.START;
        started = true;
        for (Table table : workload.getTables()) {
            scheduler.onDirectory(warehouse.getDirectory(table.id()), warehouse.getDirectory(table.id()), now);
        }
    }

    private void updateDependents(Table source) {
        for (Table table : warehouse.getCatalog().getDependents(source)) {
            RowlessWarehouse.PendingUpdate update = warehouse.beginUpdate(table.id(), TimeRanges.ALL);
            warehouse.commitUpdate(update, computeRunTime(update));
            updateDependents(table);
        }
    }

    /** The same work takes the same time under every policy, within 20% of what its size predicts. */
    private Duration computeRunTime(RowlessWarehouse.PendingUpdate update) {
        String table = update.pinned().table().name();
        SchedulingWorkload.SimulatedTable member = workload.getTable(table);
        double noise = new SplittableRandom(Objects.hash(table, update.ranges())).nextDouble(0.8, 1.2);
        return Duration.ofNanos(
                Math.round(1e9 * scale * noise * (member.fixedCost() + member.rowCost() * update.countRows())));
    }

    private void onCommit(Commit commit, Directory directory) {
        long start = System.nanoTime();
        scheduler.onCommit(directory.tableId(), commit);
        if (started) {
            scheduler.onDirectory(directory, directory, now);
        }
        nanosSinceDecision += System.nanoTime() - start;
        receivedCommit = true;
    }

    private void loadDelivery(SchedulingWorkload.Delivery delivery) {
        warehouse.loadFile(delivery.feed(), delivery.range(), delivery.rowsInEachPartition());
        staleness.recordCompletion(delivery.feed(), TimeRanges.of(delivery.range()), now);
    }

    private void decide() {
        long start = System.nanoTime();
        SchedulingDecision decision = scheduler.decide(now);
        if (receivedCommit) {
            decisions.add((nanosSinceDecision + System.nanoTime() - start) / 1e6);
        }
        nanosSinceDecision = 0;
        receivedCommit = false;
        for (BusMessage message : decision.messages()) {
            if (message instanceof Job job) {
                startJob(job);
            }
        }
    }

    private void startJob(Job job) {
        if (job.kind() != Job.Kind.UPDATE) {
            endJob(job, Duration.ZERO);
            decide();
            return;
        }
        RowlessWarehouse.PendingUpdate update = warehouse.beginUpdate(job.tableId(), job.ranges());
        Duration runTime = computeRunTime(update);
        TimeRanges completes = staleness.findCompletedRanges(update.pinned().table(), update.ranges());
        runningJobs.add(new SimulatedJob(now.plus(runTime), jobCount++, job, runTime, update, completes));
        busySeconds += runTime.toNanos() / 1e9;
    }

    private void finishJob(SimulatedJob done) {
        warehouse.commitUpdate(done.update(), done.runTime());
        staleness.recordCompletion(done.job().tableId(), done.completes(), now);
        endJob(done.job(), done.runTime());
    }

    private void endJob(Job job, Duration runTime) {
        long version = warehouse.getDirectory(job.tableId()).version();
        scheduler.onJobEnded(
                new JobEnded(job.id(), WORKER, job.tableId(), version, JobEnded.Result.DONE, runTime, Optional.empty()),
                now);
    }
}
