package dev.freshet.formats;

import dev.freshet.model.time.TimeRange;
import java.util.List;
import java.util.Optional;

/** The result of reading one file. */
public sealed interface FileOutcome {
    /**
     * The file's valid rows were read.
     *
     * @param late the number of rows before {@link FeedFile#lateBefore}
     * @param range spans the rows: all time in a table without a time column, and empty if there are no rows
     * @param drift how its header differs from the declared columns
     */
    record Read(long rows, long rejected, long late, Optional<TimeRange> range, List<String> drift)
            implements FileOutcome {}

    /** None of the file's rows were read. */
    record Failed(String error) implements FileOutcome {}
}
