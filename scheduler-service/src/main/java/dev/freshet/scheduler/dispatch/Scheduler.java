package dev.freshet.scheduler.dispatch;

import dev.freshet.bus.BusMessage;
import dev.freshet.bus.message.CancelJob;
import dev.freshet.bus.message.Job;
import dev.freshet.bus.message.JobEnded;
import dev.freshet.bus.message.WorkerStatus;
import dev.freshet.bus.message.WorkerStatusRequest;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.scheduler.cost.Seconds;
import dev.freshet.scheduler.maintenance.MaintenanceQueue;
import dev.freshet.scheduler.policy.JobCandidate;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import dev.freshet.scheduler.state.TableGraph;
import dev.freshet.scheduler.state.TableNode;
import dev.freshet.scheduler.status.AlertEvaluator;
import dev.freshet.scheduler.status.QueueSnapshot;
import dev.freshet.scheduler.status.SchedulerReport;
import dev.freshet.scheduler.worker.RunningJob;
import dev.freshet.scheduler.worker.WorkerRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Decides which job runs next, and on which worker. It is a deterministic state machine with no I/O, threads or clock,
 * so simulations drive the production code. Not thread-safe.
 *
 * <p>Pass it inputs in any order, duplicates included, then call {@link #decide}. The backlog is derived from the
 * directories, so a new instance needs only the catalog and every table's directory, and a lost message only delays
 * work.
 */
public final class Scheduler {
    private final String instanceId;
    private final SchedulingPolicy policy;
    private final TableGraph graph;
    private final MaintenanceQueue maintenanceQueue;
    private final WorkerRegistry workers = new WorkerRegistry();
    private final JobSelector jobSelector;
    private final LostJobHandler lostJobHandler;
    private final AlertEvaluator alertEvaluator = new AlertEvaluator();
    private long startedJobCount;
    private boolean leading;

    /**
     * {@code instanceId} is the prefix of job ids, and must differ from that of every other instance, past or present.
     */
    public Scheduler(String instanceId, SchedulingPolicy policy) {
        this.instanceId = instanceId;
        this.policy = policy;
        this.graph = new TableGraph(policy);
        this.maintenanceQueue = new MaintenanceQueue(graph, policy);
        this.jobSelector = new JobSelector(policy, graph, maintenanceQueue, workers);
        this.lostJobHandler = new LostJobHandler(policy, graph, maintenanceQueue, workers, jobSelector);
    }

    /**
     * A table is not scheduled until its directory and those of its sources have been passed, even if they are empty.
     */
    public void onCatalog(Catalog catalog, Instant now) {
        if (catalog.getVersion() > graph.getCatalog().getVersion()) {
            graph.applyCatalog(catalog);
            maintenanceQueue.onCatalogChanged(now);
        }
    }

    /**
     * Applies a version of a table that is in the catalog.
     *
     * @param readable the version that dependents read while the log is at {@code newest}
     */
    public void onDirectory(Directory newest, Directory readable, Instant now) {
        graph.findNode(newest.tableId())
                .filter(node -> !node.isKnown()
                        || newest.version() > node.getNewestDirectory().version())
                .ifPresent(node -> {
                    maintenanceQueue.onDirectoryChanging(node, newest, now);
                    node.applyDirectory(newest, readable, now);
                    graph.markDirty(node);
                    graph.markReadersDirty(node);
                });
    }

    /**
     * Must precede the directory that contains {@code commit}. It supplies landing times and, for commits older than
     * this instance, run times and the last refresh. It is optional for correctness.
     */
    public void onCommit(String tableId, Commit commit) {
        graph.findNode(tableId).ifPresent(node -> node.recordCommit(commit));
    }

    public void onHeartbeat(WorkerStatus status, Instant now) {
        workers.onHeartbeat(status, now).forEach(job -> lostJobHandler.requeueJob(job, now));
    }

    /** The job's ranges stay assigned until the directory with its last commit has been passed. */
    public void onJobEnded(JobEnded end, Instant now) {
        workers.removeEndedJob(end, now).ifPresent(job -> {
            jobSelector.recordJobEnd(job, Seconds.of(end.runTime()), now);
            Optional<TableNode> node = graph.findNode(job.job().tableId());
            node.ifPresent(table -> table.recordBusyTime(Seconds.of(end.runTime()), now));
            if (job.candidate().isEmpty()) {
                maintenanceQueue.recordTaskEnd(job.job(), end.result(), now);
            } else if (node.isPresent()) {
                node.get().getBacklog().recordJobEnd(job, job.candidate().get(), end, now);
                graph.markDirty(node.get());
            }
        });
    }

    /** Whether this instance created the job. Thread-safe. */
    public boolean isOwnJob(Job job) {
        return job.id().startsWith(instanceId + "-");
    }

    /** Registers a job that another scheduler sent, so that a standby can explain the schedule and take over. */
    public void onExternalJob(Job job, Instant now) {
        if (isOwnJob(job) || workers.isKnownJob(job)) {
            return;
        }
        graph.refresh(now);
        if (job.kind() != Job.Kind.UPDATE) {
            maintenanceQueue.recordTaskStart(new MaintenanceQueue.MaintenanceKey(job.kind(), job.tableId()), now);
            registerRunningJob(job, Optional.empty(), now);
        } else {
            graph.findNode(job.tableId())
                    .filter(TableNode::isDerived)
                    .ifPresent(node -> registerRunningJob(
                            job, Optional.of(node.getBacklog().describeExternalJob(job.ranges(), now)), now));
        }
    }

    /** Lets a table's due ranges run now, regardless of its {@code refresh} period. */
    public void requestImmediateRefresh(String tableId, Instant now) {
        graph.refresh(now);
        graph.findNode(tableId).filter(TableNode::isDerived).ifPresent(node -> {
            node.getBacklog().requestImmediateRefresh();
            graph.markDirty(node);
        });
    }

    /** Assigns the best job to every free track. */
    public SchedulingDecision decide(Instant now) {
        List<BusMessage> messages = new ArrayList<>();
        if (!leading) {
            leading = true;
            messages.add(new WorkerStatusRequest());
        }
        List<SchedulingDecision.QuarantinedRanges> quarantined = new ArrayList<>();
        for (RunningJob job : lostJobHandler.removeLostJobs(now)) {
            messages.add(new CancelJob(job.job().id()));
            lostJobHandler.recordCrash(job, now).ifPresent(quarantined::add);
        }
        graph.refresh(now);
        maintenanceQueue.refresh(now);
        for (Optional<JobSelector.Selection> selection = jobSelector.selectNext(now);
                selection.isPresent();
                selection = jobSelector.selectNext(now)) {
            messages.add(startJob(selection.get(), now));
            graph.refresh(now);
        }
        boolean busy = !graph.getCandidatesByTable().isEmpty()
                || maintenanceQueue.hasReadyTasks()
                || !workers.getRunningJobs().isEmpty();
        Instant timer = Times.min(graph.getNextDeadline(), maintenanceQueue.getNextDeadline());
        return new SchedulingDecision(
                messages, quarantined, busy ? Times.min(timer, now.plus(WorkerStatus.HEARTBEAT_INTERVAL)) : timer);
    }

    /** Replaces {@link #decide} while another scheduler leads: updates the state and starts no job. */
    public void runStandbyStep(Instant now) {
        leading = false;
        lostJobHandler.removeLostJobs(now);
        graph.refresh(now);
    }

    public SchedulerReport createReport(Instant now) {
        graph.refresh(now);
        return new SchedulerReport(graph, alertEvaluator, new QueueSnapshot(graph, workers, policy, now), now);
    }

    private Job startJob(JobSelector.Selection selection, Instant now) {
        RunningJob started;
        if (selection instanceof JobSelector.UpdateSelection update) {
            JobCandidate candidate = update.candidate();
            Duration queueTime = Duration.between(Times.min(candidate.arrival().staleSince(), now), now);
            Job job = createJob(selection, Job.Kind.UPDATE, candidate.table().id(), candidate.ranges(), queueTime);
            started = registerRunningJob(job, Optional.of(candidate), now);
        } else {
            MaintenanceQueue.MaintenanceKey task = ((JobSelector.MaintenanceSelection) selection).task();
            Job job = createJob(
                    selection,
                    task.kind(),
                    task.tableId(),
                    TimeRanges.NONE,
                    maintenanceQueue.recordTaskStart(task, now));
            started = registerRunningJob(job, Optional.empty(), now);
        }
        selection.budget().ifPresent(budget -> budget.chargeJob(started.job().id(), started.getEstimatedSeconds()));
        return started.job();
    }

    private Job createJob(
            JobSelector.Selection selection, Job.Kind kind, String tableId, TimeRanges ranges, Duration queueTime) {
        startedJobCount++;
        return new Job(
                instanceId + "-" + startedJobCount,
                selection.worker().getId(),
                kind,
                tableId,
                graph.getCatalog().getVersion(),
                ranges,
                queueTime);
    }

    private RunningJob registerRunningJob(Job job, Optional<JobCandidate> candidate, Instant now) {
        long version = graph.findNode(job.tableId())
                .map(node -> node.getNewestDirectory().version())
                .orElse(0L);
        RunningJob running = new RunningJob(job, candidate, version, now);
        workers.getOrCreateWorker(job.worker(), now).addJob(running);
        graph.findNode(job.tableId()).filter(node -> candidate.isPresent()).stream()
                .flatMap(node -> Stream.concat(Stream.of(node), node.streamTimedSources()))
                .forEach(node -> node.recordCachingWorker(job.worker()));
        candidate.ifPresent(update -> {
            TableNode node = graph.getNode(update.table());
            node.getBacklog().recordJobStart(running, update, now);
            graph.markDirty(node);
        });
        return running;
    }
}
