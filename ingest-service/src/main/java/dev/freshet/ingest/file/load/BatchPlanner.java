package dev.freshet.ingest.file.load;

import com.google.common.collect.Iterables;
import dev.freshet.formats.FileOutcome;
import dev.freshet.ingest.file.load.FetchedFile.Relation;
import dev.freshet.landing.LandedFile;
import dev.freshet.landing.LandingArea;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.directory.FileIds;
import dev.freshet.model.directory.FileKey;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.FileRecords;
import dev.freshet.model.time.Times;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Decides what a batch does with each file: parse it, record it as a duplicate, or move the record of a rotated log to its
 * path. Changes that need no parsing go straight into the transaction. Not thread-safe.
 */
final class BatchPlanner {
    private final Table table;
    private final Feed feed;
    private final FilePattern pattern;
    private final FileRecords committed;
    private final Optional<Instant> safeEdge;
    private final LoadTransaction transaction;
    private final LandingArea landing;
    private final FileFetcher fetcher;
    private final Instant now;
    private final PlannedRecords records;
    private final OriginalFinder originals;

    private final Map<Long, ParseStep> parseSteps = new LinkedHashMap<>();
    private final Map<ParseStep, Long> copiesOfParsedFiles = new LinkedHashMap<>();
    private final List<BatchLoader.UnchangedFile> unchangedFiles = new ArrayList<>();
    private final Set<String> postponedPaths = new HashSet<>();
    private final List<Long> supersededIds = new ArrayList<>();
    private long nextFileId;

    BatchPlanner(
            Table table,
            FilePattern pattern,
            LoadTransaction transaction,
            LandingArea landing,
            FileFetcher fetcher,
            Instant now) {
        this.table = table;
        this.feed = table.findFeed().orElseThrow();
        this.pattern = pattern;
        this.committed = transaction.getBaseRecords();
        this.safeEdge = transaction.getBase().marks().safeEdge();
        this.transaction = transaction;
        this.landing = landing;
        this.fetcher = fetcher;
        this.now = now;
        this.records = new PlannedRecords(committed);
        this.originals = new OriginalFinder(table, pattern, records, landing);
        this.nextFileId = transaction.getFirstFileId();
    }

    List<ParseStep> getParseSteps() {
        return parseSteps.values().stream()
                .sorted(Comparator.comparingLong(step -> step.record().id()))
                .toList();
    }

    /** The files that equal a file of {@link #getParseSteps}, with its id. Their records depend on its outcome. */
    Map<ParseStep, Long> getCopiesOfParsedFiles() {
        return copiesOfParsedFiles;
    }

    List<BatchLoader.UnchangedFile> getUnchangedFiles() {
        return unchangedFiles;
    }

    /** The files that continue a file of {@link #getParseSteps}, and so have to wait for the next batch. */
    Set<String> getPostponedPaths() {
        return postponedPaths;
    }

    void planDeletion(FileRecord record) {
        for (FileRecord deleted :
                Iterables.concat(List.of(record), committed.findByKey(FileKey.ofSupersededPath(record.path())))) {
            transaction.removeAllRows(deleted);
            putRecord(deleted.markDeleted(now));
        }
    }

    void planFailure(LandedFile file, String cause) {
        FileRecord record = committed.findByPath(file.path()).orElseGet(() -> createRecord(file.path()));
        records.put(transaction.addFailure(observe(record, file, file.signature()), cause));
    }

    /** Call it once, after the deletions and failures. {@code files} are sorted by path. */
    void planFiles(List<FetchedFile> files) throws IOException {
        Map<FetchedFile, FileRecord> newContents = new LinkedHashMap<>();
        for (FetchedFile file : files) {
            Optional<FileRecord> record = committed.findByPath(file.getPath());
            if (record.isEmpty() || !planKnownContent(file, record.get())) {
                // Ids follow the order of paths, which is the order of the rows in objects.
                newContents.put(
                        file, record.flatMap(this::releaseContent).orElseGet(() -> createRecord(file.getPath())));
            }
        }
        List<FetchedFile> ordered = new ArrayList<>(newContents.keySet());
        // A log is planned before the files that continue it.
        ordered.sort(Comparator.comparingLong(file -> file.content().bytes()));
        for (FetchedFile file : ordered) {
            planNewContent(file, Objects.requireNonNull(newContents.get(file)));
        }
        for (long id : supersededIds) {
            planMissedLines(records.findById(id).orElseThrow());
        }
    }

    /** Returns false, and plans nothing, if the file has to be compared with the contents of other paths. */
    private boolean planKnownContent(FetchedFile file, FileRecord record) {
        boolean isSame = file.relation() == Relation.SAME;
        // A view may have been read while its file held something else, so even the same content has to be stamped.
        if (isSame && (record.state() == FileRecord.State.RETRACTED || (isCurrent(record) && !record.view()))) {
            if (isCurrent(record) && record.hasHeldBackLine() != file.hasHeldBackLine()) {
                // The committed record is what sync reports the line from.
                putRecord(observe(record, file));
            } else {
                unchangedFiles.add(new BatchLoader.UnchangedFile(record, file.getRecordedSignature()));
            }
            return true;
        }
        if (!isAppendedTo(record) || file.relation() == Relation.DIFFERENT) {
            return false;
        }
        planContinuation(record, observe(record, file), file);
        return true;
    }

    /** Returns the record that the path's new content may reuse; empty if the earlier content keeps it. */
    private Optional<FileRecord> releaseContent(FileRecord record) {
        if (!isAppendedTo(record)) {
            records.put(record.markDeleted(now));
            return Optional.of(record);
        }
        putRecord(record.markSuperseded(now));
        supersededIds.add(record.id());
        return Optional.empty();
    }

    private void planNewContent(FetchedFile file, FileRecord record) throws IOException {
        boolean isSame = file.relation() == Relation.SAME;
        ParseStep step = new ParseStep(
                observe(record, file),
                file,
                isSame ? ParseStep.Mode.REPLACE_LATEST : ParseStep.Mode.REPLACE_ALL,
                record.contentHash().isEmpty() ? safeEdge : record.lateBefore());
        Optional<FileRecord> original = file.content().bytes() == 0 || (isSame && record.keptRows() > 0)
                ? Optional.empty()
                : findOriginal(file, record);
        if (original.isEmpty()) {
            addParseStep(step);
            return;
        }
        long extraBytes = file.content().bytes() - original.get().bytes();
        if (parseSteps.containsKey(original.get().id()) && extraBytes > 0) {
            postponedPaths.add(file.getPath());
        } else if (parseSteps.containsKey(original.get().id())) {
            copiesOfParsedFiles.put(step, original.get().id());
        } else if (extraBytes > 0 || (extraBytes == 0 && hasLostFile(original.get()))) {
            planMove(original.get(), file, record);
        } else {
            transaction.removeAllRows(record);
            putRecord(step.record()
                    .markDuplicate(
                            original.get().id(),
                            file.content().hash(),
                            file.content().bytes(),
                            file.log()));
        }
    }

    private Optional<FileRecord> findOriginal(FetchedFile file, FileRecord record) throws IOException {
        Optional<FileRecord> original = record.duplicateOf()
                .filter(id -> file.relation() == Relation.SAME && file.log().isPresent())
                .flatMap(records::findById)
                .filter(log -> log.rows() > 0 && log.bytes() > file.content().bytes());
        original = original.isPresent() ? original : originals.findLongerLog(file);
        return original.isPresent() ? original : originals.findPrefixRecord(file);
    }

    /** Whether an identical file has to take over {@code record}, so that its rows can be continued or read again. */
    private boolean hasLostFile(FileRecord record) {
        return record.isSuperseded()
                || ((FileRules.isAppendMode(feed) || record.revision() < table.revision())
                        && landing.findFile(record.path()).isEmpty());
    }

    /** Moves {@code original} to the path of {@code file}, where it displaces {@code displaced}. */
    private void planMove(FileRecord original, FetchedFile file, FileRecord displaced) throws IOException {
        if (committed.findById(displaced.id()).isPresent()) {
            transaction.removeAllRows(displaced);
            putRecord(displaced.markDeleted(now).markSuperseded(now));
        }
        if (!original.isSuperseded() && landing.findFile(original.path()).isPresent()) {
            // The file at the former path is now a shorter copy, or has been overwritten. The next listing finds out.
            putRecord(createRecord(original.path())
                    .markDuplicate(original.id(), "", 0, Optional.empty())
                    .markForReload());
        }
        FetchedFile continued = fetcher.continueLog(file, original);
        planContinuation(original, observe(original.moveTo(file.getPath()), continued), continued);
    }

    /** Loads the lines that were appended to a log just before it was rotated to a name outside the feed's pattern. */
    private void planMissedLines(FileRecord record) throws IOException {
        if (!record.isSuperseded()
                || !FileRules.isLineAppendable(feed)
                || landing.getDirectory().isEmpty()) {
            return;
        }
        for (LandedFile candidate : RotatedLogs.findCandidates(landing, pattern, record)) {
            Optional<FetchedFile> rotated =
                    fetcher.fetchRotatedLog(candidate, record).filter(file -> file.relation() == Relation.GROWN);
            if (rotated.isPresent()) {
                planContinuation(record, observe(record, rotated.get()), rotated.get());
                return;
            }
        }
    }

    /** {@code file} begins with the content of {@code earlier}, which becomes {@code record}. */
    private void planContinuation(FileRecord earlier, FileRecord record, FetchedFile file) {
        if (isCurrent(earlier) && file.relation() == Relation.SAME) {
            putRecord(record);
        } else if (isCurrent(earlier) && file.resumePoint().isPresent() && earlier.rows() > earlier.keptRows()) {
            addParseStep(new ParseStep(record, file, ParseStep.Mode.APPEND, safeEdge));
        } else {
            addParseStep(new ParseStep(record, file, ParseStep.Mode.REPLACE_LATEST, record.lateBefore()));
        }
    }

    private void addParseStep(ParseStep step) {
        parseSteps.put(step.record().id(), step);
        // The placeholder row makes the record a possible original for the files that are planned later.
        records.put(step.toLoadedRecord(
                new FileOutcome.Read(1, 0, 0, Optional.empty(), List.of()), Optional.empty(), false));
    }

    private void putRecord(FileRecord record) {
        records.put(record);
        transaction.addRecord(record);
    }

    private boolean isAppendedTo(FileRecord record) {
        return FileRules.isAppendMode(feed) && !record.view() && record.rows() + record.rejected() > 0;
    }

    private boolean isCurrent(FileRecord record) {
        return record.state() == FileRecord.State.LOADED && record.revision() == table.revision();
    }

    private FileRecord createRecord(String path) {
        FileRecord record = FileRecord.createUnread(path, nextFileId, now);
        nextFileId = FileIds.next(nextFileId);
        return record;
    }

    /** The same content keeps its arrival time, which orders the rows of a {@code primary_key}, even if the file was copied or renamed. */
    private FileRecord observe(FileRecord record, FetchedFile file) {
        if (file.relation() == Relation.SAME) {
            return record.withObservation(file.getRecordedSignature(), table.revision(), record.landedAt(), now);
        }
        return observe(record, file.file(), file.getRecordedSignature());
    }

    private FileRecord observe(FileRecord record, LandedFile file, String signature) {
        return record.withObservation(signature, table.revision(), Times.min(file.changedAt(), now), now);
    }
}
