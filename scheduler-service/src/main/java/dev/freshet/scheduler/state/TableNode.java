package dev.freshet.scheduler.state;

import dev.freshet.model.bounds.Bounds;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.Stamps;
import dev.freshet.model.propagation.PinnedSource;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.scheduler.cost.DecayingLoad;
import dev.freshet.scheduler.policy.ArrivalTimes;
import dev.freshet.scheduler.policy.SchedulingPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** One table in the scheduler's graph: its definition, its neighbours and its last received directory. */
public final class TableNode {
    private final String id;
    private final List<TableNode> sources = new ArrayList<>();
    private final List<TableNode> dependents = new ArrayList<>();
    private final FeedCadence feedCadence = new FeedCadence();
    private final DecayingLoad load = new DecayingLoad();

    /** The tables that wait for this table's pending updates. */
    private final Set<TableNode> waiters = new LinkedHashSet<>();

    private Table table;
    private double priority;

    /** Its index in the catalog, which is greater than that of each of its sources. */
    private int topologicalIndex;

    /** When its readable rows last changed. */
    private Instant changedAt = Times.BEGINNING;

    /** The worker that last read or wrote its rows, and so has the newest objects cached. */
    private Optional<String> cachingWorkerId = Optional.empty();

    private final TableBacklog backlog;
    private Directory newest;
    private Directory readable;
    private boolean known;
    private Instant missedTargetAt = Times.BEGINNING;

    /** The landing time of the oldest file whose rows are committed but not yet readable. */
    private Instant unreleasedLandingTime = Times.END;

    TableNode(Table table, SchedulingPolicy policy) {
        this.id = table.id();
        this.table = table;
        this.newest = Directory.empty(id);
        this.readable = newest;
        this.backlog = new TableBacklog(this, policy);
    }

    /** Applies a new catalog, in which {@code newSources} have been applied already and the dependents have not. */
    void applyDefinition(Table newTable, double inheritedPriority, int index, List<TableNode> newSources) {
        if (table.revision() != newTable.revision()) {
            backlog.resetFailures();
        }
        table = newTable;
        priority = inheritedPriority;
        topologicalIndex = index;
        waiters.clear();
        dependents.clear();
        sources.clear();
        sources.addAll(newSources);
        newSources.forEach(source -> source.dependents.add(this));
    }

    public String getId() {
        return id;
    }

    public Table getTable() {
        return table;
    }

    /** The inherited priority. */
    public double getPriority() {
        return priority;
    }

    int getTopologicalIndex() {
        return topologicalIndex;
    }

    public List<TableNode> getSources() {
        return Collections.unmodifiableList(sources);
    }

    public List<TableNode> getDependents() {
        return Collections.unmodifiableList(dependents);
    }

    void addWaiter(TableNode waiter) {
        waiters.add(waiter);
    }

    List<TableNode> removeWaiters() {
        List<TableNode> removed = List.copyOf(waiters);
        waiters.clear();
        return removed;
    }

    public Optional<String> findCachingWorkerId() {
        return cachingWorkerId;
    }

    public void recordCachingWorker(String workerId) {
        cachingWorkerId = Optional.of(workerId);
    }

    public void recordBusyTime(double seconds, Instant now) {
        load.addBusyTime(seconds, now);
    }

    public double getMeanTrackCount(Instant now) {
        return load.getMeanTrackCount(now);
    }

    public double getBusySeconds() {
        return load.getTotalSeconds();
    }

    public Optional<String> describeFeedSilence(Instant now) {
        return feedCadence.describeSilence(table.name(), now);
    }

    /** Records a load's landing time, or restores the statistics of an update that precedes this scheduler. */
    public void recordCommit(Commit commit) {
        if (commit.kind() == Commit.Kind.LOAD) {
            feedCadence.recordLoad(commit.committedAt());
            commit.work()
                    .ifPresent(work -> recordLandingTime(
                            commit.committedAt().minus(work.runTime()).minus(work.queueTime())));
        } else if (!known && isDerived()) {
            commit.work()
                    .filter(work -> work.rowsRead() > 0)
                    .ifPresent(work -> backlog.restoreUpdate(work, commit.committedAt()));
        }
    }

    /** Always empty for a raw table. */
    public TableBacklog getBacklog() {
        return backlog;
    }

    public Directory getNewestDirectory() {
        return newest;
    }

    Directory getReadableDirectory() {
        return readable;
    }

    /** Whether its directory has been read. */
    public boolean isKnown() {
        return known;
    }

    public boolean isDerived() {
        return table.findDerivation().isPresent();
    }

    Bounds getBounds(TableNode source) {
        return table.findSource(source.table.name()).orElseThrow().bounds();
    }

    /** Records the landing time of a file whose rows are in the next directory. */
    private void recordLandingTime(Instant instant) {
        unreleasedLandingTime = Times.min(unreleasedLandingTime, instant);
    }

    /** Applies a version that is no older than the last, and records the arrival in the dependents' affected ranges. */
    public void applyDirectory(Directory newer, Directory newerReadable, Instant now) {
        Instant at = Times.min(newer.committedAt(), now);
        Stamps stamps = newer.published().stamps();
        if (!known) {
            changedAt = at;
            unreleasedLandingTime = at;
        } else {
            backlog.findOldestRunningArrival().ifPresent(arrival -> recordLandingTime(arrival.landedAt()));
            recordLandingTime(at);
            TimeRanges changed = newerReadable.published().stamps().findChangedSince(readable.version());
            if (!changed.isEmpty()) {
                propagateChange(changed, new ArrivalTimes(unreleasedLandingTime, at));
            }
        }
        boolean withholds = !stamps.findChangedSince(newerReadable.version()).isEmpty();
        unreleasedLandingTime =
                !withholds ? Times.END : newerReadable.version() > readable.version() ? at : unreleasedLandingTime;
        newest = newer;
        readable = newerReadable;
        known = true;
    }

    private void propagateChange(TimeRanges ranges, ArrivalTimes arrival) {
        changedAt = arrival.staleSince();
        dependents.forEach(
                dependent -> dependent.backlog.recordArrival(dependent.findAffectedRanges(this, ranges), arrival));
        Optional<Duration> target = table.definition().target();
        if (target.isPresent()
                && arrival.staleSince().isAfter(arrival.landedAt().plus(target.get()))) {
            missedTargetAt = arrival.staleSince();
        }
    }

    /** The landing time of the oldest file whose rows a check holds back, or {@link Times#END}. */
    public Instant getWithheldSince() {
        return unreleasedLandingTime;
    }

    /** When rows last arrived later than the table's {@code target} allows. */
    public Instant getMissedTargetAt() {
        return missedTargetAt;
    }

    /** This table's partitions that read {@code ranges} of {@code source}. */
    TimeRanges findAffectedRanges(TableNode source, TimeRanges ranges) {
        return table.getPartitioning().roundOutward(getBounds(source).getAffectedRanges(ranges));
    }

    public Propagation buildPropagation() {
        return new Propagation(
                table,
                newest,
                sources.stream()
                        .map(source -> PinnedSource.of(
                                source.table,
                                getBounds(source),
                                source.readable,
                                () -> source.buildPropagation().withDirectory(source.readable)))
                        .toList());
    }

    /**
     * The sources with a time column. Updates read new objects of these; the others are soon cached on every worker.
     */
    public Stream<TableNode> streamTimedSources() {
        return sources.stream().filter(source -> source.table.schema().time().isPresent());
    }

    /** When the rows of any source last changed. */
    Instant getInputChangedAt() {
        Instant latest = Times.BEGINNING;
        for (TableNode source : sources) {
            latest = Times.max(latest, source.changedAt);
        }
        return latest;
    }
}
