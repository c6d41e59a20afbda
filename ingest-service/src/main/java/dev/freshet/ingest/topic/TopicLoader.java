package dev.freshet.ingest.topic;

import com.google.common.collect.Lists;
import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.formats.FeedFile;
import dev.freshet.formats.FileOutcome;
import dev.freshet.formats.RejectColumns;
import dev.freshet.formats.parser.Message;
import dev.freshet.ingest.feed.CommitOutcomes;
import dev.freshet.ingest.feed.IngestContext;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.KeyLog;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.Notice;
import dev.freshet.model.directory.UpdateMethod;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.model.topic.PartitionOffsets;
import dev.freshet.model.topic.RecordPosition;
import dev.freshet.model.topic.TopicLoad;
import dev.freshet.store.log.CommitOutcome;
import dev.freshet.tables.FeedLoader;
import dev.freshet.tables.ObjectStager;
import dev.freshet.tables.OpenRelation;
import dev.freshet.tables.TableWriter;
import dev.freshet.tables.feed.RowTimeLimits;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a batch of records into objects, and commits them with the batch's offsets. Thread-safe. */
final class TopicLoader {
    /** Each costs a bisection of the batch. More suggest a fault of the definition, so the table fails instead. */
    private static final int MAX_ENGINE_REJECTS = 32;

    private static final int MAX_REJECT_OBJECTS = 8;
    private static final int MAX_RETAINED_REJECTS = 100_000;

    /** The slices of a batch are parsed in parallel. */
    private static final int MESSAGES_PER_SLICE = 20_000;

    private static final String POSITION = Column.FILE_ID.name();

    private final IngestContext context;
    private final FeedLoader parser;

    TopicLoader(IngestContext context, Path scratchDirectory) {
        this.context = context;
        this.parser = new FeedLoader(new SqlValidator(context.engine()), scratchDirectory);
    }

    /**
     * Returns false if a concurrent commit invalidated the batch, which must then be read again.
     *
     * @param endOffsets the last stable offsets of at least the batch's partitions
     * @param marks gives the changes of the marks that follow from a directory with the new offsets
     */
    boolean loadBatch(
            Table table,
            TopicBatch batch,
            Map<Integer, Long> endOffsets,
            Instant arrivedAt,
            Function<Directory, List<Change>> marks) {
        try (SqlSession session = context.engine().openSession();
                ObjectStager stager = context.writer().createStager(batch.getBase())) {
            Transaction transaction = new Transaction(table, batch, session, stager);
            TopicLoad load = transaction.prepareLoad(endOffsets, arrivedAt);
            Function<Directory, List<Change>> marksAndNotices =
                    marks.andThen(changes -> Stream.concat(changes.stream(), transaction.notices.stream())
                            .toList());
            return !(CommitOutcomes.requireKnown(
                            context.warehouse().getLog(table).commit(head -> load.decide(head, marksAndNotices)))
                    instanceof CommitOutcome.Conflict);
        }
    }

    /** The work on one batch. */
    private final class Transaction {
        private final Table table;
        private final TopicBatch batch;
        private final Directory base;
        private final SqlSession session;
        private final ObjectStager stager;
        private final List<Column> columns;
        private final List<DataObject> removed = new ArrayList<>();
        private final List<DataObject> remainders = new ArrayList<>();
        private final List<Change> notices = new ArrayList<>();
        private final Instant startedAt = context.clock().instant();
        private int engineRejectCount;

        Transaction(Table table, TopicBatch batch, SqlSession session, ObjectStager stager) {
            this.table = table;
            this.batch = batch;
            this.base = batch.getBase();
            this.session = session;
            this.stager = stager;
            this.columns = TableWriter.getStoredColumns(table, table.schema());
        }

        TopicLoad prepareLoad(Map<Integer, Long> endOffsets, Instant arrivedAt) {
            List<Message> messages = batch.getLiveMessages();
            FeedLoader.ParsedFiles loaded = stageOrReject(messages);
            List<DataObject> batchObjects = batch.getKeyChanges().isEmpty()
                    ? loaded.objects()
                    : resolveKeyChanges(loaded.objects(), endOffsets);
            removeRows(messages);
            List<DataObject> added =
                    Stream.concat(remainders.stream(), batchObjects.stream()).toList();
            stager.upload(added);
            TimeRanges changed = loaded.partitions()
                    .union(table.getPartitioning()
                            .roundOutward(new TimeRanges(
                                    removed.stream().map(DataObject::range).toList())));
            Optional<List<DataObject>> rejects = loaded.rejects().map(this::appendRejects);
            Instant now = context.clock().instant();
            Commit.WorkStatistics work = new Commit.WorkStatistics(
                    changed,
                    batch.getRecordCount() + DataObject.countRows(removed),
                    DataObject.countRows(added),
                    Duration.between(Times.min(arrivedAt, startedAt), startedAt),
                    Duration.between(startedAt, now),
                    UpdateMethod.LOAD);
            return new TopicLoad(
                    table,
                    base,
                    batch.buildOffsets(endOffsets, findNewestRows(loaded.objects(), now), now),
                    new Change.ReplaceObjects(
                            removed.stream().map(DataObject::key).toList(), added),
                    changed,
                    rejects,
                    loaded.objects().stream()
                            .map(object -> object.range().start())
                            .reduce(Times.END, Times::min),
                    !batch.getNewTruncations().isEmpty(),
                    work);
        }

        /** An engine error fails a whole slice, whose other rows must not be lost. The messages that cause it become rejects. */
        private FeedLoader.ParsedFiles stageOrReject(List<Message> messages) {
            FeedLoader.ParsedFiles loaded = stageMessages(messages);
            Optional<String> error = findSliceError(loaded);
            if (error.isEmpty()) {
                return loaded;
            }
            loaded = stageMessages(rejectFailingMessages(messages, error.get()));
            error = findSliceError(loaded);
            if (error.isPresent()) {
                throw new FreshetException(ErrorCode.CANNOT_UPDATE, "Cannot load a batch of records. " + error.get());
            }
            return loaded;
        }

        /** Bisects {@code messages}, which fail together with {@code error}. */
        private List<Message> rejectFailingMessages(List<Message> messages, String error) {
            if (messages.size() == 1) {
                if (++engineRejectCount > MAX_ENGINE_REJECTS) {
                    throw new FreshetException(
                            ErrorCode.CANNOT_UPDATE,
                            "The definition's SQL fails on more than " + MAX_ENGINE_REJECTS
                                    + " records of one batch; correct it. " + error);
                }
                Message message = messages.get(0);
                return List.of(
                        new Message(message.position(), message.value(), message.metadata(), Optional.of(error)));
            }
            List<Message> result = new ArrayList<>();
            for (List<Message> half : Lists.partition(messages, (messages.size() + 1) / 2)) {
                result.addAll(findSliceError(stageMessages(half))
                        .map(cause -> rejectFailingMessages(half, cause))
                        .orElse(half));
            }
            return result;
        }

        private Optional<String> findSliceError(FeedLoader.ParsedFiles loaded) {
            return loaded.files().values().stream()
                    .filter(FileOutcome.Failed.class::isInstance)
                    .map(outcome -> ((FileOutcome.Failed) outcome).error())
                    .findFirst();
        }

        private FeedLoader.ParsedFiles stageMessages(List<Message> messages) {
            if (messages.isEmpty()) {
                return new FeedLoader.ParsedFiles(List.of(), Optional.empty(), TimeRanges.NONE, Map.of());
            }
            // A record that is read again was on time when it first arrived.
            Optional<Instant> lateBefore =
                    batch.isReload() ? Optional.empty() : base.marks().safeEdge();
            String topic =
                    table.findFeed().flatMap(Feed::topic).orElseThrow().topic().name();
            List<FeedFile> inputs = new ArrayList<>();
            for (List<Message> slice : Lists.partition(
                    messages.stream()
                            .sorted(Comparator.comparingLong(Message::position))
                            .toList(),
                    MESSAGES_PER_SLICE)) {
                inputs.add(FeedFile.ofMessages(inputs.size(), topic, slice, lateBefore));
            }
            return parser.load(session, stager, table, inputs, RowTimeLimits.getLimits(table, base, startedAt));
        }

        private List<DataObject> resolveKeyChanges(List<DataObject> objects, Map<Integer, Long> endOffsets) {
            KeyChangeResolver resolver = new KeyChangeResolver(session, table.schema());
            try (OpenRelation stored =
                    openObjects(base.getWorkingContents().objects().getAll())) {
                String rows = resolver.resolveKeyChanges(
                        batch.getKeyChanges(), stored.sql(), stager.buildScan(columns, objects));
                if (resolver.hasMissingValue() || batch.mayPrecedeUnreadRecords(endOffsets)) {
                    notices.add(
                            new Change.Notify(
                                    Notice.UNCHANGED_VALUE,
                                    Optional.of(
                                            "A key changed in an event that omitted a large column, and the old key's last row may not have been loaded, so that column may be NULL or outdated. Set REPLICA IDENTITY FULL on the source table, and snapshot it again.")));
                }
                return stager.writeRows(session, table, rows, DataObject.countRows(objects));
            }
        }

        /** Removes the stored rows that a truncate event deletes, and those of the records that are read again. */
        private void removeRows(List<Message> messages) {
            List<String> conditions = new ArrayList<>();
            Set<DataObject> candidates = new LinkedHashSet<>();
            for (PartitionOffsets.Truncation truncation : batch.getNewTruncations()) {
                String landedAt = Sql.formatTimestamp(truncation.landedAt());
                conditions.add(KeyLog.LANDED_AT + " < " + landedAt + " OR (" + KeyLog.LANDED_AT + " = " + landedAt
                        + " AND " + KeyLog.ORIGIN + " = " + truncation.partition() + " AND " + KeyLog.POSITION + " < "
                        + truncation.offset() + ")");
                candidates.addAll(base.getWorkingContents()
                        .objects()
                        .findOverlapping(TimeRanges.before(truncation.landedAt().plus(Times.TICK))));
            }
            if (batch.isReload() && !messages.isEmpty()) {
                String positions = session.createTempTable(
                        List.of(Column.FILE_ID), messages.stream().map(message -> List.of(message.position())));
                conditions.add(POSITION + " IN (" + positions + ")");
                LongSummaryStatistics bounds =
                        messages.stream().mapToLong(Message::position).summaryStatistics();
                base.getWorkingContents().objects().getAll().stream()
                        .filter(object -> mayContain(object, bounds))
                        .forEach(candidates::add);
            }
            String condition = "(" + String.join(") OR (", conditions) + ")";
            for (DataObject object : candidates) {
                try (OpenRelation rows = openObjects(List.of(object))) {
                    long matchCount = session.queryOne(
                            "SELECT count(*) FROM (" + rows.sql() + ") WHERE " + condition, row -> row.getLong(1));
                    if (matchCount > 0) {
                        removed.add(object);
                        remainders.addAll(stager.writeRows(
                                session,
                                table,
                                "SELECT * FROM (" + rows.sql() + ") WHERE NOT (" + condition + ")",
                                object.rows() - matchCount));
                    }
                }
            }
        }

        private List<DataObject> appendRejects(DataObject batchRejects) {
            stager.upload(List.of(batchRejects));
            List<DataObject> objects =
                    new ArrayList<>(base.findTopicOffsets().orElseThrow().rejects());
            objects.add(batchRejects);
            if (objects.size() <= MAX_REJECT_OBJECTS) {
                return objects;
            }
            // The older objects are merged only once the recent ones are as large, so a reject is rewritten a bounded
            // number of times.
            int firstMerged = objects.get(0).rows() > DataObject.countRows(objects.subList(1, objects.size())) ? 1 : 0;
            try (OpenRelation rows = context.reader()
                    .open(
                            Schema.EMPTY,
                            RejectColumns.COLUMNS,
                            objects.subList(firstMerged, objects.size()),
                            TimeRanges.ALL)) {
                DataObject merged = stager.writeSingleObject(
                                session,
                                "SELECT * FROM (" + rows.sql() + ") ORDER BY " + POSITION + " DESC LIMIT "
                                        + MAX_RETAINED_REJECTS,
                                RejectColumns.COLUMNS)
                        .orElseThrow();
                stager.upload(List.of(merged));
                return firstMerged == 0 ? List.of(merged) : List.of(objects.get(0), merged);
            }
        }

        /** By partition, the time of the newest row that is not ahead of the clock. Only the safe edge needs it. */
        private Map<Integer, Instant> findNewestRows(List<DataObject> objects, Instant now) {
            if (objects.isEmpty() || table.findFeed().flatMap(Feed::lateness).isEmpty()) {
                return Map.of();
            }
            String time = Sql.quoteIdentifier(table.schema().time().orElseThrow());
            return session
                    .queryList(
                            "SELECT " + RecordPosition.buildPartitionSql(POSITION) + ", epoch_us(max(" + time
                                    + ")) FROM (" + stager.buildScan(columns, objects) + ") WHERE " + time + " <= "
                                    + Sql.formatTimestamp(now.plus(DataObject.CLOCK_TOLERANCE)) + " GROUP BY 1",
                            row -> Map.entry(
                                    (int) row.getLong(1),
                                    Times.min(now.truncatedTo(ChronoUnit.MICROS), Times.ofMicros(row.getLong(2)))))
                    .stream()
                    .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        }

        private OpenRelation openObjects(List<DataObject> objects) {
            return context.reader().open(table.schema(), columns, objects, TimeRanges.ALL);
        }
    }

    private static boolean mayContain(DataObject object, LongSummaryStatistics positions) {
        DataObject.ColumnStatistics statistics = object.statistics().get(Column.FILE_ID.id());
        return statistics == null
                || (statistics.min().map(Long::parseLong).orElse(Long.MIN_VALUE) <= positions.getMax()
                        && statistics.max().map(Long::parseLong).orElse(Long.MAX_VALUE) >= positions.getMin());
    }
}
