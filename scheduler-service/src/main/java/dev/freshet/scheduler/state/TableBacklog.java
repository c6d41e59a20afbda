package dev.freshet.scheduler.state;

import dev.freshet.bus.message.JobEnded;
import dev.freshet.model.definition.RefreshPolicy;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.RangeFailure;
import dev.freshet.model.propagation.InputEstimate;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRangeEntry;
import dev.freshet.model.time.TimeRangeMap;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.scheduler.cost.RunTimeModel;
import dev.freshet.scheduler.cost.Seconds;
import dev.freshet.scheduler.failure.BackoffTimer;
import dev.freshet.scheduler.failure.CrashCounter;
import dev.freshet.scheduler.policy.ArrivalTimes;
import dev.freshet.scheduler.policy.JobCandidate;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import dev.freshet.scheduler.worker.RunningJob;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The pending work of one derived table. The due ranges always come from the directories. This class adds their arrival
 * times, the running jobs and the backoffs, all of which may be lost in a restart.
 */
public final class TableBacklog {
    private final RunTimeModel runTimeModel = new RunTimeModel();
    private final CrashCounter crashCounter = new CrashCounter();
    private final RefreshRounds refreshRounds = new RefreshRounds();

    /** Delays the retry of ranges that failed on source versions that are still current. */
    private final BackoffTimer failureBackoff = new BackoffTimer(Duration.ofSeconds(5), Duration.ofMinutes(10));

    /** Delays the whole table after a job that committed nothing. */
    private final BackoffTimer stallBackoff = new BackoffTimer(Duration.ofMillis(10), Duration.ofSeconds(30));

    private final TableNode node;
    private final SchedulingPolicy policy;
    private final JobCandidateFactory candidateFactory;
    private final List<RunningJob> runningJobs = new ArrayList<>();

    /** Jobs that have ended, with the table version that holds their commits and has not been received yet. */
    private final Map<RunningJob, Long> awaitedVersionsByJob = new LinkedHashMap<>();

    private TimeRangeMap<ArrivalTimes> arrivals = TimeRangeMap.empty();
    private TimeRanges dueRanges = TimeRanges.NONE;
    private TimeRanges failingRanges = TimeRanges.NONE;
    private Optional<String> error = Optional.empty();
    private Optional<String> interruption = Optional.empty();
    private boolean runnable;

    TableBacklog(TableNode node, SchedulingPolicy policy) {
        this.node = node;
        this.policy = policy;
        this.candidateFactory = new JobCandidateFactory(node, policy);
    }

    /** The jobs that the table could start now, and the instant at which a timer may change them. */
    record CandidateSet(List<JobCandidate> candidates, Instant changesAt) {
        static final CandidateSet EMPTY = new CandidateSet(List.of(), Times.END);
    }

    void recordArrival(TimeRanges ranges, ArrivalTimes arrival) {
        TimeRanges recorded = new TimeRanges(
                arrivals.findWithin(ranges).stream().map(TimeRangeEntry::range).toList());
        arrivals = arrivals.with(ranges.minus(recorded), arrival);
    }

    /** Recomputes the candidates from the directories. The sources' backlogs must be refreshed first. */
    CandidateSet refresh(Instant now) {
        if (!node.isKnown() || !node.getSources().stream().allMatch(TableNode::isKnown)) {
            return CandidateSet.EMPTY;
        }
        for (RunningJob job : List.copyOf(awaitedVersionsByJob.keySet())) {
            if (awaitedVersionsByJob.getOrDefault(job, 0L)
                            <= node.getNewestDirectory().version()
                    && runningJobs.remove(job)) {
                awaitedVersionsByJob.remove(job);
                job.candidate().ifPresent(this::restoreArrivalOfFailures);
            }
        }
        Propagation propagation = node.buildPropagation();
        readDirectories(propagation, now);
        if (!runnable || (!propagation.isSplittable() && !runningJobs.isEmpty())) {
            return CandidateSet.EMPTY;
        }
        if (!stallBackoff.isExpired(now)) {
            return new CandidateSet(List.of(), stallBackoff.getDeadline());
        }
        return buildCandidates(propagation, now);
    }

    /** A range that failed still lacks the same files, so its wait does not start again. */
    private void restoreArrivalOfFailures(JobCandidate candidate) {
        for (TimeRangeEntry<RangeFailure> failure :
                node.getNewestDirectory().getWorkingContents().failures().findWithin(candidate.ranges())) {
            arrivals = arrivals.with(failure.range(), candidate.arrival());
        }
    }

    private void readDirectories(Propagation propagation, Instant now) {
        runnable = !node.getTable().paused() && propagation.isReady();
        dueRanges = propagation.findDueRanges();
        failingRanges = propagation.findFailingRanges();
        error = propagation.findError();
        if (error.isEmpty()) {
            failureBackoff.reset();
        } else if (failureBackoff.getAttemptCount() == 0) {
            failureBackoff.recordAttempt(now);
        }
        TimeRanges current = dueRanges.complement();
        arrivals = arrivals.without(current);
        crashCounter.clearCrashes(current);
        refreshRounds.retainDueRanges(dueRanges);
        if (!dueRanges.isEmpty()) {
            // Ranges also become due without a change of rows: after a new revision, a safe edge or a restart.
            boolean justStarted = propagation.hasBegun() && !candidateFactory.hasStartedJob();
            recordArrival(getWaitingRanges(), ArrivalTimes.of(justStarted ? getLastSourceCommitTime(now) : now));
        }
    }

    private Instant getLastSourceCommitTime(Instant now) {
        return node.getSources().stream()
                .map(TableNode::getReadableDirectory)
                .filter(directory -> directory.version() > 0)
                .map(directory -> Times.min(directory.committedAt(), now))
                .max(Comparator.naturalOrder())
                .orElse(now);
    }

    private CandidateSet buildCandidates(Propagation propagation, Instant now) {
        Instant changesAt = Times.END;
        List<JobCandidate> candidates = new ArrayList<>();
        TimeRanges available = getWaitingRanges();
        boolean isWaitingForSource = false;
        if (!available.isEmpty()) {
            for (Instant instant : List.of(
                    refreshRounds.getNextRoundStart(propagation),
                    failureBackoff.getDeadline(),
                    crashCounter.getQuarantineEnd())) {
                changesAt = instant.isAfter(now) ? Times.min(changesAt, instant) : changesAt;
            }
            available = available
                    .intersect(refreshRounds.getAllowedRanges(propagation, now))
                    .minus(crashCounter.getBlockedRanges(now));
            for (TimeRanges batch : splitIntoBatches(available, now)) {
                ArrivalTimes arrival = findOldestArrival(batch).orElseThrow();
                TimeRanges ready = batch;
                Instant sourceWaitDeadline = arrival.staleSince().plus(getSourceWaitTimeout());
                if (now.isBefore(sourceWaitDeadline)) {
                    ready = PendingSourceAnalyzer.findReadyRanges(node, batch, arrival.staleSince());
                    if (!ready.equals(batch)) {
                        isWaitingForSource = true;
                        changesAt = Times.min(changesAt, sourceWaitDeadline);
                    }
                }
                if (!ready.isEmpty()) {
                    candidates.add(candidateFactory.createNextCandidate(propagation, ready, now));
                }
            }
        }
        if (candidates.isEmpty() && !isWaitingForSource && runningJobs.isEmpty() && propagation.needsMetadataCommit()) {
            candidates.add(candidateFactory.createMetadataCandidate(now));
        }
        return new CandidateSet(candidates, changesAt);
    }

    /** Merges waiting ranges, but keeps live, deferred, failed and isolated ranges in separate batches. */
    private List<TimeRanges> splitIntoBatches(TimeRanges available, Instant now) {
        TimeRanges healthy = available.minus(failingRanges);
        TimeRanges retried = failureBackoff.isExpired(now) ? available.intersect(failingRanges) : TimeRanges.NONE;
        TimeRanges isolated = crashCounter.getIsolatedRanges();
        TimeRanges regular = healthy.minus(isolated);
        TimeRanges deferred = candidateFactory.retainDeferredRanges(dueRanges);
        return Stream.of(
                        regular.minus(deferred),
                        regular.intersect(deferred),
                        retried.minus(isolated),
                        crashCounter.selectNextIsolated(healthy.union(retried).intersect(isolated)))
                .filter(batch -> !batch.isEmpty())
                .toList();
    }

    /** Grows with the table's mean run time, because repeating an expensive update costs more. */
    private Duration getSourceWaitTimeout() {
        double sourceWaitTimeout = Seconds.of(policy.sourceWaitTimeout()) * Math.max(1, runTimeModel.getMeanSeconds());
        double limit = node.getTable()
                .definition()
                .target()
                .map(target -> Seconds.of(target) / 4)
                .orElse(sourceWaitTimeout);
        return Seconds.toDuration(Math.min(sourceWaitTimeout, limit));
    }

    /** Builds the candidate for a job that another scheduler started. */
    public JobCandidate describeExternalJob(TimeRanges ranges, Instant now) {
        return ranges.isEmpty()
                ? candidateFactory.createMetadataCandidate(now)
                : candidateFactory.createUnsplitCandidate(node.buildPropagation(), ranges, now);
    }

    public void recordJobStart(RunningJob job, JobCandidate candidate, Instant now) {
        runningJobs.add(job);
        arrivals = arrivals.without(candidate.ranges());
        candidateFactory.recordJobStart(candidate, now);
        refreshRounds.recordJobStart(node.buildPropagation(), candidate, dueRanges, now);
        if (candidate.ranges().overlaps(failingRanges)) {
            failureBackoff.recordAttempt(now);
        }
    }

    public void recordJobEnd(RunningJob job, JobCandidate candidate, JobEnded end, Instant now) {
        interruption = end.result() == JobEnded.Result.INTERRUPTED
                ? end.error().or(() -> Optional.of("the worker was interrupted"))
                : Optional.empty();
        if (interruption.isPresent() || end.version() <= job.startVersion()) {
            stallBackoff.recordAttempt(now);
        } else {
            stallBackoff.reset();
        }
        if (end.result() == JobEnded.Result.DONE) {
            crashCounter.clearCrashes(candidate.ranges());
            if (end.error().isEmpty()
                    && end.version() > job.startVersion()
                    && !candidate.ranges().isEmpty()) {
                runTimeModel.recordRun(candidate.input(), end.runTime());
            }
        } else {
            requeueRanges(candidate);
        }
        awaitedVersionsByJob.put(job, end.version());
    }

    /** Records that the job's end will not be reported. Any commits that it made show in the directory. */
    public void recordJobLoss(RunningJob job, JobCandidate candidate, Instant now) {
        stallBackoff.recordAttempt(now);
        runningJobs.remove(job);
        requeueRanges(candidate);
    }

    /** Counts a crash or timeout of the candidate's worker. Returns whether its ranges are now quarantined. */
    public boolean recordWorkerLoss(JobCandidate candidate, Instant now) {
        crashCounter.recordCrash(candidate.ranges(), candidate.crashCount() + 1);
        boolean isAttributable = candidate.requiresIsolation()
                && (!node.buildPropagation().isSplittable()
                        || JobCandidateFactory.bisectRanges(node.buildPropagation(), candidate)
                                .equals(candidate.ranges()));
        if (isAttributable) {
            crashCounter.quarantineRanges(candidate.ranges(), now);
        }
        return isAttributable;
    }

    /** Discards the crashes and the backoff of an earlier revision. */
    void resetFailures() {
        crashCounter.clearCrashes(TimeRanges.ALL);
        stallBackoff.reset();
    }

    /** Records an update that was committed before this scheduler started. */
    void restoreUpdate(Commit.WorkStatistics work, Instant committedAt) {
        runTimeModel.recordRun(new InputEstimate((double) work.rowsRead(), (double) work.rowsRead()), work.runTime());
        refreshRounds.restoreLastUpdate(committedAt);
    }

    public double estimateSeconds(InputEstimate input) {
        return runTimeModel.estimateSeconds(input);
    }

    double getFixedCostSeconds() {
        return runTimeModel.getFixedCostSeconds();
    }

    public double getMeanSeconds() {
        return runTimeModel.getMeanSeconds();
    }

    int getMaxCrashCount(TimeRanges ranges) {
        return crashCounter.getMaxCrashCount(ranges);
    }

    public Instant getNextRoundStart(Propagation propagation) {
        return refreshRounds.getNextRoundStart(propagation);
    }

    private void requeueRanges(JobCandidate candidate) {
        arrivals = arrivals.with(candidate.ranges(), candidate.arrival());
        refreshRounds.addRanges(candidate.ranges());
        candidateFactory.recordJobAbort(candidate);
    }

    /** Lets all due ranges run now, except those that are known to fail. */
    public void requestImmediateRefresh() {
        refreshRounds.addRanges(dueRanges);
        crashCounter.releaseQuarantine(dueRanges.minus(failingRanges));
    }

    /** The due ranges that will be recomputed for files that had landed by {@code landedBy}. */
    TimeRanges findPendingRanges(Instant landedBy) {
        if (dueRanges.isEmpty()) {
            return TimeRanges.NONE;
        }
        Stream<TimeRange> waiting = arrivals.getEntries().stream()
                .filter(run -> !run.value().landedAt().isAfter(landedBy))
                .map(TimeRangeEntry::range);
        Stream<TimeRange> inProgress = streamRunningCandidates()
                .filter(candidate -> !candidate.arrival().landedAt().isAfter(landedBy))
                .flatMap(candidate -> candidate.ranges().stream());
        return new TimeRanges(Stream.concat(waiting, inProgress).toList())
                .intersect(dueRanges)
                .minus(failingRanges);
    }

    /** Whether the table is runnable and has {@code refresh: eager}. */
    boolean isEager() {
        return runnable && node.getTable().findDerivation().orElseThrow().refresh() instanceof RefreshPolicy.Eager;
    }

    public TimeRanges getDueRanges() {
        return dueRanges;
    }

    TimeRanges getFailingRanges() {
        return failingRanges;
    }

    /** The due ranges that no running job covers. */
    TimeRanges getWaitingRanges() {
        return runningJobs.isEmpty()
                ? dueRanges
                : dueRanges.minus(TimeRanges.unionOf(streamRunningCandidates().map(JobCandidate::ranges)));
    }

    public List<RunningJob> getRunningJobs() {
        return Collections.unmodifiableList(runningJobs);
    }

    /** Why the table cannot update, if it cannot. A single interruption is not a failure. */
    public Optional<String> getError() {
        return error.or(() -> interruption.filter(cause -> stallBackoff.getAttemptCount() > 5 && !dueRanges.isEmpty()));
    }

    Optional<ArrivalTimes> findOldestArrival(TimeRanges ranges) {
        return arrivals.findWithin(ranges).stream().map(TimeRangeEntry::value).reduce(ArrivalTimes::mergeEarliest);
    }

    Optional<ArrivalTimes> findOldestRunningArrival() {
        return streamRunningCandidates().map(JobCandidate::arrival).reduce(ArrivalTimes::mergeEarliest);
    }

    /** The oldest arrival among the due ranges, whether they are waiting or running. */
    public Optional<ArrivalTimes> findOldestDueArrival() {
        return dueRanges.isEmpty()
                ? Optional.empty()
                : Stream.concat(findOldestArrival(dueRanges).stream(), findOldestRunningArrival().stream())
                        .reduce(ArrivalTimes::mergeEarliest);
    }

    private Stream<JobCandidate> streamRunningCandidates() {
        return runningJobs.stream().flatMap(job -> job.candidate().stream());
    }
}
