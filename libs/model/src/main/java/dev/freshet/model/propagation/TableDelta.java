package dev.freshet.model.propagation;

import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.ObjectIndex;
import dev.freshet.model.directory.RowSet;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How a table's published rows changed between two versions: the live rows of {@code inserted}, less those of
 * {@code deleted}, both restricted to {@code ranges}. A row may be in both, as when its object was rewritten. Compaction,
 * expiry and the undoing of expiry are not changes.
 *
 * <p>The objects are restricted to the changed rows by their deletion vectors, so any reader of objects can read them.
 *
 * @param highestFloor the highest time before which the table lacked expired rows at any of the versions
 */
public record TableDelta(List<DataObject> inserted, List<DataObject> deleted, TimeRanges ranges, Instant highestFloor) {
    /**
     * The changes in {@code window} after {@code version} and up to {@code head}. Changes in time that had expired before
     * them are omitted. Empty if garbage collection has removed a version that it needs.
     */
    public static Optional<TableDelta> between(
            SourceDeltas.CommitHistory log, long version, Directory head, TimeRanges window) {
        if (head.published().stamps().findChangedSince(version, window).isEmpty()) {
            return Optional.of(new TableDelta(
                    List.of(), List.of(), TimeRanges.NONE, head.marks().getCompleteFrom()));
        }
        // An idle table's oldest retained version has the same rows as the versions before it.
        Optional<Directory> start = log.findRetainedVersion(
                        Math.max(version, head.marks().fence()))
                .filter(directory -> directory
                        .published()
                        .stamps()
                        .findChangedSince(version, window)
                        .isEmpty());
        return start.flatMap(directory -> {
            List<Commit> commits = log.readCommits(directory.version(), head.version());
            return commits.size() == head.version() - directory.version()
                    ? Optional.of(replay(directory, commits, window))
                    : Optional.empty();
        });
    }

    public boolean isEmpty() {
        return inserted.isEmpty() && deleted.isEmpty();
    }

    private static TableDelta replay(Directory start, List<Commit> commits, TimeRanges window) {
        Map<String, DataObject> inserted = new LinkedHashMap<>();
        List<DataObject> deleted = new ArrayList<>();
        TimeRanges ranges = TimeRanges.NONE;
        Instant floor = start.marks().getCompleteFrom();
        Directory before = start;
        for (Commit commit : commits) {
            Directory after = before.apply(commit);
            TimeRanges changed = commit.kind() == Commit.Kind.EXPIRY
                    ? TimeRanges.NONE
                    : commit.getChangedRanges().intersect(window).intersect(TimeRanges.from(floor));
            ObjectIndex oldObjects = before.published().objects();
            ObjectIndex newObjects = after.published().objects();
            // Every touched object counts, also outside `changed`: its rows may lie in the ranges of another commit.
            for (DataObject object :
                    changed.isEmpty() ? List.<DataObject>of() : findTouched(commit, oldObjects, window)) {
                Optional<DataObject> successor = newObjects.find(object.key());
                RowSet rows = successor
                        .map(DataObject::getDeletedRows)
                        .orElseGet(() -> RowSet.EMPTY.complement(object.rows()))
                        .minus(object.getDeletedRows());
                if (!rows.isEmpty() && inserted.containsKey(object.key())) {
                    inserted.computeIfPresent(object.key(), (key, earlier) -> earlier.deleteRows(rows));
                } else if (!rows.isEmpty()) {
                    deleted.add(object.selectRows(rows));
                }
            }
            for (DataObject object :
                    changed.isEmpty() ? List.<DataObject>of() : findTouched(commit, newObjects, window)) {
                if (!oldObjects.contains(object.key())) {
                    inserted.put(object.key(), object);
                }
            }
            ranges = ranges.union(changed);
            floor = Times.max(floor, after.marks().getCompleteFrom());
            before = after;
        }
        return new TableDelta(
                keepOverlapping(inserted.values(), ranges), keepOverlapping(deleted, ranges), ranges, floor);
    }

    /** The objects of {@code index} that {@code commit} may have added, removed or deleted rows from. */
    private static List<DataObject> findTouched(Commit commit, ObjectIndex index, TimeRanges window) {
        if (commit.getChanges(Change.Publish.class).findAny().isPresent()) {
            return index.findOverlapping(window);
        }
        Stream<String> replaced = commit.getChanges(Change.ReplaceObjects.class)
                .flatMap(change -> Stream.concat(
                        change.removed().stream(), change.added().stream().map(DataObject::key)));
        Stream<String> edited =
                commit.getChanges(Change.DeleteRows.class).flatMap(change -> change.rows().keySet().stream());
        return Stream.concat(replaced, edited)
                .distinct()
                .flatMap(key -> index.find(key).stream())
                .toList();
    }

    private static List<DataObject> keepOverlapping(Collection<DataObject> objects, TimeRanges ranges) {
        return objects.stream()
                .filter(object -> object.getLiveRowCount() > 0 && ranges.overlaps(object.range()))
                .toList();
    }
}
