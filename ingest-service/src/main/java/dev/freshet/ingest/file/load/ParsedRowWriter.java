package dev.freshet.ingest.file.load;

import dev.freshet.formats.FileOutcome;
import dev.freshet.formats.FileRowFilter;
import dev.freshet.formats.RejectColumns;
import dev.freshet.ingest.feed.IngestContext;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.Notice;
import dev.freshet.model.feed.LandedObjects;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.tables.FeedLoader;
import dev.freshet.tables.OpenRelation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Adds the outcome of parsing a batch to its transaction: rows, rejects and records. */
final class ParsedRowWriter {
    private final IngestContext context;
    private final LoadTransaction transaction;
    private final Feed feed;
    private final Map<Long, FileRecord> recordsById = new HashMap<>();

    ParsedRowWriter(IngestContext context, LoadTransaction transaction) {
        this.context = context;
        this.transaction = transaction;
        this.feed = transaction.getTable().findFeed().orElseThrow();
    }

    /** {@code parsed} has an outcome for each step whose path is not in {@code extractionErrors}. */
    void addParsedFiles(
            List<ParseStep> steps, Optional<FeedLoader.ParsedFiles> parsed, Map<String, String> extractionErrors) {
        Optional<DataObject> rejects = parsed.flatMap(FeedLoader.ParsedFiles::rejects);
        transaction.getStaging().upload(rejects.stream().toList());
        List<DataObject> viewEntries = new ArrayList<>();
        for (ParseStep step : steps) {
            String extractionError = extractionErrors.get(step.file().getPath());
            FileOutcome outcome = extractionError != null
                    ? new FileOutcome.Failed(extractionError)
                    : Objects.requireNonNull(
                            parsed.orElseThrow().files().get(step.record().id()));
            FileRecord record = outcome instanceof FileOutcome.Read read
                    ? addRows(step, read, rejects.filter(object -> read.rejected() > 0))
                    : transaction.addFailure(step.record(), ((FileOutcome.Failed) outcome).error());
            recordsById.put(record.id(), record);
            if (record.view() && record.rows() > 0) {
                viewEntries.add(LandedObjects.of(transaction.getBase(), record));
            }
        }
        parsed.ifPresent(
                files -> transaction.addObjects(feed.load() ? files.objects() : viewEntries, files.partitions()));
    }

    /** Records a copy of the parsed file {@code originalId}. If that failed or has no rows, the copy gets the same outcome. */
    void addCopy(ParseStep copy, long originalId) {
        FileRecord original = Objects.requireNonNull(recordsById.get(originalId));
        if (original.error().isPresent()) {
            transaction.addFailure(copy.record(), original.error().get());
            return;
        }
        transaction.removeAllRows(copy.record());
        transaction.addRecord(
                original.rows() + original.rejected() == 0
                        ? copy.toLoadedRecord(
                                new FileOutcome.Read(0, 0, 0, Optional.empty(), original.drift()),
                                Optional.empty(),
                                original.view())
                        : copy.record()
                                .markDuplicate(
                                        originalId,
                                        copy.file().content().hash(),
                                        copy.file().content().bytes(),
                                        copy.file().log()));
    }

    private FileRecord addRows(ParseStep step, FileOutcome.Read read, Optional<DataObject> rejects) {
        switch (step.mode()) {
            case REPLACE_ALL -> transaction.removeAllRows(step.record());
            case REPLACE_LATEST -> transaction.removeLatestRows(step.record());
            case APPEND -> {}
        }
        if (isRotatedLog(step, read)) {
            transaction.addNotice(
                    Notice.LOG_ROTATED,
                    step.record().path()
                            + " had only been growing, and was replaced by content that shares no row with it, as in a log rotation. Its "
                            + step.record().rows()
                            + " earlier rows were removed. To keep the rows of a log, set `on_change: append`.");
        }
        FileRecord record = step.toLoadedRecord(
                read,
                step.mode() == ParseStep.Mode.APPEND ? mergeRejects(step.record(), rejects) : rejects,
                !feed.load());
        transaction.addRecord(record);
        return record;
    }

    /** A correction overlaps the earlier rows in time. Without a time column, any overwrite of a growing file counts. */
    private static boolean isRotatedLog(ParseStep step, FileOutcome.Read read) {
        Optional<TimeRange> earlier = step.record().range();
        return step.file().relation() == FetchedFile.Relation.DIFFERENT
                && step.record().grownAt().isPresent()
                && earlier.isPresent()
                && read.range()
                        .filter(range -> range.isBounded()
                                && range.overlaps(earlier.get())
                                && range.start().isBefore(earlier.get().getLastInstant()))
                        .isEmpty();
    }

    /** A record has one object of rejects, so the rejects of a log's new lines are merged with its earlier ones. */
    private Optional<DataObject> mergeRejects(FileRecord record, Optional<DataObject> rejects) {
        Optional<DataObject> earlier = record.rejects();
        if (earlier.isEmpty() || rejects.isEmpty()) {
            return rejects.or(() -> earlier);
        }
        FileRowFilter ownRows = new FileRowFilter(new TreeSet<>(), new TreeSet<>(Set.of(record.id())));
        try (OpenRelation both = context.reader()
                .open(Schema.EMPTY, RejectColumns.COLUMNS, List.of(earlier.get(), rejects.get()), TimeRanges.ALL)) {
            Optional<DataObject> merged = transaction
                    .getStaging()
                    .writeSingleObject(
                            transaction.getSession(), ownRows.selectMatching(both.sql()), RejectColumns.COLUMNS);
            transaction.getStaging().upload(merged.stream().toList());
            return merged;
        }
    }
}
