package dev.freshet.model.directory;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * What a raw table stores about one landing file. It commits together with the file's rows, and is never removed.
 *
 * @param id the value of the hidden file column in the rows of its latest content; see {@link FileIds}
 * @param signature the file's metadata when it was last processed, which changes whenever the content may have
 * @param revision the revision of the table under which it was last processed
 * @param contentHash with {@code bytes}, identifies the content that was last loaded; empty if there is none
 * @param rows how many rows it has added to the table; a failed replacement leaves them in place
 * @param keptRows how many of those came from overwritten contents, which format 1 kept in the same record
 * @param lateBefore the safe edge when the file was first loaded, which also applies to its corrections
 * @param range spans its rows
 * @param rejects the object that holds its rejected rows, among those of other files
 * @param view whether its rows are read from the landing area instead of being stored
 * @param duplicateOf in state {@code DUPLICATE}, the id of the file whose rows stand for this one's
 * @param log present for a text file under {@code on_change: append}
 * @param grownAt when the content was last found to have grown at its end, unless it was overwritten since
 * @param supersededAt when {@code path} was overwritten under {@code on_change: append}. The rows stay, and the record
 *     moves to another path if the content appears there
 */
public record FileRecord(
        @JsonProperty("path") String path,
        @JsonProperty("id") long id,
        @JsonProperty("state") State state,
        @JsonProperty("signature") String signature,
        @JsonProperty("revision") long revision,
        @JsonProperty("contentHash") String contentHash,
        @JsonProperty("bytes") long bytes,
        @JsonProperty("rows") long rows,
        @JsonProperty("keptRows") long keptRows,
        @JsonProperty("rejected") long rejected,
        @JsonProperty("late") long late,
        @JsonProperty("lateBefore") Optional<Instant> lateBefore,
        @JsonProperty("range") Optional<TimeRange> range,
        @JsonProperty("rejects") Optional<DataObject> rejects,
        @JsonProperty("view") boolean view,
        @JsonProperty("error") Optional<String> error,
        @JsonProperty("drift") List<String> drift,
        @JsonProperty("landedAt") Instant landedAt,
        @JsonProperty("loadedAt") Instant loadedAt,
        @JsonProperty("duplicateOf") Optional<Long> duplicateOf,
        @JsonProperty("log") Optional<LogPosition> log,
        @JsonProperty("grownAt") Optional<Instant> grownAt,
        @JsonProperty("supersededAt") Optional<Instant> supersededAt) {
    /** A {@code revision} below every real one, which makes the file due to be read again. */
    public static final long RELOAD_REVISION = 0;

    /** Ends the {@code signature} while a last line is held back, so that it matches no version of the file, which stays due. */
    public static final String HELD_BACK_SUFFIX = " in part";

    public enum State {
        LOADED,
        FAILED,
        RETRACTED,
        /** Not loaded, because another file has the same content and captures. */
        DUPLICATE,
        /** Appears only in reports, and is never committed. */
        WAITING
    }

    /** The record of a file that has not been read. The other methods derive from it the record to commit. */
    public static FileRecord createUnread(String path, long id, Instant landedAt) {
        return new FileRecord(
                path,
                id,
                State.WAITING,
                "",
                0,
                "",
                0,
                0,
                0,
                0,
                0,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                false,
                Optional.empty(),
                List.of(),
                landedAt,
                landedAt,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }

    /** Whether the file ended in a line without a line break, which is not loaded. */
    public boolean hasHeldBackLine() {
        return state == State.LOADED && signature.endsWith(HELD_BACK_SUFFIX);
    }

    public boolean isSuperseded() {
        return supersededAt.isPresent();
    }

    /** The time in which the file had rows that reading it again has not restored, or cannot restore. A rejected row may have had any earlier time. */
    public Optional<TimeRange> findUnreloadedRange() {
        boolean isUnreloaded = revision == RELOAD_REVISION || keptRows > 0 || state == State.FAILED || isSuperseded();
        return range.filter(rowRange -> isUnreloaded)
                .map(rowRange -> rejected > 0 ? new TimeRange(Times.BEGINNING, rowRange.end()) : rowRange);
    }

    /** The record after the version of the file with {@code newSignature} was processed at {@code now}. */
    public FileRecord withObservation(String newSignature, long newRevision, Instant newLandedAt, Instant now) {
        return copy(fields -> {
            fields.signature = newSignature;
            fields.revision = newRevision;
            fields.landedAt = newLandedAt;
            fields.loadedAt = now;
        });
    }

    public FileRecord markForReload() {
        return copy(fields -> fields.revision = RELOAD_REVISION);
    }

    /** How the file is reported while a version of {@code size} bytes waits. */
    public FileRecord markWaiting(long size, Instant newLandedAt) {
        return copy(fields -> {
            fields.state = State.WAITING;
            fields.bytes = size;
            fields.error = Optional.empty();
            fields.landedAt = newLandedAt;
        });
    }

    /** How the file is reported: with the rows of {@code superseded}, an earlier content of its path. */
    public FileRecord plusRowsOf(FileRecord superseded) {
        return copy(fields -> {
            fields.rows += superseded.rows;
            fields.rejected += superseded.rejected;
            fields.late += superseded.late;
            fields.range =
                    Stream.concat(range.stream(), superseded.range.stream()).reduce(TimeRange::span);
        });
    }

    /** The file could not be read, and keeps the rows that it had. */
    public FileRecord markFailed(String cause) {
        return copy(fields -> {
            fields.state = State.FAILED;
            fields.error = Optional.of(cause);
            fields.duplicateOf = Optional.empty();
        });
    }

    /** The path has another content. A failure of the record concerned the path, and ends. */
    public FileRecord markSuperseded(Instant now) {
        return copy(fields -> {
            fields.state = state == State.FAILED ? State.LOADED : state;
            fields.error = Optional.empty();
            fields.supersededAt = Optional.of(now);
        });
    }

    /** The content is now at {@code newPath}. */
    public FileRecord moveTo(String newPath) {
        return copy(fields -> {
            fields.path = newPath;
            fields.supersededAt = Optional.empty();
        });
    }

    /** The file's rows are removed until its content changes. */
    public FileRecord markRetracted(Instant now) {
        return copy(fields -> {
            fields.state = State.RETRACTED;
            fields.rows = 0;
            fields.keptRows = 0;
            fields.rejected = 0;
            fields.late = 0;
            fields.range = Optional.empty();
            fields.rejects = Optional.empty();
            fields.view = false;
            fields.error = Optional.empty();
            fields.drift = List.of();
            fields.loadedAt = now;
            fields.duplicateOf = Optional.empty();
            fields.grownAt = Optional.empty();
        });
    }

    /** The file has the content {@code hash} of {@code size} bytes, which the file {@code originalId} delivered. */
    public FileRecord markDuplicate(long originalId, String hash, long size, Optional<LogPosition> position) {
        return markRetracted(loadedAt).copy(fields -> {
            fields.state = State.DUPLICATE;
            fields.contentHash = hash;
            fields.bytes = size;
            fields.duplicateOf = Optional.of(originalId);
            fields.log = position;
        });
    }

    /** The file was deleted and its rows are removed. Whatever lands at its path is loaded, even the same content. */
    public FileRecord markDeleted(Instant now) {
        return markRetracted(now).copy(fields -> {
            fields.signature = "";
            fields.contentHash = "";
            fields.bytes = 0;
            fields.log = Optional.empty();
        });
    }

    private FileRecord copy(Consumer<Fields> edit) {
        Fields fields = new Fields();
        edit.accept(fields);
        return fields.toRecord();
    }

    /** A mutable copy of the components. */
    private final class Fields {
        String path = path();
        State state = state();
        String signature = signature();
        long revision = revision();
        String contentHash = contentHash();
        long bytes = bytes();
        long rows = rows();
        long keptRows = keptRows();
        long rejected = rejected();
        long late = late();
        Optional<TimeRange> range = range();
        Optional<DataObject> rejects = rejects();
        boolean view = view();
        Optional<String> error = error();
        List<String> drift = drift();
        Instant landedAt = landedAt();
        Instant loadedAt = loadedAt();
        Optional<Long> duplicateOf = duplicateOf();
        Optional<LogPosition> log = log();
        Optional<Instant> grownAt = grownAt();
        Optional<Instant> supersededAt = supersededAt();

        FileRecord toRecord() {
            return new FileRecord(
                    path,
                    id,
                    state,
                    signature,
                    revision,
                    contentHash,
                    bytes,
                    rows,
                    keptRows,
                    rejected,
                    late,
                    lateBefore,
                    range,
                    rejects,
                    view,
                    error,
                    drift,
                    landedAt,
                    loadedAt,
                    duplicateOf,
                    log,
                    grownAt,
                    supersededAt);
        }
    }

    /** The record after {@code erasedRowCount} of its rows, and the text of its rejected rows, were erased. */
    public FileRecord withErasedRows(long erasedRowCount) {
        long remaining = Math.max(0, rows - erasedRowCount);
        return new FileRecord(
                path,
                id,
                state,
                signature,
                revision,
                contentHash,
                bytes,
                remaining,
                Math.min(keptRows, remaining),
                rejected,
                late,
                lateBefore,
                range,
                Optional.empty(),
                view,
                error,
                drift,
                landedAt,
                loadedAt,
                duplicateOf,
                log,
                grownAt,
                supersededAt);
    }
}
