package dev.freshet.scheduler.worker;

import dev.freshet.bus.message.WorkerStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** The state of one propagator, derived from its heartbeats and the jobs sent to it. */
public final class WorkerState {
    /** A worker that is silent this long gets no jobs, and a job that is absent from heartbeats this long is lost. */
    private static final Duration SUSPECT_TIMEOUT = WorkerStatus.HEARTBEAT_INTERVAL.multipliedBy(3);

    /** Equals the time for which a silent replica of any other service keeps its shards. */
    private static final Duration DEAD_TIMEOUT = WorkerStatus.HEARTBEAT_INTERVAL.multipliedBy(6);

    private final String id;

    /** Each job, and when it was last known to be running. */
    private final Map<RunningJob, Instant> lastSeenByJob = new LinkedHashMap<>();

    /** Jobs that occupy a track but that this scheduler does not track: a predecessor's, or abandoned ones. */
    private final Set<String> untrackedJobIds = new HashSet<>();

    private int trackCount;
    private Instant lastSeenAt;

    WorkerState(String id, Instant now) {
        this.id = id;
        this.lastSeenAt = now;
    }

    /** Removes and returns the jobs that the worker never received or whose end message was lost. */
    List<RunningJob> onHeartbeat(WorkerStatus status, Predicate<String> hasEnded, Instant now) {
        trackCount = status.trackCount();
        lastSeenAt = now;
        untrackedJobIds.clear();
        status.runningJobIds().stream().filter(hasEnded.negate()).forEach(untrackedJobIds::add);
        lastSeenByJob.replaceAll(
                (job, seenAt) -> untrackedJobIds.remove(job.job().id()) ? now : seenAt);
        List<RunningJob> lost = lastSeenByJob.entrySet().stream()
                .filter(entry -> now.isAfter(entry.getValue().plus(SUSPECT_TIMEOUT)))
                .map(Map.Entry::getKey)
                .toList();
        lost.forEach(lastSeenByJob::remove);
        return lost;
    }

    public void addJob(RunningJob job) {
        untrackedJobIds.remove(job.job().id());
        lastSeenByJob.put(job, job.startedAt());
    }

    Optional<RunningJob> removeEndedJob(String jobId, Instant now) {
        lastSeenAt = now;
        untrackedJobIds.remove(jobId);
        Optional<RunningJob> ended = findJob(jobId);
        ended.ifPresent(lastSeenByJob::remove);
        return ended;
    }

    Optional<RunningJob> findJob(String jobId) {
        return getJobs().stream().filter(job -> job.job().id().equals(jobId)).findFirst();
    }

    /** Stops tracking the job. Its track stays busy until a heartbeat omits it. */
    public void abandonJob(RunningJob job) {
        lastSeenByJob.remove(job);
        untrackedJobIds.add(job.job().id());
    }

    public Set<RunningJob> getJobs() {
        return lastSeenByJob.keySet();
    }

    public String getId() {
        return id;
    }

    public int getTrackCount() {
        return trackCount;
    }

    public int getBusyTrackCount() {
        return lastSeenByJob.size() + untrackedJobIds.size();
    }

    public int getFreeTrackCount(Instant now) {
        boolean isUnavailable = now.isAfter(lastSeenAt.plus(SUSPECT_TIMEOUT))
                || getJobs().stream().anyMatch(RunningJob::requiresIsolation);
        return isUnavailable ? 0 : Math.max(0, trackCount - getBusyTrackCount());
    }

    boolean isDead(Instant now) {
        return now.isAfter(lastSeenAt.plus(DEAD_TIMEOUT));
    }
}
