package dev.freshet.ingest.file.load;

import dev.freshet.formats.parser.ResumePoint;
import dev.freshet.landing.ContentHash;
import dev.freshet.landing.LandedFile;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.LogPosition;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A landing file whose content is available locally and has been compared with a record.
 *
 * @param local the file to parse, which may be the landing file itself
 * @param content the bytes to load, which exclude a last line that is held back
 * @param relation how the file relates to the content of the record
 * @param log for a text file under {@code on_change: append}, its position once it is loaded
 * @param resumePoint where the record's content ends, if the lines after it can be loaded alone
 */
record FetchedFile(
        LandedFile file,
        Path local,
        ContentHash content,
        Relation relation,
        Optional<LogPosition> log,
        Optional<ResumePoint> resumePoint,
        boolean hasHeldBackLine) {
    enum Relation {
        SAME,
        GROWN,
        DIFFERENT
    }

    String getPath() {
        return file.path();
    }

    String getRecordedSignature() {
        return file.signature() + (hasHeldBackLine ? FileRecord.HELD_BACK_SUFFIX : "");
    }
}
