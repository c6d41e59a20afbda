package dev.freshet.tables;

/** A query over local files, which are leased until it is closed. */
public record OpenRelation(String sql, Runnable release) implements AutoCloseable {
    @Override
    public void close() {
        release.run();
    }
}
