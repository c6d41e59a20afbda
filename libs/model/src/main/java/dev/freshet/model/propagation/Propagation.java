package dev.freshet.model.propagation;

import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.definition.RefreshPolicy;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.ExpiryState;
import dev.freshet.model.directory.SourceVector;
import dev.freshet.model.directory.Stamps;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRangeMap;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The source-vector protocol for one derived table: pure functions of one version of its directory and one pinned
 * version of each source. Results are in whole partitions of the table.
 *
 * <p>Every update also advances the vectors of the ranges that it finds current. The number of distinct vectors
 * therefore stays small, and finding stale ranges costs time proportional to the sources' new stamps, not to the
 * history.
 */
public record Propagation(Table table, Directory directory, List<PinnedSource> sources) {

    /**
     * Pins the sources of a table.
     *
     * @param directory the newest version of the table's own directory
     * @param readable gives the version of a source that its dependents may see
     */
    public static Propagation of(
            Catalog catalog, Table table, Directory directory, Function<Table, Directory> readable) {
        List<PinnedSource> sources = new ArrayList<>();
        for (TableSource source : table.sources()) {
            if (!source.name().equals(table.name())) {
                Table sourceTable = catalog.getTable(source.name());
                Directory pinned = readable.apply(sourceTable);
                sources.add(PinnedSource.of(
                        sourceTable, source.bounds(), pinned, () -> of(catalog, sourceTable, pinned, readable)));
            }
        }
        return new Propagation(table, directory, sources);
    }

    /** The same pinned sources, against another version of the table's own directory. */
    public Propagation withDirectory(Directory other) {
        return new Propagation(table, other, sources);
    }

    /** Whether the table can be updated: no source is between two revisions, and no later revision has begun. */
    public boolean isReady() {
        return directory.getWorkingContents().revision() <= table.revision()
                && sources.stream().allMatch(PinnedSource::isReady);
    }

    /** Whether the directory has opened the table's revision. Until then, every range is stale. */
    public boolean hasBegun() {
        return directory.getWorkingContents().revision() == table.revision();
    }

    /** The pinned sources, and the table's own working rows if it reads them. */
    public List<PinnedSource> getInputs() {
        Optional<PinnedSource> selfInput = table.findSource(table.name())
                .map(source -> new PinnedSource(
                        table, source.bounds(), new Change.Publish().applyTo(directory), Optional.empty()));
        return Stream.concat(sources.stream(), selfInput.stream()).toList();
    }

    /** The vector that an update from these pins records. */
    public SourceVector getVector() {
        Map<String, Long> versions = new HashMap<>();
        getInputs()
                .forEach(input ->
                        versions.put(input.table().id(), input.directory().version()));
        return new SourceVector(versions);
    }

    /** Whether no source is pinned at an older version than some range of the table reflects, at any depth. */
    public boolean hasCurrentPins() {
        SourceVector pins = getVector();
        return directory.getWorkingContents().vectors().getEntries().stream().allMatch(run -> pins.covers(run.value()))
                && sources.stream()
                        .flatMap(source -> source.recomputation().stream())
                        .allMatch(Propagation::hasCurrentPins);
    }

    /** Whether the table or a source has rows with a NULL time. Bounds say nothing of those, so sources are read whole. */
    public boolean hasNullTimes() {
        return Stream.concat(
                        Stream.of(directory.getWorkingContents()),
                        sources.stream().map(source -> source.directory().published()))
                .anyMatch(contents -> !contents.objects().getNullTimeObjects().isEmpty());
    }

    /** Whether separate jobs may update separate ranges. One job updates all that operator state covers. */
    public boolean isSplittable() {
        return !table.readsItself() && directory.getWorkingContents().state().isEmpty();
    }

    /** The partition that holds the rows with a NULL time. */
    public TimeRanges getNullTimePartition() {
        return table.getPartitioning().roundOutward(TimeRanges.of(DataObject.NULL_TIME));
    }

    /** The partitions that read expired rows which cannot be recomputed. They keep what they hold. */
    public TimeRanges findFrozenRanges() {
        return table.getPartitioning()
                .roundOutward(TimeRanges.unionOf(
                        getInputs().stream().map(source -> source.findFrozenRanges(getInitialFloor(source)))));
    }

    /** The expired time of {@code source} that {@code ranges} read, whose rows are recomputed from its own sources. */
    public TimeRanges findRangesToRecompute(PinnedSource source, TimeRanges ranges) {
        TimeRanges expired = TimeRanges.between(
                getInitialFloor(source), source.directory().marks().floor());
        return source.recomputation()
                .map(own -> source.bounds()
                        .getSourceRanges(ranges)
                        .intersect(expired)
                        .minus(own.findFrozenRanges()))
                .orElse(TimeRanges.NONE);
    }

    /** The values for {@link ExpiryState#sourceFloors}. */
    Map<String, Instant> getInitialFloors() {
        Map<String, Instant> floors = new TreeMap<>();
        sources.forEach(source -> floors.put(source.table().id(), getInitialFloor(source)));
        floors.values().removeIf(Times::isLimit);
        return floors;
    }

    /**
     * The time before which the table has never seen rows of {@code source}. A table that starts without rows has nothing
     * to keep frozen, so it is computed from what remains of its sources.
     */
    private Instant getInitialFloor(PinnedSource source) {
        Instant completeFrom = source.directory().marks().getCompleteFrom();
        boolean startsEmpty = !hasBegun() && directory.published().objects().size() == 0;
        return startsEmpty
                ? completeFrom
                : Times.min(
                        completeFrom,
                        directory
                                .marks()
                                .expiry()
                                .sourceFloors()
                                .getOrDefault(source.table().id(), Times.BEGINNING));
    }

    /** The partitions that are kept equal to the table's SQL: neither expired nor frozen. */
    public TimeRanges findMaintainedRanges() {
        TimeRanges retained = table.getPartitioning()
                .roundOutward(TimeRanges.from(directory.marks().floor()));
        TimeRanges maintained = retained.minus(findFrozenRanges());
        return table.readsItself() ? maintained.intersect(findRecurrenceExtent()) : maintained;
    }

    /** The partitions that were never computed, or read a range whose stamp is above their vector. */
    public TimeRanges findStaleRanges() {
        return selectStaleRanges(findMaintainedRanges());
    }

    /**
     * The expired partitions whose sources have changed. They are stamped without being computed, so that dependents
     * recompute the rows that they read there.
     */
    public TimeRanges findExpiredChanges() {
        return table.readsItself() || Times.isLimit(directory.marks().floor())
                ? TimeRanges.NONE
                : selectStaleRanges(table.getPartitioning()
                        .roundInward(TimeRanges.before(directory.marks().floor()))
                        .minus(findFrozenRanges()));
    }

    private TimeRanges selectStaleRanges(TimeRanges ranges) {
        if (!hasBegun()) {
            return ranges;
        }
        TimeRangeMap<SourceVector> vectors = directory.getWorkingContents().vectors();
        Stream<TimeRanges> outdated =
                vectors.findWithin(ranges).stream().map(run -> findOutdatedRanges(run.range(), run.value()));
        return TimeRanges.unionOf(outdated).union(ranges.minus(vectors.getCoveredRanges()));
    }

    /** The time whose vectors may advance to the pins: it is current, or will never be recomputed. */
    public TimeRanges findSettledRanges() {
        return (table.readsItself() ? findMaintainedRanges() : TimeRanges.ALL)
                .minus(findStaleRanges())
                .minus(findExpiredChanges());
    }

    /** The stale partitions that failed, and whose sources have not changed since. */
    public TimeRanges findFailingRanges() {
        if (!hasBegun() || directory.getWorkingContents().failures().size() == 0) {
            return TimeRanges.NONE;
        }
        return TimeRanges.unionOf(directory.getWorkingContents().failures().findWithin(findStaleRanges()).stream()
                .map(run -> TimeRanges.of(run.range())
                        .minus(findOutdatedRanges(run.range(), run.value().vector()))));
    }

    /** The error of the oldest stale partition that failed. */
    public Optional<String> findError() {
        return !hasBegun() || directory.getWorkingContents().failures().size() == 0
                ? Optional.empty()
                : directory.getWorkingContents().failures().findWithin(findStaleRanges()).stream()
                        .findFirst()
                        .map(run -> run.value().message());
    }

    /** The stale partitions that the table's {@code refresh} policy allows to run, ignoring its period. */
    public TimeRanges findDueRanges() {
        boolean waitsForSafeEdge = table.findDerivation().orElseThrow().refresh() instanceof RefreshPolicy.Safe;
        return waitsForSafeEdge
                ? findStaleRanges().intersect(table.getPartitioning().roundInward(findRangesReadingSafeTime()))
                : findStaleRanges();
    }

    /** Whether the draft has computed every due range, so that it can replace the published rows. */
    public boolean canPublish() {
        return hasBegun()
                && directory.draft().isPresent()
                && directory.getWorkingContents().vectors().getCoveredRanges().contains(findDueRanges());
    }

    /**
     * The instant before which every range is current and reads only safe source time. It never decreases: an earlier
     * range becomes stale again only if a source receives a late row or a correction.
     */
    public Optional<Instant> computeSafeEdge() {
        Instant allowed = findRangesReadingSafeTime().complement().getStart();
        if (table.definition().time().isEmpty() || Times.isLimit(allowed)) {
            return Optional.empty();
        }
        Optional<Instant> reached =
                Optional.of(Times.min(allowed, findStaleRanges().getStart())).filter(edge -> !Times.isLimit(edge));
        return Stream.concat(reached.stream(), directory.marks().safeEdge().stream())
                .max(Comparator.naturalOrder());
    }

    /** Whether there is something to commit with no range to compute: a revision, an edge or stamps of expired time. */
    public boolean needsMetadataCommit() {
        return !hasBegun()
                || canPublish()
                || !findExpiredChanges().isEmpty()
                || (directory.draft().isEmpty()
                        && !computeSafeEdge().equals(directory.marks().safeEdge()));
    }

    /** A source without a time column is a lookup table: it has no safe edge and does not limit this table's. */
    private TimeRanges findRangesReadingSafeTime() {
        return TimeRanges.unionOf(sources.stream()
                        .filter(source -> source.table().definition().time().isPresent())
                        .map(source -> source.bounds()
                                .getAffectedRanges(TimeRanges.from(
                                        source.directory().marks().safeEdge().orElse(Times.BEGINNING)))))
                .complement();
    }

    private TimeRanges findOutdatedRanges(TimeRange range, SourceVector vector) {
        TimeRanges own = TimeRanges.of(range);
        List<TimeRanges> affected = new ArrayList<>();
        for (TableSource source : table.sources()) {
            Optional<Directory> pinned = sources.stream()
                    .filter(candidate -> candidate.table().name().equals(source.name()))
                    .map(PinnedSource::directory)
                    .findFirst();
            Stamps stamps = pinned.map(Directory::published)
                    .orElse(directory.getWorkingContents())
                    .stamps();
            long appliedVersion = vector.getVersion(pinned.orElse(directory).tableId());
            affected.add(source.bounds()
                    .getAffectedRanges(stamps.findChangedSince(
                            appliedVersion, source.bounds().getSourceRanges(own))));
        }
        return table.getPartitioning()
                .roundOutward(TimeRanges.unionOf(affected.stream()))
                .intersect(own);
    }

    /**
     * A table that reads itself could produce rows indefinitely, so its extent is limited to that of its other sources.
     */
    private TimeRanges findRecurrenceExtent() {
        Stream<TimeRange> affectedRanges = sources.stream()
                .flatMap(source -> source.directory().published().objects().findExtent().stream()
                        .flatMap(extent -> source.bounds().getAffectedRanges(TimeRanges.of(extent)).stream()))
                .filter(TimeRange::isBounded);
        return Stream.concat(affectedRanges, directory.getWorkingContents().objects().findExtent().stream())
                .reduce(TimeRange::span)
                .map(span -> table.getPartitioning().roundOutward(TimeRanges.of(span)))
                .orElse(TimeRanges.NONE);
    }
}
