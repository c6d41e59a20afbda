package dev.freshet.ingest.file.load;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.ingest.feed.IngestContext;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileKey;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.FileRecords;
import dev.freshet.model.directory.Notice;
import dev.freshet.model.directory.UpdateMethod;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.feed.PreparedLoad;
import dev.freshet.store.log.CommitOutcome;
import dev.freshet.store.log.TableLog;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Removes the rows of files from a raw table, on any replica. Thread-safe. */
public final class FileRetractor {
    private static final int MAX_ATTEMPT_COUNT = 8;

    /**
     * The result of a retraction.
     *
     * @param version the table's version without the rows
     * @param warning names the dependents whose frozen ranges the retraction cannot reach
     */
    public record RetractionResult(
            @JsonProperty("files") int files,
            @JsonProperty("rows") long rows,
            @JsonProperty("version") long version,
            @JsonProperty("warning") Optional<String> warning) {}

    private final IngestContext context;

    public FileRetractor(IngestContext context) {
        this.context = context;
    }

    /** Retracts the file at {@code path}, or all files under it if it ends in {@code /}. Idempotent. */
    public RetractionResult retractFiles(Table table, String path) {
        TableLog log = context.warehouse().getLog(table);
        for (int attempt = 0; attempt < MAX_ATTEMPT_COUNT; attempt++) {
            log.commit(head -> PreparedLoad.proposeRevision(table, head));
            Directory base = log.getCached();
            List<FileRecord> files = findFiles(table, context.fileRecords().openRecords(base), path).stream()
                    .filter(file -> file.state() != FileRecord.State.RETRACTED)
                    .toList();
            if (files.isEmpty()) {
                return new RetractionResult(0, 0, base.version(), Optional.empty());
            }
            if (commitRetraction(table, base, files) instanceof CommitOutcome.Committed won) {
                return new RetractionResult(
                        Math.toIntExact(
                                files.stream().map(FileRecord::path).distinct().count()),
                        files.stream().mapToLong(FileRecord::rows).sum(),
                        won.directory().version(),
                        won.directory().marks().notices().stream()
                                .filter(notice -> notice.kind().equals(Notice.FROZEN_ROWS)
                                        && !base.marks().notices().contains(notice))
                                .map(Notice::message)
                                .findFirst());
            }
        }
        throw new FreshetException(
                ErrorCode.CONFLICT, "'" + path + "' or its table kept changing while it was retracted; try again.");
    }

    private CommitOutcome commitRetraction(Table table, Directory base, List<FileRecord> files) {
        Instant now = context.clock().instant();
        try (LoadTransaction transaction = new LoadTransaction(context, table, base)) {
            for (FileRecord file : files) {
                transaction.removeAllRows(file);
                transaction.addRecord(file.markRetracted(now));
            }

            return transaction.commit(transaction::getUnchangedLimits, now, now, UpdateMethod.RETRACT);
        }
    }

    private static List<FileRecord> findFiles(Table table, FileRecords records, String path) {
        List<FileRecord> files = path.endsWith("/")
                ? records.stream()
                        .filter(file -> ("/" + file.path()).startsWith(path.equals("/") ? "/" : "/" + path))
                        .toList()
                : Stream.of(FileKey.ofPath(path), FileKey.ofSupersededPath(path))
                        .flatMap(key -> records.findByKey(key).stream())
                        .toList();
        if (files.isEmpty()) {
            throw new FreshetException(
                    ErrorCode.FILE_NOT_FOUND,
                    "The table '" + table.name() + "' has loaded no file at '" + path + "'. Paths are relative to the"
                            + " landing root; system.files lists them.");
        }
        return files;
    }
}
