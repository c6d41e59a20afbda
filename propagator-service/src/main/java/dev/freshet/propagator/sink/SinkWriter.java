package dev.freshet.propagator.sink;

import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Directory;

/** Brings one sink's destination up to date. After an exception it is closed, and a new one resumes from the stored state. Not thread-safe. */
interface SinkWriter extends AutoCloseable {
    /** Makes the destination reflect {@code head}, a readable version of {@code table}. */
    void writeUpTo(SqlSession session, Table table, Directory head);

    @Override
    void close();
}
