package dev.freshet.scheduler.loop;

import dev.freshet.model.catalog.Table;
import dev.freshet.store.Warehouse;
import java.util.List;

/**
 * Polls the heads of a few logs in each run, to recover from lost notifications. New versions reach the warehouse's
 * listeners.
 */
public final class LogPoller implements Runnable {
    private static final int RUNS_PER_CYCLE = 5;
    private static final int MAX_TABLES_PER_RUN = 20;

    private final Warehouse warehouse;
    private int nextIndex;

    public LogPoller(Warehouse warehouse) {
        this.warehouse = warehouse;
    }

    @Override
    public void run() {
        List<Table> tables = warehouse.getCatalogLog().fetchLatest().getTables();
        int count = Math.min(MAX_TABLES_PER_RUN, (tables.size() + RUNS_PER_CYCLE - 1) / RUNS_PER_CYCLE);
        for (int i = 0; i < count; i++) {
            nextIndex = (nextIndex + 1) % tables.size();
            warehouse.getLog(tables.get(nextIndex)).fetchLatest();
        }
    }
}
