package dev.freshet.scheduler.worker;

import dev.freshet.bus.message.Job;
import dev.freshet.bus.message.JobEnded;
import dev.freshet.bus.message.WorkerStatus;
import dev.freshet.runtime.FifoMap;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** The propagators and their tracks. */
public final class WorkerRegistry {
    private static final int MAX_ENDED_JOB_IDS = 1024;

    private final Map<String, WorkerState> workers = new LinkedHashMap<>();

    /** A late heartbeat or a duplicate message may still name these jobs. */
    private final Set<String> endedJobIds = Collections.newSetFromMap(new FifoMap<>(MAX_ENDED_JOB_IDS));

    public Collection<WorkerState> getWorkers() {
        return workers.values();
    }

    public WorkerState getOrCreateWorker(String workerId, Instant now) {
        return workers.computeIfAbsent(workerId, absent -> new WorkerState(workerId, now));
    }

    public Optional<WorkerState> findWorker(String workerId) {
        return Optional.ofNullable(workers.get(workerId));
    }

    /** See {@link WorkerState#onHeartbeat}. */
    public List<RunningJob> onHeartbeat(WorkerStatus status, Instant now) {
        return getOrCreateWorker(status.worker(), now).onHeartbeat(status, endedJobIds::contains, now);
    }

    /** Frees the job's track and returns the job, unless it is unknown or the message is a duplicate. */
    public Optional<RunningJob> removeEndedJob(JobEnded end, Instant now) {
        endedJobIds.add(end.jobId());
        return findWorker(end.worker()).flatMap(worker -> worker.removeEndedJob(end.jobId(), now));
    }

    public boolean isKnownJob(Job job) {
        WorkerState worker = workers.get(job.worker());
        return endedJobIds.contains(job.id())
                || (worker != null && worker.findJob(job.id()).isPresent());
    }

    /** Removes the workers whose heartbeats timed out, and returns their jobs. */
    public List<RunningJob> removeDeadWorkers(Instant now) {
        List<RunningJob> orphans = new ArrayList<>();
        workers.values().removeIf(worker -> {
            if (worker.isDead(now)) {
                orphans.addAll(worker.getJobs());
            }
            return worker.isDead(now);
        });
        return orphans;
    }

    public List<RunningJob> getRunningJobs() {
        List<RunningJob> running = new ArrayList<>();
        workers.values().forEach(worker -> running.addAll(worker.getJobs()));
        return running;
    }

    public int getTrackCount() {
        int trackCount = 0;
        for (WorkerState worker : workers.values()) {
            trackCount += worker.getTrackCount();
        }
        return trackCount;
    }

    /** Ignores the {@code excluded} workers and those with no free track. */
    public Optional<WorkerState> findWorkerWithMostFreeTracks(Predicate<WorkerState> excluded, Instant now) {
        WorkerState best = null;
        int maxFreeTrackCount = 0;
        for (WorkerState worker : workers.values()) {
            int free = excluded.test(worker) ? 0 : worker.getFreeTrackCount(now);
            if (free > maxFreeTrackCount) {
                best = worker;
                maxFreeTrackCount = free;
            }
        }
        return Optional.ofNullable(best);
    }

    public Optional<WorkerState> findWorkerWithFewestJobs() {
        return workers.values().stream()
                .filter(worker -> worker.getTrackCount() > 0)
                .min(Comparator.comparingInt(WorkerState::getBusyTrackCount));
    }
}
