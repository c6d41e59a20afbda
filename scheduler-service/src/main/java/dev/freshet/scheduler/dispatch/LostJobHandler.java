package dev.freshet.scheduler.dispatch;

import dev.freshet.bus.message.JobEnded;
import dev.freshet.model.directory.RangeFailure;
import dev.freshet.scheduler.cost.Seconds;
import dev.freshet.scheduler.maintenance.MaintenanceQueue;
import dev.freshet.scheduler.policy.JobCandidate;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import dev.freshet.scheduler.state.TableGraph;
import dev.freshet.scheduler.state.TableNode;
import dev.freshet.scheduler.worker.RunningJob;
import dev.freshet.scheduler.worker.WorkerRegistry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Returns the work of lost, hung and obsolete jobs to the backlog. */
final class LostJobHandler {
    private final SchedulingPolicy policy;
    private final TableGraph graph;
    private final MaintenanceQueue maintenanceQueue;
    private final WorkerRegistry workers;
    private final JobSelector jobSelector;

    LostJobHandler(
            SchedulingPolicy policy,
            TableGraph graph,
            MaintenanceQueue maintenanceQueue,
            WorkerRegistry workers,
            JobSelector jobSelector) {
        this.policy = policy;
        this.graph = graph;
        this.maintenanceQueue = maintenanceQueue;
        this.workers = workers;
        this.jobSelector = jobSelector;
    }

    /** Requeues and returns the jobs whose worker died, that timed out, or that are obsolete. */
    List<RunningJob> removeLostJobs(Instant now) {
        List<RunningJob> lostJobs = new ArrayList<>(workers.removeDeadWorkers(now));
        for (RunningJob job : workers.getRunningJobs()) {
            if (job.isTimedOut(now, policy)
                    || job.candidate().filter(this::isObsolete).isPresent()) {
                workers.getOrCreateWorker(job.job().worker(), now).abandonJob(job);
                lostJobs.add(job);
            }
        }
        lostJobs.forEach(job -> requeueJob(job, now));
        return lostJobs;
    }

    void requeueJob(RunningJob job, Instant now) {
        jobSelector.recordJobEnd(job, Seconds.between(job.startedAt(), now), now);
        if (job.candidate().isEmpty()) {
            maintenanceQueue.recordTaskEnd(job.job(), JobEnded.Result.INTERRUPTED, now);
        } else {
            graph.findNode(job.job().tableId()).ifPresent(node -> {
                node.getBacklog().recordJobLoss(job, job.candidate().get(), now);
                graph.markDirty(node);
            });
        }
    }

    /** Counts a crash against the job's ranges, and quarantines them if they ran alone and cannot be bisected. */
    Optional<SchedulingDecision.QuarantinedRanges> recordCrash(RunningJob job, Instant now) {
        return job.candidate()
                .filter(candidate -> !isObsolete(candidate))
                .flatMap(candidate -> recordCrash(candidate, now));
    }

    private Optional<SchedulingDecision.QuarantinedRanges> recordCrash(JobCandidate candidate, Instant now) {
        TableNode node = graph.getNode(candidate.table());
        if (!node.getBacklog().recordWorkerLoss(candidate, now)) {
            return Optional.empty();
        }
        String cause = "The update of %s crashed its propagator or timed out %d times, the last time in isolation."
                .formatted(candidate.ranges(), candidate.crashCount() + 1);
        return Optional.of(new SchedulingDecision.QuarantinedRanges(
                node.getId(),
                node.getTable().revision(),
                candidate.ranges(),
                new RangeFailure(cause, node.buildPropagation().getVector())));
    }

    /** Whether the table was dropped, paused or redefined after the job started. */
    private boolean isObsolete(JobCandidate candidate) {
        return graph.findNode(candidate.table().id())
                .map(node -> node.getTable().paused()
                        || node.getTable().revision() != candidate.table().revision())
                .orElse(true);
    }
}
