package dev.freshet.ingest.feed;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Directory;
import java.util.concurrent.CompletableFuture;

/**
 * Loads one version of a raw table's definition. Its state can be rebuilt from the source and the table's log, so it is
 * replaced whenever the definition or the owning replica changes. Every method is thread-safe and returns at once.
 */
public interface FeedRunner {
    Table getTable();

    void start();

    /**
     * Completes with a table version that reflects all input which arrived before the call. It fails with the reason if
     * there can be no such version, and is cancelled if the request should be repeated.
     */
    CompletableFuture<Long> scan();

    /** Reacts to a new version of the table by any writer. Versions may be skipped or out of order. */
    void onCommit(Directory directory);

    /** Starts no more work. A load in progress still commits, which is as safe as a second replica. */
    void close();
}
