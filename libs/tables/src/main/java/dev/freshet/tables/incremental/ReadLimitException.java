package dev.freshet.tables.incremental;

/** Ends an incremental update that would read more rows than recomputing does. */
public final class ReadLimitException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public ReadLimitException(long rowCount, long maxRowCount) {
        super("The update needs at least " + rowCount + " rows, and its limit is " + maxRowCount + ".");
    }
}
