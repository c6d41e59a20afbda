package dev.freshet.engine.result;

import java.io.IOException;

/** The rows of a running query, in order. A failure of the query is thrown as an unchecked exception. */
public interface ResultRows extends AutoCloseable {
    /** Advances to the next row, and returns false if there is none. */
    boolean next();

    /** Passes one value of the current row to {@code sink}. Columns are numbered from 0. */
    void read(int column, ValueSink sink) throws IOException;

    @Override
    void close() throws IOException;
}
