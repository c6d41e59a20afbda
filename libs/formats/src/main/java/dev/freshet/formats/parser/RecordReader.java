package dev.freshet.formats.parser;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over the records of a text. It alone decides where a record starts and ends: the engine receives only
 * fields. Methods throw {@link BadFileException} for an error that concerns the whole text. Not thread-safe.
 */
public interface RecordReader extends AutoCloseable {
    /** Advances to the next record, valid or not. Returns false if there is none. */
    boolean next();

    /** Returns the number of the line on which the record starts. */
    long getLineNumber();

    /** Returns why the record is malformed, in which case it has no fields. */
    @Nullable
    String getError();

    /** Returns one field for each of {@link InputSchema#getColumns}; for {@code format: lines}, the line as the only field. */
    FieldBuffer getFields();

    /** Returns the record as the file has it. A very long record may be cut. */
    String getText();

    /** Describes how the fields read so far differ from the declared columns. */
    List<String> getDrift();

    /** Returns the point after the last complete record, once {@link #next} has returned false. */
    ResumePoint getResumePoint();

    @Override
    void close();
}
