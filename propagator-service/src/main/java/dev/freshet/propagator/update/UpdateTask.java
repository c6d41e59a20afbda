package dev.freshet.propagator.update;

import dev.freshet.bus.message.JobEnded;
import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.OperatorState;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.propagation.SourceDeltas;
import dev.freshet.model.propagation.StatePolicy;
import dev.freshet.model.propagation.UpdateCommits;
import dev.freshet.model.propagation.UpdateResult;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.CommitOutcome;
import dev.freshet.store.log.TableLog;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Runs one update job: pins the sources, computes the due ranges from exactly those versions, and commits. Not thread-
 * safe.
 */
public final class UpdateTask {
    /** Limits the size of a statement's time filter when a change affects many separate partitions. */
    private static final int MAX_RANGES_PER_STATEMENT = 256;

    /** Limits a job that bisects failing ranges, or computes a self-referencing table partition by partition. */
    private static final int MAX_STATEMENTS_PER_JOB = 128;

    private static final Set<ErrorCode> RANGE_SPECIFIC_ERRORS =
            EnumSet.of(ErrorCode.SQL_FAILED, ErrorCode.BAD_FILE, ErrorCode.OUT_OF_MEMORY, ErrorCode.CACHE_FULL);

    private final Warehouse warehouse;
    private final Catalog catalog;
    private final Table table;
    private final TableLog log;
    private final RowWriter rowWriter;
    private final KeyedUpdatePlanner keyedPlanner;
    private final Duration queueTime;
    private final Map<String, TimeRanges> failures = new LinkedHashMap<>();

    public UpdateTask(
            Warehouse warehouse,
            Catalog catalog,
            Table table,
            RowWriter rowWriter,
            KeyedUpdatePlanner keyedPlanner,
            Duration queueTime) {
        this.keyedPlanner = keyedPlanner;
        this.warehouse = warehouse;
        this.catalog = catalog;
        this.table = table;
        this.log = warehouse.getLog(table);
        this.rowWriter = rowWriter;
        this.queueTime = queueTime;
    }

    /** Updates the due partitions in {@code ranges}, then commits the table's edges and publication. */
    public JobEnded.Result run(TimeRanges ranges) {
        Propagation pinned = pinSources(ranges);
        if (!pinned.isReady()) {
            return JobEnded.Result.DONE;
        }
        if (!pinned.hasBegun()) {
            Propagation initial = pinned;
            log.commit(head -> UpdateCommits.proposeBegin(initial.withDirectory(head)));
            pinned = pinned.withDirectory(log.getCached());
            if (!pinned.hasBegun()) {
                return JobEnded.Result.MORE;
            }
        }
        TimeRanges due =
                pinned.findDueRanges().intersect(table.getPartitioning().roundOutward(ranges));
        boolean isFinished =
                due.isEmpty() || (table.readsItself() ? computeInOrder(pinned) : updateRanges(pinned, due));
        commitBookkeeping(pinned);
        return isFinished ? JobEnded.Result.DONE : JobEnded.Result.MORE;
    }

    /** Uses the cached versions if all of {@code ranges} is due under them, and otherwise reads the store. */
    private Propagation pinSources(TimeRanges ranges) {
        Propagation cached = Propagation.of(catalog, table, log.getWithinLease(), source -> {
            TableLog sourceLog = warehouse.getLog(source);
            return sourceLog.getReadable(sourceLog.getWithinLease());
        });

        if (!ranges.isEmpty()
                && cached.isReady()
                && cached.hasBegun()
                && cached.hasCurrentPins()
                && cached.findDueRanges().contains(ranges)) {
            return cached;
        }
        // The table is read before its sources, so that none of its vectors is ahead of the pinned versions.
        return Propagation.of(catalog, table, log.fetchLatest(), warehouse::fetchReadable);
    }

    /** Updates by key what the table's state covers, which may be more than {@code due}, and the rest by time. */
    private boolean updateRanges(Propagation pinned, TimeRanges due) {
        KeyedUpdatePlanner.KeyedDecision decision;
        try {
            decision = keyedPlanner.update(pinned, due, rowWriter, queueTime);
        } catch (FreshetException e) {
            recordFailure(e, due);
            return true;
        }
        if (decision.result().isPresent()) {
            UpdateResult result = decision.result().get();
            return commit(head -> UpdateCommits.proposeComputed(pinned, result, head))
                    && computeWithBisection(pinned, due.minus(result.ranges()));
        }
        return (!decision.dropsState() || commit(head -> UpdateCommits.proposeDropState(pinned, head)))
                && computeWithBisection(pinned, due);
    }

    private boolean commit(Function<Directory, Optional<CommitProposal>> proposer) {
        return log.commit(proposer) instanceof CommitOutcome.Committed;
    }

    /** Computes the newest ranges first, and bisects failing ranges down to single partitions. */
    private boolean computeWithBisection(Propagation pinned, TimeRanges due) {
        Deque<TimeRanges> pendingRanges = new ArrayDeque<>();
        for (int first = 0; first < due.ranges().size(); first += MAX_RANGES_PER_STATEMENT) {
            pendingRanges.push(new TimeRanges(
                    due.stream().skip(first).limit(MAX_RANGES_PER_STATEMENT).toList()));
        }
        boolean isFinished = true;
        for (int statementCount = 1; !pendingRanges.isEmpty(); statementCount++) {
            TimeRanges ranges = pendingRanges.pop();
            try {
                isFinished &= computeAndCommit(pinned.withDirectory(log.getCached()), ranges);
            } catch (FreshetException e) {
                List<TimeRanges> halves =
                        RANGE_SPECIFIC_ERRORS.contains(e.code()) && statementCount < MAX_STATEMENTS_PER_JOB
                                ? RangeBisector.bisect(pinned, ranges)
                                : List.of();
                halves.forEach(pendingRanges::push);
                if (halves.isEmpty()) {
                    recordFailure(e, ranges);
                }
            }
        }
        return isFinished;
    }

    /**
     * Computes the oldest partitions first, in steps that read nothing stale. A failure blocks all later partitions.
     */
    private boolean computeInOrder(Propagation pinned) {
        Bounds bounds = table.findSource(table.name()).orElseThrow().bounds();
        for (int statementCount = 0; statementCount < MAX_STATEMENTS_PER_JOB; statementCount++) {
            Propagation current = pinned.withDirectory(log.getCached());
            TimeRanges due = current.findDueRanges();
            if (due.isEmpty()) {
                return true;
            }
            Instant blocked = table.getPartitioning()
                    .floor(bounds.getAffectedRanges(TimeRanges.from(due.getStart()))
                            .getStart());
            Instant end = Times.max(
                    blocked,
                    table.getPartitioning().getPartition(due.getStart()).end());
            try {
                if (!computeAndCommit(current, due.intersect(TimeRanges.before(end)))) {
                    return false;
                }
            } catch (FreshetException e) {
                recordFailure(e, due);
                return true;
            }
        }
        return false;
    }

    private boolean computeAndCommit(Propagation pinned, TimeRanges ranges) {
        if (!pinned.hasBegun()) {
            return false;
        }
        TimeRanges maintained = ranges.intersect(pinned.findMaintainedRanges());
        Optional<OperatorState> state = pinned.directory().getWorkingContents().state();
        if (state.filter(current ->
                        StatePolicy.restrictCoverage(pinned, current.coverage()).overlaps(maintained))
                .isPresent()) {
            // Another job has built state meanwhile.
            return false;
        }
        Optional<SourceDeltas> deltas = SourceDeltas.of(pinned, maintained, warehouse::getLog);
        UpdateResult result = rowWriter.computeRanges(pinned, maintained, deltas, queueTime);
        return commit(head -> UpdateCommits.proposeComputed(pinned, result, head));
    }

    private void recordFailure(FreshetException cause, TimeRanges ranges) {
        if (cause.code().category() == ErrorCode.Category.TRANSIENT) {
            throw cause;
        }
        failures.merge(cause.getMessage(), ranges, TimeRanges::union);
    }

    private void commitBookkeeping(Propagation pinned) {
        if (!failures.isEmpty()) {
            log.commit(head -> UpdateCommits.proposeFailed(pinned.withDirectory(head), failures));
        }
        if (pinned.withDirectory(log.getCached()).needsMetadataCommit()) {
            log.commit(head -> UpdateCommits.proposeMetadataCommit(pinned.withDirectory(head)));
        }
    }
}
