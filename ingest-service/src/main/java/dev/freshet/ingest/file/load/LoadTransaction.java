package dev.freshet.ingest.file.load;

import dev.freshet.engine.SqlSession;
import dev.freshet.formats.FileRowFilter;
import dev.freshet.ingest.feed.IngestContext;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileIds;
import dev.freshet.model.directory.FileKey;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.FileRecords;
import dev.freshet.model.directory.Notice;
import dev.freshet.model.directory.UpdateMethod;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.feed.LandedObjects;
import dev.freshet.model.feed.PendingInput;
import dev.freshet.model.feed.PreparedLoad;
import dev.freshet.model.propagation.FrozenDependents;
import dev.freshet.model.schema.Column;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.CommitOutcome;
import dev.freshet.store.log.TableLog;
import dev.freshet.tables.ObjectStager;
import dev.freshet.tables.OpenRelation;
import dev.freshet.tables.TableWriter;
import dev.freshet.tables.sql.UpdateSql;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Collects the changes of one commit to a raw table, and commits them. Not thread-safe. */
final class LoadTransaction implements AutoCloseable {
    /** Compaction rarely replaces the same objects twice in a row. After this many conflicts, the caller starts again. */
    private static final int MAX_ATTEMPT_COUNT = 4;

    private final IngestContext context;
    private final Table table;
    private final Directory base;
    private final SqlSession session;
    private final ObjectStager staging;
    private final List<Column> columns;

    private final FileRecords baseRecords;
    private final Map<Long, FileRecord> recordsById = new LinkedHashMap<>();
    private final List<Change> notices = new ArrayList<>();
    private final FileRowFilter removedRows = new FileRowFilter(new TreeSet<>(), new TreeSet<>());
    private final List<TimeRange> removedRanges = new ArrayList<>();
    private long firstFileId;
    private List<DataObject> addedObjects = List.of();
    private TimeRanges addedPartitions = TimeRanges.NONE;

    /** {@code base} must have been pinned before any file was read. */
    LoadTransaction(IngestContext context, Table table, Directory base) {
        this.context = context;
        this.table = table;
        this.base = base;
        this.firstFileId = base.getFileState().nextFileId();
        this.baseRecords = context.fileRecords().openRecords(base);
        this.session = context.engine().openSession();
        this.staging = context.writer().createStager(base);
        this.columns = TableWriter.getStoredColumns(table, table.schema());
    }

    SqlSession getSession() {
        return session;
    }

    ObjectStager getStaging() {
        return staging;
    }

    Table getTable() {
        return table;
    }

    Directory getBase() {
        return base;
    }

    /** The id of the first new record. */
    long getFirstFileId() {
        return firstFileId;
    }

    /** Takes new ids from the reserved range of {@code count} file numbers at {@code id}. Returns false if any is in use. */
    boolean useReservedIds(long id, int count) {
        firstFileId = id;
        long firstNumber = FileIds.getFileNumber(id);
        return FileIds.getFirstId(firstNumber + count) <= base.getFileState().nextFileId()
                && LongStream.range(firstNumber, firstNumber + count)
                        .noneMatch(number ->
                                baseRecords.findById(FileIds.getFirstId(number)).isPresent());
    }

    /** Only the feed's own replica knows the pending files, so any other writer leaves the safe edge and the backlog flag unchanged. */
    PendingInput getUnchangedLimits() {
        return new PendingInput(
                Times.BEGINNING,
                Optional.empty(),
                context.warehouse().getLog(table).getCached().marks().hasBacklog(),
                context.clock().instant());
    }

    FileRecords getBaseRecords() {
        return baseRecords;
    }

    List<FileRecord> getRecords() {
        return List.copyOf(recordsById.values());
    }

    /** Stores {@code file}, in place of any record with its id that was added earlier. */
    void addRecord(FileRecord file) {
        recordsById.put(file.id(), file);
    }

    /** Records that {@code file} cannot be loaded. Its earlier rows stay, except in a view, where they were in the file. */
    FileRecord addFailure(FileRecord file, String cause) {
        if (file.view()) {
            removeAllRows(file);
        }
        FileRecord failed = (file.view() ? file.markRetracted(file.loadedAt()) : file).markFailed(cause);
        addRecord(failed);
        return failed;
    }

    void addNotice(String kind, String message) {
        notices.add(new Change.Notify(kind, Optional.of(message)));
    }

    /** Removes all rows of the file. */
    void removeAllRows(FileRecord file) {
        file.range().ifPresent(range -> {
            removedRows.paths().add(FileIds.getFileNumber(file.id()));
            removedRanges.add(range);
        });
    }

    /** Removes the rows of the file's latest content. */
    void removeLatestRows(FileRecord file) {
        file.range().ifPresent(range -> {
            removedRows.ids().add(file.id());
            removedRanges.add(range);
        });
    }

    /** Adds staged objects, or entries for landing files, whose rows lie in {@code partitions}. */
    void addObjects(List<DataObject> objects, TimeRanges partitions) {
        addedObjects = objects;
        addedPartitions = partitions;
        staging.upload(objects.stream()
                .filter(object -> !LandedObjects.isLanded(object))
                .toList());
    }

    /**
     * Commits, unless another writer has changed one of the files' records.
     *
     * @param pending called for each attempt to commit
     * @param landedAt when the first of the files arrived
     * @param startedAt when the load began
     */
    CommitOutcome commit(Supplier<PendingInput> pending, Instant landedAt, Instant startedAt, UpdateMethod method) {
        TableLog log = context.warehouse().getLog(table);
        markReleasedDuplicates();
        Directory head = base;
        for (int attempt = 1; ; attempt++) {
            PreparedLoad load = prepareLoad(head, landedAt, startedAt, method);
            CommitOutcome outcome = log.commit(newest -> load.buildProposal(newest, pending.get()));
            if (!(outcome instanceof CommitOutcome.Conflict) || attempt == MAX_ATTEMPT_COUNT) {
                return outcome;
            }
            head = log.getCached();
            if (!load.isValidOn(head) || removedRanges.isEmpty()) {
                return outcome;
            }
        }
    }

    @Override
    public void close() {
        staging.close();
        session.close();
    }

    /** A duplicate takes over when the rows of its original are removed, so it is marked for reloading. */
    private void markReleasedDuplicates() {
        Feed feed = table.findFeed().orElseThrow();
        for (FileRecord file : getRecords()) {
            if (baseRecords
                    .findById(file.id())
                    .filter(earlier -> FileRules.releasesDuplicates(feed, earlier, file))
                    .isPresent()) {
                baseRecords
                        .findByKey(FileKey.ofOriginal(file.id()))
                        .forEach(copy -> recordsById.putIfAbsent(copy.id(), copy.markForReload()));
            }
        }
    }

    private PreparedLoad prepareLoad(Directory head, Instant landedAt, Instant startedAt, UpdateMethod method) {
        List<DataObject> affectedObjects = new ArrayList<>();
        List<DataObject> remainders = new ArrayList<>();
        for (DataObject object : head.getWorkingContents().objects().findOverlapping(new TimeRanges(removedRanges))) {
            if (removedRows.mayBeIn(object)) {
                rewriteRemainder(object).ifPresent(remainder -> {
                    affectedObjects.add(object);
                    remainders.addAll(remainder);
                });
            }
        }
        staging.upload(remainders);
        Change.ReplaceObjects swap = new Change.ReplaceObjects(
                affectedObjects.stream().map(DataObject::key).toList(),
                Stream.concat(remainders.stream(), addedObjects.stream()).toList());
        TimeRanges changed = findChangedPartitions(affectedObjects);
        Commit.WorkStatistics work = new Commit.WorkStatistics(
                changed.union(addedPartitions),
                DataObject.countRows(addedObjects) + DataObject.countRows(affectedObjects),
                DataObject.countRows(swap.added()),
                Duration.between(Times.min(landedAt, startedAt), startedAt),
                Duration.between(startedAt, context.clock().instant()),
                method);
        Instant oldest =
                addedObjects.stream().map(object -> object.range().start()).reduce(Times.END, Times::min);
        List<Change> otherChanges = new ArrayList<>(base.getFileState().buildChanges(getRecords(), baseRecords));
        otherChanges.addAll(notices);
        findFrozenWarning(head)
                .ifPresent(warning -> otherChanges.add(new Change.Notify(Notice.FROZEN_ROWS, Optional.of(warning))));
        return new PreparedLoad(table, base, getRecords(), swap, changed, oldest, Optional.of(work), otherChanges);
    }

    /** Names the dependents that keep results of rows which this commit removes, if there are any. */
    Optional<String> findFrozenWarning(Directory head) {
        if (removedRanges.isEmpty() || Times.isLimit(head.marks().getCompleteFrom())) {
            return Optional.empty();
        }
        Warehouse warehouse = context.warehouse();
        List<String> names = FrozenDependents.find(
                warehouse.getCatalogLog().getCached(),
                table,
                new TimeRanges(removedRanges),
                other -> warehouse.getLog(other).getWithinLease());
        return names.isEmpty()
                ? Optional.empty()
                : Optional.of("Rows were retracted or replaced in '" + table.name() + "', but frozen ranges of "
                        + String.join(", ", names)
                        + " keep their results, because the other rows that they were computed from have expired.");
    }

    /** Rewrites {@code object} without the removed rows; empty if it holds none of them. */
    private Optional<List<DataObject>> rewriteRemainder(DataObject object) {
        if (LandedObjects.isLanded(object)) {
            return Optional.of(List.of());
        }
        try (OpenRelation rows = openObjects(List.of(object))) {
            long removedRowCount = removedRows.countRows(session, rows.sql());
            if (removedRowCount == 0) {
                return Optional.empty();
            }
            return Optional.of(
                    removedRowCount == object.rows()
                            ? List.of()
                            : staging.writeRows(
                                    session,
                                    table,
                                    removedRows.selectOthers(rows.sql()),
                                    object.rows() - removedRowCount));
        }
    }

    /** The partitions whose rows differ. If the old rows are unavailable, as in a view, or too many to compare, all that the files span. */
    private TimeRanges findChangedPartitions(List<DataObject> affectedObjects) {
        if (affectedObjects.isEmpty()) {
            return addedPartitions;
        }
        TimeRanges spanned = addedPartitions.union(table.getPartitioning().roundOutward(new TimeRanges(removedRanges)));
        if (Stream.concat(affectedObjects.stream(), addedObjects.stream()).anyMatch(LandedObjects::isLanded)) {
            return spanned;
        }
        try (OpenRelation before = openObjects(affectedObjects)) {
            return UpdateSql.findChangedPartitions(
                    session, table, removedRows.selectMatching(before.sql()), staging.buildScan(columns, addedObjects));
        } catch (FreshetException e) {
            if (e.code() != ErrorCode.OUT_OF_MEMORY) {
                throw e;
            }
            return spanned;
        }
    }

    private OpenRelation openObjects(List<DataObject> objects) {
        return context.reader().open(table.schema(), columns, objects, TimeRanges.ALL);
    }
}
