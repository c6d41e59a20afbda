package dev.freshet.ingest.feed;

import dev.freshet.model.catalog.Table;
import java.util.function.DoubleSupplier;

/** Creates the runners for one kind of source, and owns the threads and connections that they share. */
public interface FeedRunnerFactory extends AutoCloseable {
    /** Whether {@code table} is a raw table with this kind of source. */
    boolean supports(Table table);

    /** Whether every replica runs each table and divides its input, instead of one replica running it. */
    default boolean runsOnEveryReplica() {
        return false;
    }

    /** Creates a runner that is not yet started. {@code priority} gives the table's current inherited priority. */
    FeedRunner createRunner(Table table, DoubleSupplier priority);

    /** Called after all runners are closed. Waits a few seconds for the loads in progress. */
    @Override
    void close();
}
