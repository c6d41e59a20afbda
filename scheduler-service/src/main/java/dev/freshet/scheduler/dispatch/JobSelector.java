package dev.freshet.scheduler.dispatch;

import dev.freshet.scheduler.cost.Seconds;
import dev.freshet.scheduler.maintenance.MaintenanceQueue;
import dev.freshet.scheduler.policy.JobCandidate;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import dev.freshet.scheduler.policy.TrackReservation;
import dev.freshet.scheduler.policy.TrackTimeBudget;
import dev.freshet.scheduler.state.TableGraph;
import dev.freshet.scheduler.worker.RunningJob;
import dev.freshet.scheduler.worker.WorkerRegistry;
import dev.freshet.scheduler.worker.WorkerState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Selects the job for the next free track. */
final class JobSelector {
    /** A maintenance task that has waited this long for an idle track uses the maintenance budget. */
    private static final Duration MAX_MAINTENANCE_WAIT = Duration.ofSeconds(2);

    /** In shorter jobs, fetching objects dominates and sharing a worker's cores costs little. */
    private static final double SHORT_JOB_SECONDS = 0.25;

    /** The job to start, its worker, and the budget to charge if it bypasses the ranking. */
    sealed interface Selection {
        WorkerState worker();

        Optional<TrackTimeBudget> budget();
    }

    record UpdateSelection(JobCandidate candidate, WorkerState worker, Optional<TrackTimeBudget> budget)
            implements Selection {}

    record MaintenanceSelection(
            MaintenanceQueue.MaintenanceKey task, WorkerState worker, Optional<TrackTimeBudget> budget)
            implements Selection {}

    private final SchedulingPolicy policy;
    private final TableGraph graph;
    private final MaintenanceQueue maintenanceQueue;
    private final WorkerRegistry workers;
    private final TrackReservation reservation;
    private final TrackTimeBudget overdueBudget;
    private final TrackTimeBudget maintenanceBudget;

    JobSelector(SchedulingPolicy policy, TableGraph graph, MaintenanceQueue maintenanceQueue, WorkerRegistry workers) {
        this.policy = policy;
        this.graph = graph;
        this.maintenanceQueue = maintenanceQueue;
        this.workers = workers;
        this.reservation = new TrackReservation(policy.borrowThreshold());
        this.overdueBudget = new TrackTimeBudget(policy.overdueRatio());
        this.maintenanceBudget = new TrackTimeBudget(policy.maintenanceRatio());
    }

    Optional<Selection> selectNext(Instant now) {
        Optional<WorkerState> leastLoaded = workers.findWorkerWithMostFreeTracks(worker -> false, now);
        if (leastLoaded.isEmpty() || (graph.getCandidatesByTable().isEmpty() && !maintenanceQueue.hasReadyTasks())) {
            return Optional.empty();
        }
        TrackReservation.Admission admission = reservation.createAdmission(
                workers.getRunningJobs().stream()
                        .map(RunningJob::getEstimatedSeconds)
                        .toList(),
                workers.getTrackCount(),
                now);
        boolean canStartMaintenance = maintenanceQueue.hasReadyTasks()
                && maintenanceQueue.getRunningCount() < Math.max(1, workers.getTrackCount() / 2)
                && admission.leavesReservedTracks(RunningJob.MAINTENANCE_ESTIMATE_SECONDS);
        Optional<Selection> guaranteed = canStartMaintenance
                        && maintenanceBudget.hasCredit(workers.getTrackCount(), now)
                ? maintenanceQueue
                        .findNextTask(now.minus(MAX_MAINTENANCE_WAIT), task -> true)
                        .map(task -> new MaintenanceSelection(task, leastLoaded.get(), Optional.of(maintenanceBudget)))
                : Optional.empty();
        return guaranteed
                .or(() -> selectUpdate(admission, leastLoaded.get(), now))
                .or(() -> canStartMaintenance && graph.getCandidatesByTable().isEmpty()
                        ? maintenanceQueue
                                .findNextTask(now, this::hasNoRunningUpdate)
                                .map(task -> new MaintenanceSelection(task, leastLoaded.get(), Optional.empty()))
                        : Optional.empty());
    }

    /** Compaction and an update of the same table would conflict at commit. */
    private boolean hasNoRunningUpdate(MaintenanceQueue.MaintenanceKey task) {
        return graph.findNode(task.tableId())
                .map(node -> node.getBacklog().getRunningJobs().isEmpty())
                .orElse(true);
    }

    private Optional<Selection> selectUpdate(
            TrackReservation.Admission admission, WorkerState leastLoaded, Instant now) {
        Optional<UpdateSelection> first = selectBestCandidate(candidate -> true, admission, leastLoaded, now);
        if (first.isEmpty() || !first.get().candidate().requiresIsolation()) {
            return first.map(update -> findCachingWorker(update.candidate(), now)
                    .map(worker -> new UpdateSelection(update.candidate(), worker, update.budget()))
                    .orElse(update));
        }
        WorkerState draining = workers.findWorkerWithFewestJobs().orElseThrow();
        if (draining.getBusyTrackCount() == 0 && draining.getFreeTrackCount(now) > 0) {
            return Optional.of(new UpdateSelection(
                    first.get().candidate(), draining, first.get().budget()));
        }
        // The isolated job waits until that worker has drained; other jobs go to other workers.
        return workers.findWorkerWithMostFreeTracks(draining::equals, now)
                .flatMap(other ->
                        selectBestCandidate(candidate -> !candidate.requiresIsolation(), admission, other, now));
    }

    /** Places a short job on the worker that has its source cached. Long jobs are spread over the workers. */
    private Optional<WorkerState> findCachingWorker(JobCandidate candidate, Instant now) {
        return graph.getNode(candidate.table())
                .streamTimedSources()
                .filter(source -> candidate.estimatedSeconds() < SHORT_JOB_SECONDS)
                .flatMap(source -> source.findCachingWorkerId().flatMap(workers::findWorker).stream())
                .filter(worker -> worker.getFreeTrackCount(now) > 0
                        && worker.getJobs().stream()
                                .allMatch(job -> job.estimateRemainingSeconds(now) < SHORT_JOB_SECONDS))
                .findFirst();
    }

    private Optional<UpdateSelection> selectBestCandidate(
            Predicate<JobCandidate> eligible, TrackReservation.Admission admission, WorkerState worker, Instant now) {
        boolean servesOverdue = overdueBudget.hasCredit(workers.getTrackCount(), now);
        JobCandidate best = null;
        double bestRank = 0;
        JobCandidate overdue = null;
        double maxOverdueSeconds = 0;
        for (List<JobCandidate> candidates : graph.getCandidatesByTable()) {
            for (JobCandidate candidate : candidates) {
                if (!eligible.test(candidate)) {
                    continue;
                }
                double overdueSeconds = servesOverdue
                        ? Seconds.between(candidate.waitingSince(), now) - getMaxWaitSeconds(candidate)
                        : 0;
                if (overdueSeconds > maxOverdueSeconds
                        && admission.leavesReservedTracks(candidate.estimatedSeconds())) {
                    overdue = candidate;
                    maxOverdueSeconds = overdueSeconds;
                }
                double rank = policy.ranking().applyAsDouble(candidate);
                if ((best == null || rank > bestRank) && admission.admits(candidate)) {
                    best = candidate;
                    bestRank = rank;
                }
            }
        }
        return overdue != null && !overdue.equals(best)
                ? Optional.of(new UpdateSelection(overdue, worker, Optional.of(overdueBudget)))
                : Optional.ofNullable(best).map(candidate -> new UpdateSelection(candidate, worker, Optional.empty()));
    }

    /** A table with a {@code target} is overdue after half of it. */
    private double getMaxWaitSeconds(JobCandidate candidate) {
        Optional<Duration> target = candidate.table().definition().target();
        double maxWaitSeconds = Seconds.of(policy.maxQueueTime());
        return target.isPresent() ? Math.min(maxWaitSeconds, Seconds.of(target.get()) / 2) : maxWaitSeconds;
    }

    void recordJobEnd(RunningJob job, double seconds, Instant now) {
        overdueBudget.correctCharge(job.job().id(), seconds);
        maintenanceBudget.correctCharge(job.job().id(), seconds);
        job.candidate().ifPresent(candidate -> reservation.recordJob(candidate, seconds, now));
    }
}
