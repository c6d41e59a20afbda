package dev.freshet.engine;

import dev.freshet.model.schema.Column;
import java.util.List;

/** Rows that are made available to the engine one split at a time. Its methods are called on the engine's threads, concurrently. */
public interface ScanSource {
    /** A query over local files, which are deleted or unpinned by {@code release}. */
    record Split(String sql, Runnable release) {}

    int getSplitCount();

    /** The exact number of rows of a split, from metadata. */
    long getRowCount(int splitIndex);

    /**
     * Fetches one split. Its query has {@code columns}, which is never empty, by name.
     *
     * @param session the session that will run the query
     */
    Split openSplit(SqlSession session, int splitIndex, List<Column> columns);
}
