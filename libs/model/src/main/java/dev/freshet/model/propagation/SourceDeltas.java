package dev.freshet.model.propagation;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.SourceVector;
import dev.freshet.model.directory.TableContents;
import dev.freshet.model.directory.UpdateMethod;
import dev.freshet.model.feed.LandedObjects;
import dev.freshet.model.time.TimeRangeEntry;
import dev.freshet.model.time.TimeRangeMap;
import dev.freshet.model.time.TimeRanges;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The changes of each source since some ranges were computed, if they consist only of appended rows or of rows merged
 * into the groups of an aggregate. They are derived from the objects that the sources' commits added and removed.
 *
 * @param bySource by the name of each changed source
 */
public record SourceDeltas(Map<String, SourceDelta> bySource) {

    /** Beyond this many commits, reading the log costs about as much as recomputing. */
    private static final int MAX_COMMIT_COUNT = 256;

    /** A merge delta needs the directory at its first version, and a process caches only this many versions. */
    private static final int MAX_MERGE_COUNT = 15;

    /**
     * The rows that a source gained ({@code added}) and lost ({@code superseded}).
     *
     * @param superseded each of their rows has a successor of the same group in {@code added}
     */
    public record SourceDelta(List<DataObject> added, List<DataObject> superseded) {
        static final SourceDelta NONE = new SourceDelta(List.of(), List.of());
    }

    /** Reads a source's log. */
    public interface CommitHistory {
        /**
         * The commits after {@code after} up to {@code upTo}, oldest first, without those that were garbage collected.
         */
        List<Commit> readCommits(long after, long upTo);

        /** The directory at {@code version}; empty if it was garbage collected. */
        Optional<Directory> findRetainedVersion(long version);
    }

    /** Empty unless all of {@code ranges} was computed from one source vector and only appends or merges followed. */
    public static Optional<SourceDeltas> of(
            Propagation pinned, TimeRanges ranges, Function<Table, CommitHistory> logs) {
        TimeRangeMap<SourceVector> vectors = pinned.directory().published().vectors();
        Set<SourceVector> computedFrom =
                vectors.findWithin(ranges).stream().map(TimeRangeEntry::value).collect(Collectors.toSet());
        if (pinned.table().readsItself()
                || pinned.hasNullTimes()
                || pinned.directory().draft().isPresent()
                || computedFrom.size() != 1
                || !vectors.getCoveredRanges().contains(ranges)) {
            return Optional.empty();
        }
        SourceVector vector = computedFrom.iterator().next();
        Map<String, SourceDelta> deltas = new HashMap<>();
        for (PinnedSource source : pinned.sources()) {
            TimeRanges readRanges = source.bounds().getSourceRanges(ranges);
            long seenVersion = vector.getVersion(source.table().id());
            if (!source.directory()
                    .published()
                    .stamps()
                    .findChangedSince(seenVersion, readRanges)
                    .isEmpty()) {
                Optional<SourceDelta> delta = findDelta(source, seenVersion, readRanges, logs);
                if (delta.isEmpty()) {
                    return Optional.empty();
                }
                deltas.put(source.table().name(), delta.get());
            }
        }
        return deltas.isEmpty() ? Optional.empty() : Optional.of(new SourceDeltas(deltas));
    }

    public SourceDelta getDelta(PinnedSource source) {
        return bySource.getOrDefault(source.table().name(), SourceDelta.NONE);
    }

    private static Optional<SourceDelta> findDelta(
            PinnedSource source, long seenVersion, TimeRanges readRanges, Function<Table, CommitHistory> logs) {
        CommitHistory log = logs.apply(source.table());
        long commitCount = source.directory().version() - seenVersion;
        List<Commit> commits = commitCount > MAX_COMMIT_COUNT
                ? List.of()
                : log.readCommits(seenVersion, source.directory().version());
        List<Commit> changing = commits.stream()
                .filter(commit -> commit.kind() != Commit.Kind.BUILD
                        && commit.getChangedRanges().overlaps(readRanges))
                .toList();
        if (commits.size() != commitCount
                || readRanges.overlaps(
                        TimeRanges.before(source.directory().marks().getCompleteFrom()))
                || changing.stream().anyMatch(commit -> commit.kind() == Commit.Kind.EXPIRY)
                || changing.stream()
                        .flatMap(commit -> commit.getChanges(Change.Publish.class))
                        .findAny()
                        .isPresent()) {
            return Optional.empty();
        }
        List<Commit> replacing = changing.stream()
                .filter(commit ->
                        commit.getChanges(Change.DeleteRows.class).findAny().isPresent()
                                || commit.getChanges(Change.ReplaceObjects.class)
                                        .anyMatch(swap -> !swap.removed().isEmpty()))
                .toList();
        if (replacing.isEmpty()) {
            return findAppendDelta(changing, readRanges);
        }
        boolean onlyMerged = replacing.stream()
                .allMatch(commit ->
                        commit.work().map(Commit.WorkStatistics::method).equals(Optional.of(UpdateMethod.MERGE)));
        return onlyMerged && commitCount <= MAX_MERGE_COUNT
                ? findMergeDelta(source, seenVersion, readRanges, log)
                : Optional.empty();
    }

    private static Optional<SourceDelta> findAppendDelta(List<Commit> commits, TimeRanges readRanges) {
        List<DataObject> added = commits.stream()
                .flatMap(commit -> commit.getChanges(Change.ReplaceObjects.class))
                .flatMap(swap -> swap.added().stream())
                .filter(object -> readRanges.overlaps(object.range()))
                .toList();
        return added.stream().anyMatch(LandedObjects::isLanded)
                ? Optional.empty()
                : Optional.of(new SourceDelta(added, List.of()));
    }

    /** The source's SQL determines how each column merges, so its revision must be the one that wrote the rows. */
    private static Optional<SourceDelta> findMergeDelta(
            PinnedSource source, long seenVersion, TimeRanges readRanges, CommitHistory log) {
        TableContents current = source.directory().published();
        if (current.revision() != source.table().revision()) {
            return Optional.empty();
        }
        return log.findRetainedVersion(seenVersion)
                .map(Directory::published)
                .map(before -> new SourceDelta(
                        findObjectsOnlyIn(current, before, readRanges),
                        findObjectsOnlyIn(before, current, readRanges)));
    }

    private static List<DataObject> findObjectsOnlyIn(TableContents one, TableContents other, TimeRanges readRanges) {
        return one.objects().findOverlapping(readRanges).stream()
                .filter(object -> !other.objects().contains(object.key()))
                .toList();
    }
}
