package dev.freshet.formats;

import dev.freshet.engine.SqlSession;
import dev.freshet.formats.conversion.FieldQuery;
import java.util.List;

/** Files of a batch whose records one scan reads. */
interface RecordSource {
    List<BatchFile> getFiles();

    /** {@code files} is a non-empty subset of {@link #getFiles}, in the same order. */
    FieldQuery buildQuery(List<BatchFile> files);

    /** Makes sure that the record count of each of {@code files} is set. */
    void countRecords(SqlSession session, List<BatchFile> files);
}
