package dev.freshet.propagator.update;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.OperatorState;
import dev.freshet.model.directory.OperatorState.SourceHistory;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.propagation.PinnedSource;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.propagation.SourceDeltas;
import dev.freshet.model.propagation.StatePolicy;
import dev.freshet.model.propagation.TableDelta;
import dev.freshet.model.propagation.UpdateResult;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.tables.incremental.ReadLimitException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Function;

/**
 * Chooses, for one update, between advancing a table's state, building it, dropping it and updating by time. It
 * remembers the tables for which state did not pay. Thread-safe.
 */
public final class KeyedUpdatePlanner {
    private static final System.Logger LOG = System.getLogger(KeyedUpdatePlanner.class.getName());
    private static final int MAX_CACHE_ENTRIES = 10_000;

    /** After its first setback a table is updated by time for this many commits, and after each further one for 4 times as many. */
    private static final long INITIAL_BACKOFF_COMMITS = 8;

    private static final long MAX_BACKOFF_COMMITS = 8192;

    private record TableRevision(String tableId, long revision) {}

    private record BuildBackoff(long untilVersion, long commitCount) {}

    /**
     * What to commit before any range is updated by time.
     *
     * @param dropsState whether the table's state is to be dropped; only without {@code result}
     */
    record KeyedDecision(Optional<UpdateResult> result, boolean dropsState) {}

    private final StatePolicy policy;
    private final Function<Table, SourceDeltas.CommitHistory> logs;
    private final Cache<TableRevision, BuildBackoff> backoffs =
            Caffeine.newBuilder().maximumSize(MAX_CACHE_ENTRIES).build();

    public KeyedUpdatePlanner(StatePolicy policy, Function<Table, SourceDeltas.CommitHistory> logs) {
        this.policy = policy;
        this.logs = logs;
    }

    /**
     * Updates by key if that is possible and cheaper.
     *
     * @throws FreshetException if the error is transient, or if the table must not fall back to updating by time
     */
    KeyedDecision update(Propagation pinned, TimeRanges due, RowWriter rowWriter, Duration queueTime) {
        Optional<OperatorState> state = pinned.directory().getWorkingContents().state();
        if (state.isEmpty()) {
            return new KeyedDecision(tryBuild(pinned, due, rowWriter, queueTime), false);
        }
        TimeRanges coverage = StatePolicy.restrictCoverage(pinned, state.get().coverage());
        if (state.get().sources().values().stream().anyMatch(SourceHistory::isRetained)
                && !StatePolicy.findRetainedSources(pinned).isEmpty()) {
            return new KeyedDecision(updateRetaining(pinned, state.get(), coverage, due, rowWriter, queueTime), false);
        }
        boolean isUsable = !policy.isObsolete(pinned, state.get(), coverage, due);
        if (isUsable && coverage.overlaps(due)) {
            try {
                return new KeyedDecision(
                        Optional.of(advance(
                                pinned,
                                state.get(),
                                coverage,
                                policy.getMaxRowsRead(pinned, due),
                                rowWriter,
                                queueTime)),
                        false);
            } catch (ReadLimitException e) {
                if (!StatePolicy.isBackfilling(pinned, state.get(), logs)) {
                    backOff(pinned);
                }
            } catch (FreshetException e) {
                logFallback(pinned, e);
            }
            isUsable = false;
        }
        Optional<UpdateResult> rebuilt = tryBuild(pinned, due, rowWriter, queueTime);
        return new KeyedDecision(rebuilt, rebuilt.isEmpty() && !isUsable);
    }

    /** Such state is replaced but never dropped, because a source may be expiring rows on its strength at this moment. */
    private Optional<UpdateResult> updateRetaining(
            Propagation pinned,
            OperatorState state,
            TimeRanges coverage,
            TimeRanges due,
            RowWriter rowWriter,
            Duration queueTime) {
        if (!coverage.overlaps(due)) {
            return Optional.empty();
        }
        try {
            return Optional.of(advance(pinned, state, coverage, Long.MAX_VALUE, rowWriter, queueTime));
        } catch (FreshetException e) {
            if (e.code().category() != ErrorCode.Category.INTERNAL) {
                throw e;
            }
            if (StatePolicy.holdsExpiredRows(pinned)) {
                throw new FreshetException(
                        e.code(),
                        e.getMessage() + " The state of '" + pinned.table().name()
                                + "' cannot be rebuilt, because rows of its sources have expired. Restore the store from a backup, or rebuild the table from the rows that remain.",
                        e);
            }
            logFallback(pinned, e);
            return rowWriter
                    .buildState(pinned, StatePolicy.restrictCoverage(pinned, TimeRanges.ALL), queueTime)
                    .or(() -> {
                        throw e;
                    });
        }
    }

    private UpdateResult advance(
            Propagation pinned,
            OperatorState state,
            TimeRanges coverage,
            long maxRowsRead,
            RowWriter rowWriter,
            Duration queueTime) {
        if (pinned.hasNullTimes() && !StatePolicy.readsAllRows(pinned, coverage)) {
            throw createUnusableException("rows with a NULL time may depend on time that it does not cover");
        }
        Set<String> retained = StatePolicy.findRetainedSources(pinned);
        Map<String, TableDelta> deltas = new HashMap<>();
        for (PinnedSource source : pinned.sources()) {
            String name = source.table().name();
            SourceHistory history = state.sources().get(source.table().id());
            if (history == null || history.isRetained() != retained.contains(name)) {
                throw createUnusableException("source '" + name + "' was replaced, or its keep changed");
            }
            long version = state.vector().getVersion(source.table().id());
            TimeRanges window =
                    source.bounds().getSourceRanges(coverage).intersect(TimeRanges.from(history.frozenBefore()));
            TableDelta delta = TableDelta.between(logs.apply(source.table()), version, source.directory(), window)
                    .orElseThrow(() -> createUnusableException(
                            "version " + version + " of source '" + name + "' is no longer retained"));
            boolean hasRestoredRows = source.directory()
                    .marks()
                    .getCompleteFrom()
                    .isBefore(Times.max(history.frozenBefore(), delta.highestFloor()));
            if (hasRestoredRows && !StatePolicy.holdsExpiredRows(pinned)) {
                throw createUnusableException("expired rows of source '" + name + "' were restored");
            }
            deltas.put(name, delta);
        }
        return rowWriter.advanceState(pinned, coverage, deltas, maxRowsRead, queueTime);
    }

    private Optional<UpdateResult> tryBuild(
            Propagation pinned, TimeRanges due, RowWriter rowWriter, Duration queueTime) {
        BuildBackoff backoff = backoffs.getIfPresent(getKey(pinned));
        if (backoff != null && pinned.directory().version() < backoff.untilVersion()) {
            return Optional.empty();
        }
        TimeRanges coverage = policy.planBuild(
                pinned,
                due,
                () -> SourceDeltas.of(pinned, due, logs)
                        .map(deltas -> rowWriter.estimateIncrement(pinned, due, deltas))
                        .orElse(OptionalDouble.empty()));
        try {
            return coverage.isEmpty() ? Optional.empty() : rowWriter.buildState(pinned, coverage, queueTime);
        } catch (FreshetException e) {
            logFallback(pinned, e);
            backOff(pinned);
            return Optional.empty();
        }
    }

    private void backOff(Propagation pinned) {
        long version = pinned.directory().version();
        backoffs.asMap().compute(getKey(pinned), (key, previous) -> {
            long commitCount = previous == null
                    ? INITIAL_BACKOFF_COMMITS
                    : Math.min(MAX_BACKOFF_COMMITS, previous.commitCount() * 4);
            return new BuildBackoff(version + commitCount, commitCount);
        });
    }

    /** Rethrows a transient error, after which the same method is tried again. */
    private static void logFallback(Propagation pinned, FreshetException cause) {
        if (cause.code().category() == ErrorCode.Category.TRANSIENT) {
            throw cause;
        }
        LOG.log(
                System.Logger.Level.INFO,
                "Table ''{0}'' is recomputed instead of maintained by key: {1}",
                pinned.table().name(),
                cause.getMessage());
    }

    private static TableRevision getKey(Propagation pinned) {
        return new TableRevision(pinned.table().id(), pinned.table().revision());
    }

    static FreshetException createUnusableException(String reason) {
        return new FreshetException(ErrorCode.DAMAGED_DATA, "The operator state cannot be used: " + reason + ".");
    }
}
