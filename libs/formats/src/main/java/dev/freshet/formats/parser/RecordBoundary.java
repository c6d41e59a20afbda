package dev.freshet.formats.parser;

import dev.freshet.model.definition.Feed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Finds where the complete records of a growing text file end, with the reader that will load them. */
public final class RecordBoundary {
    private RecordBoundary() {}

    /** Returns the end of the last record that more bytes cannot change. It reads the header and the bytes after {@code start}. */
    public static ResumePoint findEnd(Feed feed, Path file, ResumePoint start, long endOffset) throws IOException {
        return findEnd(feed, file, start, endOffset, false);
    }

    /**
     * If the file is invalid as a whole, returns its end, so that loading it reports the error.
     *
     * @param endOffset in decompressed bytes; it may be past the end of the file
     * @param closed whether the file is no longer written, so that an unterminated last record counts as complete
     */
    public static ResumePoint findEnd(Feed feed, Path file, ResumePoint start, long endOffset, boolean closed)
            throws IOException {
        InputSchema schema = new InputSchema(feed, Optional.empty());
        TextFile text = new TextFile(file, "", feed.csv().encoding());
        try (RecordReader reader = RecordReaders.open(schema, text, start, endOffset, !closed)) {
            return skipRecords(reader);
        } catch (BadFileException e) {
            return ResumePoint.ofOffset(
                    Decompressor.isCompressed(file) ? endOffset : Math.min(endOffset, Files.size(file)));
        }
    }

    static ResumePoint skipRecords(RecordReader reader) {
        boolean hasRecord = true;
        while (hasRecord) {
            hasRecord = reader.next();
        }
        return reader.getResumePoint();
    }
}
