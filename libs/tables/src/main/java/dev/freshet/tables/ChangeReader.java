package dev.freshet.tables;

import com.google.common.collect.Sets;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.Watermarks;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.store.log.TableLog;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Reads the rows that were inserted and deleted between two versions of a table. Applying them in order to the earlier
 * version gives the later one, under the later version's columns. Thread-safe.
 */
public final class ChangeReader {
    public static final String CHANGE_COLUMN = "_change";
    public static final String VERSION_COLUMN = "_version";

    /** Bounds the size of the statement. Later commits are netted into one step, so the result is always complete. */
    private static final int MAX_STEP_COUNT = 32;

    /** Beyond this many commits, replaying the log costs more than comparing its two ends. */
    private static final int MAX_REPLAYED_COMMITS = 4_096;

    private final TableReader reader;

    public ChangeReader(TableReader reader) {
        this.reader = reader;
    }

    /**
     * The table's columns, {@link #CHANGE_COLUMN} and {@link #VERSION_COLUMN}, ordered by version with deletes first.
     * Throws {@code version_gone} if the rows of {@code afterVersion} are no longer retained.
     *
     * @param afterVersion 0 for a snapshot of {@code head}
     * @param head a version that readers may see
     */
    public OpenRelation openChanges(Table table, TableLog log, long afterVersion, Directory head) {
        requireSupported(table, head.getSchema(table));
        if (afterVersion < 0 || afterVersion > log.getAtLeast(afterVersion).version()) {
            throw new FreshetException(
                    ErrorCode.BAD_REQUEST,
                    "Table '" + table.name() + "' has no version " + afterVersion + "; its newest is " + head.version()
                            + ". If it was dropped and created again, start from version 0.");
        }
        List<OpenRelation> relations = new ArrayList<>();
        Runnable release = () -> relations.forEach(OpenRelation::close);
        try {
            BiFunction<List<DataObject>, TimeRanges, String> open = (objects, ranges) -> {
                relations.add(reader.open(table, head, objects, ranges));
                return "SELECT * FROM (" + relations.get(relations.size() - 1).sql() + ")";
            };
            List<String> parts = new ArrayList<>();
            if (afterVersion == 0) {
                parts.add(labelRows(
                        open.apply(head.published().objects().getAll(), TimeRanges.ALL), "insert", head.version()));
            } else if (afterVersion < head.version()) {
                List<Directory> versions =
                        findStepVersions(table, log, findBaseVersion(table, log, afterVersion, head), head);
                for (int index = 1; index < versions.size(); index++) {
                    parts.addAll(buildStep(versions.get(index - 1), versions.get(index), head, open));
                }
            }
            if (parts.isEmpty()) {
                parts.add(labelRows(open.apply(List.of(), TimeRanges.ALL), "insert", head.version()));
            }
            String rows = String.join(" UNION ALL ", parts);
            return new OpenRelation(
                    parts.size() == 1
                            ? rows
                            : "SELECT * FROM (" + rows + ") ORDER BY " + VERSION_COLUMN + ", " + CHANGE_COLUMN,
                    release);
        } catch (RuntimeException e) {
            release.run();
            throw e;
        }
    }

    /** Whether any row may differ between {@code version} and {@code head}. */
    public static boolean hasChangedSince(long version, Directory head) {
        Watermarks marks = head.marks();
        boolean mayHaveExpired =
                !Times.isLimit(marks.floor()) && marks.expiry().lastVersion().orElse(Long.MAX_VALUE) > version;
        return version < head.version()
                && (mayHaveExpired
                        || !head.published().stamps().findChangedSince(version).isEmpty());
    }

    /** Throws {@code conflict} if the table's changes cannot be read. */
    public static void requireSupported(Table table, Schema schema) {
        if (table.findFeed().filter(feed -> !feed.load()).isPresent()) {
            throw new FreshetException(
                    ErrorCode.CONFLICT,
                    "Table '" + table.name()
                            + "' has `load: false`, so its earlier rows are not stored and it has no changes.");
        }
        if (schema.findColumn(CHANGE_COLUMN).isPresent()
                || schema.findColumn(VERSION_COLUMN).isPresent()) {
            throw new FreshetException(
                    ErrorCode.CONFLICT,
                    "Table '" + table.name() + "' has a column named " + CHANGE_COLUMN + " or " + VERSION_COLUMN
                            + ", which its changes need.");
        }
    }

    /** The oldest retained version stands in for an earlier one if no row changed between them. */
    private static Directory findBaseVersion(Table table, TableLog log, long afterVersion, Directory head) {
        long fence = log.getCached().marks().fence();
        Directory base = log.getVersion(Math.min(Math.max(afterVersion, fence), head.version()));
        if (hasChangedSince(afterVersion, base)) {
            throw new FreshetException(
                    ErrorCode.VERSION_GONE,
                    "Version " + afterVersion + " of table '" + table.name() + "' is no longer retained; the oldest is "
                            + fence + ". Start again from version 0, which is a snapshot.");
        }
        return base;
    }

    /** Returns pairs of consecutive versions as one list: rows are equal or compared between neighbours. */
    private static List<Directory> findStepVersions(Table table, TableLog log, Directory base, Directory head) {
        List<Directory> versions = new ArrayList<>(List.of(base));
        // Under `on_fail: hold`, a version between two released ones may contain rows that readers must not see.
        boolean mayReplay = !table.definition().holdsOnFailure()
                && head.marks().releasedVersion().isEmpty()
                && head.version() - base.version() <= MAX_REPLAYED_COMMITS;
        Directory current = base;
        for (Commit commit : mayReplay ? log.readCommits(base.version(), head.version()) : List.<Commit>of()) {
            if (versions.size() >= MAX_STEP_COUNT) {
                break;
            }
            Directory next = current.apply(commit);
            if (hasChangedSince(current.version(), next)) {
                // After a compaction, the version before the commit shares more objects with it than the last step
                // does.
                if (!current.published()
                        .objects()
                        .equals(versions.get(versions.size() - 1).published().objects())) {
                    versions.add(current);
                }
                versions.add(next);
            }
            current = next;
        }
        versions.add(head);
        return versions;
    }

    /** Compares only the objects and the time that differ. Rows that merely moved between objects cancel out. */
    private static List<String> buildStep(
            Directory before, Directory after, Directory head, BiFunction<List<DataObject>, TimeRanges, String> open) {
        if (!hasChangedSince(before.version(), after)) {
            return List.of();
        }
        boolean hasSameTimeColumn = Stream.of(before, after)
                .allMatch(version -> version.published()
                        .schema()
                        .findTimeColumn()
                        .equals(head.published().schema().findTimeColumn()));
        TimeRanges expired = before.marks().floor().equals(after.marks().floor())
                ? TimeRanges.NONE
                : TimeRanges.before(
                        Times.max(before.marks().floor(), after.marks().floor()));
        TimeRanges ranges = hasSameTimeColumn
                ? after.published().stamps().findChangedSince(before.version()).union(expired)
                : TimeRanges.ALL;
        Set<DataObject> oldObjects =
                new LinkedHashSet<>(before.published().objects().findOverlapping(ranges));
        Set<DataObject> newObjects =
                new LinkedHashSet<>(after.published().objects().findOverlapping(ranges));
        List<DataObject> removed = List.copyOf(Sets.difference(oldObjects, newObjects));
        List<DataObject> added = List.copyOf(Sets.difference(newObjects, oldObjects));
        if (removed.isEmpty() || added.isEmpty()) {
            return removed.isEmpty() && added.isEmpty()
                    ? List.of()
                    : List.of(labelRows(
                            open.apply(removed.isEmpty() ? added : removed, ranges),
                            removed.isEmpty() ? "insert" : "delete",
                            after.version()));
        }
        String oldRows = open.apply(removed, ranges);
        String newRows = open.apply(added, ranges);
        return List.of(
                labelRows(oldRows + " EXCEPT ALL " + newRows, "delete", after.version()),
                labelRows(newRows + " EXCEPT ALL " + oldRows, "insert", after.version()));
    }

    private static String labelRows(String rows, String change, long version) {
        return "SELECT *, '" + change + "' AS " + CHANGE_COLUMN + ", " + version + "::BIGINT AS " + VERSION_COLUMN
                + " FROM (" + rows + ")";
    }
}
