package dev.freshet.scheduler.status;

import dev.freshet.model.propagation.InputEstimate;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.Times;
import dev.freshet.scheduler.cost.Seconds;
import dev.freshet.scheduler.policy.JobCandidate;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import dev.freshet.scheduler.state.TableGraph;
import dev.freshet.scheduler.state.TableNode;
import dev.freshet.scheduler.worker.RunningJob;
import dev.freshet.scheduler.worker.WorkerRegistry;
import dev.freshet.scheduler.worker.WorkerState;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The waiting updates at one instant, in the order in which they would start. */
public final class QueueSnapshot {
    private static final int MAX_LISTED_CANDIDATES = 100;

    private final TableGraph graph;
    private final WorkerRegistry workers;
    private final Instant now;
    private final List<JobCandidate> candidates;
    private final Map<String, Double> workSecondsByTableId = new HashMap<>();

    public QueueSnapshot(TableGraph graph, WorkerRegistry workers, SchedulingPolicy policy, Instant now) {
        this.graph = graph;
        this.workers = workers;
        this.now = now;
        this.candidates = graph.getCandidatesByTable().stream()
                .flatMap(List::stream)
                .sorted(Comparator.comparingDouble(policy.ranking()).reversed())
                .toList();
        candidates.forEach(candidate -> workSecondsByTableId.merge(
                candidate.table().id(),
                candidate.estimatedSeconds() + estimateRemainderSeconds(candidate),
                Double::sum));
    }

    private double estimateRemainderSeconds(JobCandidate candidate) {
        TableNode node = graph.getNode(candidate.table());
        return candidate.remainder().isEmpty()
                ? 0
                : node.getBacklog().estimateSeconds(InputEstimate.of(node.buildPropagation(), candidate.remainder()));
    }

    int getTrackCount() {
        return workers.getTrackCount();
    }

    /** The candidates that would start before the table's first one. */
    List<JobCandidate> findCandidatesAhead(TableNode node) {
        return candidates.stream()
                .takeWhile(candidate -> !candidate.table().id().equals(node.getId()))
                .toList();
    }

    /** The seconds until the table's running and waiting updates end, if no better candidate arrives. */
    double estimateSecondsToFinish(TableNode node) {
        double running = node.getBacklog().getRunningJobs().stream()
                .mapToDouble(job -> job.estimateRemainingSeconds(now))
                .max()
                .orElse(0);
        Double own = workSecondsByTableId.get(node.getId());
        if (own == null) {
            return running;
        }
        double firstFree = workers.getRunningJobs().stream()
                .mapToDouble(job -> job.estimateRemainingSeconds(now))
                .min()
                .orElse(0);
        double ahead = findCandidatesAhead(node).stream()
                .mapToDouble(JobCandidate::estimatedSeconds)
                .sum();
        return Math.max(running, firstFree + ahead / Math.max(1, getTrackCount()) + own);
    }

    TrackLoad computeLoad() {
        double used = 0;
        for (TableNode node : graph.getNodes()) {
            used += node.getMeanTrackCount(now);
        }
        Instant oldest = candidates.stream().map(JobCandidate::waitingSince).reduce(now, Times::min);
        return new TrackLoad(
                workers.getWorkers().size(),
                getTrackCount(),
                workers.getWorkers().stream()
                        .mapToInt(WorkerState::getBusyTrackCount)
                        .sum(),
                Math.min(1, used / Math.max(1, getTrackCount())),
                candidates.size(),
                workSecondsByTableId.values().stream()
                        .mapToDouble(Double::doubleValue)
                        .sum(),
                Seconds.toRoundedDuration(Seconds.between(oldest, now)));
    }

    ScheduleOverview buildOverview() {
        return new ScheduleOverview(
                computeLoad(),
                workers.getWorkers().stream()
                        .map(worker -> new ScheduleOverview.WorkerSummary(
                                worker.getId(),
                                worker.getTrackCount(),
                                worker.getJobs().stream()
                                        .map(this::describeRunningJob)
                                        .toList()))
                        .toList(),
                candidates.stream()
                        .limit(MAX_LISTED_CANDIDATES)
                        .map(this::describeCandidate)
                        .toList(),
                graph.getNodes().stream()
                        .filter(node -> node.getBusySeconds() > 0)
                        .map(node -> new ScheduleOverview.TableUsage(
                                node.getTable().name(),
                                node.getPriority(),
                                node.getMeanTrackCount(now),
                                node.getBusySeconds()))
                        .sorted(Comparator.comparingDouble(ScheduleOverview.TableUsage::tracks)
                                .reversed())
                        .toList());
    }

    private ScheduleOverview.RunningJobSummary describeRunningJob(RunningJob job) {
        Optional<TimeRange> span = job.job().ranges().findSpan();
        return new ScheduleOverview.RunningJobSummary(
                graph.findNode(job.job().tableId()).map(node -> node.getTable().name()),
                job.job().kind(),
                span.map(TimeRange::start).filter(time -> !Times.isLimit(time)),
                span.map(TimeRange::end).filter(time -> !Times.isLimit(time)),
                Seconds.toRoundedDuration(Seconds.between(job.startedAt(), now)),
                Seconds.toRoundedDuration(job.getEstimatedSeconds()));
    }

    private ScheduleOverview.QueuedJobSummary describeCandidate(JobCandidate candidate) {
        return new ScheduleOverview.QueuedJobSummary(
                candidate.table().name(),
                candidate.priority(),
                Seconds.toRoundedDuration(Seconds.between(candidate.waitingSince(), now)),
                Seconds.toRoundedDuration(candidate.estimatedSeconds()));
    }
}
