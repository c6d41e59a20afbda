package dev.freshet.query.system;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.Durations;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.LogListener;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Lets callers wait for a table's next commit without blocking a thread. Thread-safe. */
public final class CommitWaiters implements LogListener {
    private static final Duration MAX_TIMEOUT = Duration.ofMinutes(5);
    private static final int MAX_WAITERS = 10_000;

    private record CommitWaiter(long lastSeenVersion, CompletableFuture<Boolean> ended) {}

    private final Warehouse warehouse;
    private final SetMultimap<String, CommitWaiter> byTable = HashMultimap.create();

    /** The caller must register this object as a listener of {@code warehouse}. */
    public CommitWaiters(Warehouse warehouse) {
        this.warehouse = warehouse;
    }

    /**
     * Completes with true once the table's version exceeds {@code lastSeenVersion}, or with false after
     * {@code timeout}.
     */
    public CompletableFuture<Boolean> awaitVersionAfter(Table table, long lastSeenVersion, Duration timeout) {
        if (timeout.isNegative() || timeout.compareTo(MAX_TIMEOUT) > 0) {
            throw new FreshetException(
                    ErrorCode.BAD_REQUEST, "'wait' must be from 0s to " + Durations.format(MAX_TIMEOUT) + ".");
        }
        CommitWaiter waiter = new CommitWaiter(lastSeenVersion, new CompletableFuture<>());
        add(table, waiter);
        CompletableFuture<Boolean> ended = waiter.ended()
                .completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS)
                .whenComplete((committed, failure) -> remove(table, waiter));
        onAdvanced(warehouse.getLog(table).fetchLatest());
        return ended;
    }

    @Override
    public void onAdvanced(Directory directory) {
        getWaiters(directory.tableId()).stream()
                .filter(waiter -> waiter.lastSeenVersion() < directory.version())
                .forEach(waiter -> waiter.ended().complete(true));
    }

    private synchronized void add(Table table, CommitWaiter waiter) {
        if (byTable.size() >= MAX_WAITERS) {
            throw new FreshetException(
                    ErrorCode.TOO_MANY_REQUESTS, MAX_WAITERS + " calls are waiting already; ask again later.");
        }
        byTable.put(table.id(), waiter);
    }

    private synchronized void remove(Table table, CommitWaiter waiter) {
        byTable.remove(table.id(), waiter);
    }

    private synchronized List<CommitWaiter> getWaiters(String tableId) {
        return List.copyOf(byTable.get(tableId));
    }
}
