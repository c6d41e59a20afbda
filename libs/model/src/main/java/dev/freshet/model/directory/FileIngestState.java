package dev.freshet.model.directory;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.time.TimeRanges;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;

/**
 * The files that a raw table has processed. Its size does not grow with their number, because ingest moves the records into
 * {@code archive} from time to time.
 *
 * @param nextFileId the id of the next new record; see {@link FileIds}
 * @param recentRecords the records written since the last archiving, which shadow the archived ones
 * @param problemFiles the records that have a {@link FileProblem}, by file number; of the archived ones, only the newest
 * @param lastReloadVersion no later version of the table has marked a file for reloading
 */
public record FileIngestState(
        long nextFileId,
        FileRecordIndex recentRecords,
        FileArchive archive,
        PMap<Long, FileRecord> problemFiles,
        FileTotals totals,
        long lastReloadVersion)
        implements IngestState {
    public static final FileIngestState EMPTY =
            new FileIngestState(0, FileRecordIndex.EMPTY, FileArchive.EMPTY, HashTreePMap.empty(), FileTotals.ZERO, 0);

    private static final int MAX_ARCHIVED_PROBLEM_COUNT = 1_000;

    /** The part of a checkpoint that cannot be derived from the recent records, once some are archived. */
    public record ArchiveSummary(
            @JsonProperty("archive") FileArchive archive,
            @JsonProperty("problemFiles") List<FileRecord> problemFiles,
            @JsonProperty("totals") FileTotals totals) {}

    /** Restores the state of a checkpoint at {@code version}. */
    public static FileIngestState of(
            long nextFileId, List<FileRecord> recentFiles, Optional<ArchiveSummary> summary, long version) {
        FileIngestState state = EMPTY.withRecords(recentFiles, version);
        return new FileIngestState(
                Math.max(nextFileId, state.nextFileId),
                state.recentRecords,
                summary.map(ArchiveSummary::archive).orElse(FileArchive.EMPTY),
                summary.map(stored -> indexByNumber(stored.problemFiles().stream()))
                        .orElse(state.problemFiles),
                summary.map(ArchiveSummary::totals).orElse(state.totals),
                version);
    }

    public List<DataObject> getSegments() {
        return archive.segments();
    }

    public Optional<ArchiveSummary> summarizeArchive() {
        return getSegments().isEmpty()
                ? Optional.empty()
                : Optional.of(new ArchiveSummary(archive, List.copyOf(problemFiles.values()), totals));
    }

    /** The union of {@link FileRecord#findUnreloadedRange} over all records, or a superset of it. */
    public TimeRanges findUnreloadedRanges() {
        return new TimeRanges(Stream.concat(
                        archive.unreloadedRange().stream(),
                        recentRecords.stream().flatMap(file -> file.findUnreloadedRange().stream()))
                .toList());
    }

    /** The changes that store {@code files}. {@code records} are all records of this state. */
    public List<Change> buildChanges(List<FileRecord> files, FileRecords records) {
        List<FileRecord> archived = files.stream()
                .filter(file -> recentRecords.findById(file.id()).isEmpty())
                .flatMap(file -> records.findById(file.id()).stream())
                .toList();
        return archived.isEmpty()
                ? List.of(new Change.RecordFiles(files))
                : List.of(new Change.UnarchiveFiles(archived), new Change.RecordFiles(files));
    }

    /** Whether no record was written or archived between {@code base} and this state. It may be false although none was. */
    public boolean hasSameRecords(FileIngestState base) {
        return recentRecords.equals(base.recentRecords) && archive.equals(base.archive);
    }

    /** Whether {@code files}, which were derived from the earlier state {@code base}, depend on nothing that has changed since. */
    public boolean canCommit(List<FileRecord> files, FileIngestState base) {
        if (!archive.equals(base.archive)
                || (nextFileId != base.nextFileId && files.stream().anyMatch(file -> file.id() >= base.nextFileId))) {
            return false;
        }
        if (hasSameRecords(base)) {
            return true;
        }
        Set<FileKey> keys = new HashSet<>();
        for (FileRecord file : files) {
            if (hasChanged(file.id(), base)
                    || file.duplicateOf()
                            .filter(original -> hasChanged(original, base))
                            .isPresent()) {
                return false;
            }
            keys.addAll(FileKey.listKeys(file));
            keys.add(FileKey.ofOriginal(file.id()));
        }
        return keys.stream().allMatch(key -> recentRecords.findByKey(key).equals(base.recentRecords.findByKey(key)));
    }

    /** The earlier versions of {@code files}, if they have any, must be among the recent records. */
    FileIngestState withRecords(List<FileRecord> files, long version) {
        long nextId = nextFileId;
        FileRecordIndex index = recentRecords;
        PMap<Long, FileRecord> problems = problemFiles;
        FileTotals sums = totals;
        long reloadVersion = lastReloadVersion;
        for (FileRecord file : files) {
            long number = FileIds.getFileNumber(file.id());
            nextId = Math.max(nextId, FileIds.next(file.id()));
            sums = index.findById(file.id()).map(sums::minus).orElse(sums).plus(file);
            index = index.plus(file);
            problems = FileProblem.of(file).isEmpty() ? problems.minus(number) : problems.plus(number, file);
            reloadVersion = file.revision() == FileRecord.RELOAD_REVISION ? version : reloadVersion;
        }
        return new FileIngestState(nextId, index, archive, problems, sums, reloadVersion);
    }

    FileIngestState withNextFileId(long id) {
        return new FileIngestState(
                Math.max(id, nextFileId), recentRecords, archive, problemFiles, totals, lastReloadVersion);
    }

    FileIngestState withUnarchivedRecords(List<FileRecord> files) {
        FileRecordIndex index = recentRecords;
        for (FileRecord file : files) {
            index = index.plus(file);
        }
        return new FileIngestState(nextFileId, index, archive, problemFiles, totals, lastReloadVersion);
    }

    /** {@code added} holds the recent records, and the unshadowed records of the segments with {@code removedKeys}. */
    FileIngestState withArchivedRecords(List<String> removedKeys, List<DataObject> added) {
        List<DataObject> segments = Stream.concat(
                        getSegments().stream().filter(segment -> !removedKeys.contains(segment.key())), added.stream())
                .toList();
        Stream<FileRecord> newestProblems = problemFiles.values().stream()
                .sorted(Comparator.comparing(FileRecord::loadedAt)
                        .thenComparingLong(FileRecord::id)
                        .reversed())
                .limit(MAX_ARCHIVED_PROBLEM_COUNT);
        return new FileIngestState(
                nextFileId,
                FileRecordIndex.EMPTY,
                new FileArchive(segments, findUnreloadedRanges().findSpan()),
                indexByNumber(newestProblems),
                totals,
                lastReloadVersion);
    }

    private boolean hasChanged(long id, FileIngestState base) {
        return !recentRecords.findById(id).equals(base.recentRecords.findById(id));
    }

    private static PMap<Long, FileRecord> indexByNumber(Stream<FileRecord> files) {
        return HashTreePMap.from(
                files.collect(Collectors.toMap(file -> FileIds.getFileNumber(file.id()), file -> file)));
    }
}
