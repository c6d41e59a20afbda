package dev.freshet.definitions.plan;

import dev.freshet.definitions.compile.ChangeValidator;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.FileRecords;
import dev.freshet.model.directory.ObjectIndex;
import dev.freshet.model.directory.OperatorState;
import dev.freshet.model.maintenance.RetentionPolicy;
import dev.freshet.model.propagation.PinnedSource;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.Durations;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds changes that would lose rows or values which cannot be reloaded or recomputed.
 *
 * @param directories gives the newest directory of a table; an empty one for a new table
 * @param isLanded whether a path is still in the landing area
 */
public record DataLossValidator(
        Catalog previous,
        Function<Table, Directory> directories,
        Function<Directory, FileRecords> fileRecords,
        Predicate<String> isLanded) {
    private static final List<String> INTEGER_TYPES = List.of("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT");
    private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\((\\d+),(\\d+)\\)");

    /** Rejects the changes for which {@link #findLoss} finds a loss, with a message that names {@code --force}. */
    public ChangeValidator toChangeValidator() {
        return new ChangeValidator() {
            @Override
            public Optional<String> findViolation(Table before, Table after, Function<String, Table> tables) {
                return findLoss(before, after, tables).map(this::addAdvice);
            }

            @Override
            public Optional<String> findDropViolation(Table table) {
                return findDropLoss(table).map(this::addAdvice);
            }

            private String addAdvice(String loss) {
                return loss + " To accept that, use `freshet apply --force`.";
            }
        };
    }

    /**
     * Describes what is lost when {@code after} replaces {@code before}.
     *
     * @param tables gives the sources of {@code after} by name
     */
    public Optional<String> findLoss(Table before, Table after, Function<String, Table> tables) {
        return findRedefinitionLoss(before, after, tables)
                .or(() -> findRebuildLoss(before).filter(loss -> before.revision() != after.revision()))
                .or(() -> findExpiryLoss(before, after))
                .or(() -> findErasureLoss(before, after));
    }

    /** The time whose rows a new or shorter {@code keep} expires. */
    TimeRanges findNewlyExpiredRanges(Table before, Table after) {
        Directory directory = directories.apply(before);
        Instant oldStart = Times.max(directory.marks().floor(), RetentionPolicy.getWindowStart(before, directory));
        return before.id().equals(after.id())
                        && !before.definition().keep().equals(after.definition().keep())
                ? TimeRanges.between(
                        Times.max(oldStart, DataObject.NULL_TIME.end()),
                        RetentionPolicy.getWindowStart(after, directory))
                : TimeRanges.NONE;
    }

    private Optional<String> findExpiryLoss(Table before, Table after) {
        Directory directory = directories.apply(before);
        TimeRanges expired = findNewlyExpiredRanges(before, after);
        if (expired.isEmpty()) {
            return Optional.empty();
        }
        long rowCount = before.findFeed().isPresent()
                ? countUnreadableRows(directory, after, expired)
                : DataObject.countRows(directory
                        .published()
                        .objects()
                        .findOverlapping(
                                findFrozenRanges(before, previous::getTable).intersect(expired)));
        return rowCount == 0
                ? Optional.empty()
                : Optional.of(
                        "`keep: %s` would delete up to %d rows of '%s' before %s that cannot be made again: their %s."
                                .formatted(
                                        Durations.format(
                                                after.definition().keep().orElseThrow()),
                                        rowCount,
                                        after.name(),
                                        getSpan(expired).end(),
                                        before.findFeed().isPresent()
                                                ? describeUnreadableInput(directory)
                                                : "sources have expired"));
    }

    /** The files with stored rows in {@code ranges} that cannot be read again under {@code after}. */
    private Stream<FileRecord> findUnreadableFiles(Directory directory, Table after, TimeRanges ranges) {
        FilePattern pattern = after.findFeed().flatMap(Feed::findFilePattern).orElseGet(() -> FilePattern.parse("*"));
        return fileRecords.apply(directory).stream()
                .filter(file -> file.rows() > 0
                        && !file.view()
                        && file.range().filter(ranges::overlaps).isPresent())
                .filter(file -> file.keptRows() > 0
                        || file.isSuperseded()
                        || !pattern.matches(file.path())
                        || !isLanded.test(file.path()));
    }

    private Optional<String> findRedefinitionLoss(Table before, Table after, Function<String, Table> tables) {
        if (before.revision() == after.revision()) {
            return Optional.empty();
        }
        Directory directory = directories.apply(before);
        ObjectIndex objects = directory.published().objects();
        boolean isReplaced = !before.id().equals(after.id());
        if (before.findFeed().isPresent()) {
            return isReplaced && objects.getRowCount() > 0
                    ? Optional.of("A new kind or `time` makes '" + before.name() + "' start empty: of its "
                            + objects.getRowCount() + " rows, only those whose files still exist can come back.")
                    : findRawColumnLoss(directory, after).or(() -> findUnappliedFilter(directory, before, after));
        }
        TimeRanges frozen = findFrozenRanges(before, previous::getTable).intersect(getExtent(objects));
        if (frozen.isEmpty()) {
            return Optional.empty();
        }
        String rows = " of '" + before.name() + "' in %s, whose sources have expired, would be lost";
        if (isReplaced || !getTimeColumnId(before).equals(getTimeColumnId(after))) {
            return Optional.of("The rows" + rows.formatted(getSpan(frozen)) + ": a new kind or `time` starts empty.");
        }
        TimeRanges kept = frozen.intersect(findFrozenRanges(after, tables));
        TimeRanges overwritten = frozen.minus(kept).intersect(findIncompleteRanges(before, after, tables));
        if (!overwritten.isEmpty()) {
            return Optional.of("The rows" + rows.formatted(getSpan(overwritten))
                    + ": the new definition would compute them again from what remains.");
        }
        return directory.published().schema().columns().stream()
                .filter(column -> !kept.isEmpty() && !isPreserved(column, after.schema()))
                .findFirst()
                .map(column -> "The values in the column '" + column.name() + "'" + rows.formatted(getSpan(kept))
                        + ": it is removed, renamed or given a narrower type.");
    }

    /** A raw table's values can be restored only from files that can be read again. */
    private Optional<String> findRawColumnLoss(Directory directory, Table after) {
        TimeRanges kept = TimeRanges.from(directory.marks().floor());
        return directory.published().schema().columns().stream()
                .filter(column -> !isPreserved(column, after.schema()))
                .findFirst()
                .flatMap(column -> directory.findTopicOffsets().isPresent()
                                && countUnreadableRows(directory, after, kept) > 0
                        ? Optional.of(
                                "The values in the column '" + column.name() + "' of '" + after.getOwnerName()
                                        + "' would be lost for records that the topic no longer has: it is removed, renamed or given a narrower type.")
                        : findUnreadableFiles(directory, after, kept)
                                .findFirst()
                                .map(file -> "The values in the column '" + column.name() + "' of '" + after.name()
                                        + "' would be lost for files that cannot be read again, such as " + file.path()
                                        + ": it is removed, renamed or given a narrower type."));
    }

    /** The ranges of a derived table that keep their rows, because what they read has expired. */
    TimeRanges findFrozenRanges(Table table, Function<String, Table> tables) {
        return new Propagation(table, directories.apply(table), pinSources(table, tables)).findFrozenRanges();
    }

    List<PinnedSource> pinSources(Table table, Function<String, Table> tables) {
        return table.sources().stream()
                .filter(source -> !source.name().equals(table.name()))
                .map(source -> {
                    Table sourceTable = tables.apply(source.name());
                    Directory directory = directories.apply(sourceTable);
                    return PinnedSource.of(
                            sourceTable,
                            source.bounds(),
                            directory,
                            () -> new Propagation(sourceTable, directory, pinSources(sourceTable, tables)));
                })
                .toList();
    }

    /** The range from a table's oldest row to its newest. */
    static TimeRanges getExtent(ObjectIndex objects) {
        return objects.findExtent().map(TimeRanges::of).orElse(TimeRanges.NONE);
    }

    /**
     * The time for which the new sources lack history: it has expired, or precedes the first row of a source that is
     * new to the table.
     */
    private TimeRanges findIncompleteRanges(Table before, Table after, Function<String, Table> tables) {
        Set<String> previousSourceIds = before.sources().stream()
                .map(source -> previous.getTable(source.name()).id())
                .collect(Collectors.toSet());
        List<PinnedSource> timed = pinSources(after, tables).stream()
                .filter(source -> source.table().schema().time().isPresent())
                .toList();
        return timed.isEmpty()
                ? TimeRanges.ALL
                : TimeRanges.unionOf(timed.stream().map(source -> {
                    Instant start = previousSourceIds.contains(source.table().id())
                            ? source.directory().marks().getCompleteFrom()
                            : after.getPartitioning()
                                    .floor(getExtent(source.directory()
                                                    .published()
                                                    .objects())
                                            .getStart());
                    return source.bounds().getAffectedRanges(TimeRanges.before(start));
                }));
    }

    /** Whether stored values of the column can still be read under the schema. */
    private static boolean isPreserved(Column column, Schema schema) {
        return schema.columns().stream()
                .anyMatch(next -> next.id() == column.id() && isWidening(next.type(), column.type()));
    }

    /** Whether {@code type} equals {@code other} or is a widening of it. */
    private static boolean isWidening(String type, String other) {
        Matcher decimal = DECIMAL.matcher(type);
        Matcher otherDecimal = DECIMAL.matcher(other);
        if (decimal.matches() && otherDecimal.matches()) {
            int addedScale = Integer.parseInt(decimal.group(2)) - Integer.parseInt(otherDecimal.group(2));
            int addedPrecision = Integer.parseInt(decimal.group(1)) - Integer.parseInt(otherDecimal.group(1));
            return addedScale >= 0 && addedPrecision >= addedScale;
        }
        boolean isNumeric = INTEGER_TYPES.contains(other) || otherDecimal.matches() || other.equals("FLOAT");
        return type.equals(other)
                || type.equals("VARCHAR")
                || (type.equals("DOUBLE") && isNumeric)
                || (INTEGER_TYPES.contains(other) && INTEGER_TYPES.indexOf(type) > INTEGER_TYPES.indexOf(other))
                || (type.startsWith("TIMESTAMP") && (other.equals("DATE") || other.startsWith("TIMESTAMP")));
    }

    private static Optional<Integer> getTimeColumnId(Table table) {
        return table.schema().findTimeColumn().map(Column::id);
    }

    private static TimeRange getSpan(TimeRanges ranges) {
        return ranges.findSpan().orElseThrow();
    }

    /** Describes the rows of {@code table} that could not be reloaded or recomputed if it were dropped and created again. */
    public Optional<String> findDropLoss(Table table) {
        Directory directory = directories.apply(table);
        long rowCount = table.findFeed().isPresent()
                ? countUnreadableRows(
                        directory, table, TimeRanges.from(directory.marks().floor()))
                : DataObject.countRows(
                        directory.published().objects().findOverlapping(findFrozenRanges(table, previous::getTable)));
        return rowCount == 0
                ? findRebuildLoss(table)
                : Optional.of("Dropping '%s' would delete up to %d rows that cannot be made again: their %s."
                        .formatted(
                                table.name(),
                                rowCount,
                                table.findFeed().isPresent()
                                        ? describeUnreadableInput(directory)
                                        : "sources have expired"));
    }

    /** A topic may delete any record at any time, so none of its rows counts as readable. */
    private long countUnreadableRows(Directory directory, Table after, TimeRanges ranges) {
        return directory.findTopicOffsets().isPresent()
                ? DataObject.countRows(directory.published().objects().findOverlapping(ranges))
                : findUnreadableFiles(directory, after, ranges)
                        .mapToLong(FileRecord::rows)
                        .sum();
    }

    private static String describeUnreadableInput(Directory directory) {
        return directory.findTopicOffsets().isPresent()
                ? "records may no longer be in the topic"
                : "files cannot be read again";
    }

    /** Describes what is lost if the table's state is discarded: what the expired rows of its sources contributed. */
    public Optional<String> findRebuildLoss(Table table) {
        Optional<OperatorState> state = directories.apply(table).published().state();
        return pinSources(table, previous::getTable).stream()
                .filter(source -> state.filter(current -> current.holdsExpiredRowsOf(source.directory()))
                        .isPresent())
                .findFirst()
                .map(source -> "'" + table.name() + "' would lose what the rows of '"
                        + source.table().name() + "' before "
                        + source.directory().marks().getCompleteFrom()
                        + " contributed: they have expired, and only its state reflects them.");
    }

    /** Loads omit erased rows only while the table has its id and the columns that select them. */
    private Optional<String> findErasureLoss(Table before, Table after) {
        return directories.apply(before).marks().getErasureState().findApplicable(before.schema()).stream()
                .filter(condition -> !before.id().equals(after.id())
                        || !condition.columns().stream()
                                .allMatch(name -> isPreserved(
                                        before.schema().findColumn(name).orElseThrow(), after.schema())))
                .findFirst()
                .map(condition -> "Rows that were erased from '" + before.name() + "' by the columns "
                        + condition.columns() + " would be loaded again from the files that remain.");
    }

    /** A new {@code where} is applied by reading the input again, so it cannot remove rows whose input is gone. */
    private Optional<String> findUnappliedFilter(Directory directory, Table before, Table after) {
        Optional<String> where = after.findFeed().flatMap(Feed::where);
        if (where.isEmpty() || where.equals(before.findFeed().flatMap(Feed::where))) {
            return Optional.empty();
        }
        long rowCount = countUnreadableRows(
                directory, after, TimeRanges.from(directory.marks().floor()));
        return rowCount == 0
                ? Optional.empty()
                : Optional.of(
                        "The new `where` of '%s' would not apply to up to %d stored rows: their %s. `freshet erase` removes such rows."
                                .formatted(after.getOwnerName(), rowCount, describeUnreadableInput(directory)));
    }
}
