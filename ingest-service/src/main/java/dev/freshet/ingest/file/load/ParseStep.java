package dev.freshet.ingest.file.load;

import dev.freshet.formats.FeedFile;
import dev.freshet.formats.FileOutcome;
import dev.freshet.formats.parser.ResumePoint;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.time.TimeRange;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A file that a batch parses.
 *
 * @param record the record that receives the rows, with its new path and signature but its earlier content
 * @param lateBefore the safe edge by which the rows are classified as late
 */
record ParseStep(FileRecord record, FetchedFile file, Mode mode, Optional<Instant> lateBefore) {
    /** What happens to the rows that {@code record} already has. */
    enum Mode {
        REPLACE_ALL,
        /** Replaces the rows of the latest content, and leaves {@link FileRecord#keptRows}. */
        REPLACE_LATEST,
        /** Keeps all rows, and parses only the lines after {@link FetchedFile#resumePoint}. */
        APPEND
    }

    FeedFile toInput(FilePattern pattern, Path local) {
        FilePattern.PathCaptures captures = pattern.extractCaptures(record.path());
        FeedFile input = new FeedFile(
                        record.id(), file.getPath(), local, captures.values(), captures.fileTime(), lateBefore, 0)
                .withLandedAt(record.landedAt());
        return file.log().isEmpty()
                ? input
                : input.withSlice(
                        mode == Mode.APPEND ? file.resumePoint().orElseThrow() : ResumePoint.START,
                        file.content().bytes());
    }

    /** The record once the rows are committed. */
    FileRecord toLoadedRecord(FileOutcome.Read read, Optional<DataObject> rejects, boolean isView) {
        boolean appends = mode == Mode.APPEND;
        long keptRowCount = mode == Mode.REPLACE_ALL ? 0 : record.keptRows();
        long earlierRowCount = appends ? record.rows() : keptRowCount;
        Optional<Instant> grownAt = switch (file.relation()) {
            case SAME -> record.grownAt();
            case GROWN -> record.rows() > 0 ? Optional.of(record.loadedAt()) : Optional.empty();
            case DIFFERENT -> Optional.empty();
        };
        return new FileRecord(
                record.path(),
                record.id(),
                FileRecord.State.LOADED,
                record.signature(),
                record.revision(),
                file.content().hash(),
                file.content().bytes(),
                earlierRowCount + read.rows(),
                keptRowCount,
                (appends ? record.rejected() : 0) + read.rejected(),
                (appends ? record.late() : 0) + read.late(),
                appends ? record.lateBefore() : lateBefore,
                Stream.concat(record.range().filter(range -> earlierRowCount > 0).stream(), read.range().stream())
                        .reduce(TimeRange::span),
                rejects,
                isView,
                Optional.empty(),
                read.drift(),
                record.landedAt(),
                record.loadedAt(),
                Optional.empty(),
                file.log(),
                grownAt,
                record.supersededAt());
    }
}
