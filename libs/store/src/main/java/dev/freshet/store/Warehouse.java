package dev.freshet.store;

import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileRecords;
import dev.freshet.store.files.FileRecordStore;
import dev.freshet.store.format.StoreFormat;
import dev.freshet.store.log.CatalogLog;
import dev.freshet.store.log.LogListener;
import dev.freshet.store.log.TableLog;
import dev.freshet.store.object.ObjectStore;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;

/** One process's view of the catalog and the partition directories in a store. Thread-safe. */
public final class Warehouse {
    private final ObjectStore store;
    private final InstantSource clock;
    private final Executor background;
    private final List<LogListener> listeners = new CopyOnWriteArrayList<>();
    private final LogListener broadcast = new Broadcast();
    private final Map<String, TableLog> logs = new ConcurrentHashMap<>();
    private final CatalogLog catalog;

    /** Opens the store, or throws if its format is unsupported. Checkpoints are written on {@code background}. */
    public Warehouse(ObjectStore store, InstantSource clock, Executor background) {
        StoreFormat.open(store);
        this.store = store;
        this.clock = clock;
        this.background = background;
        this.catalog = new CatalogLog(store, clock, broadcast);
    }

    public ObjectStore getStore() {
        return store;
    }

    public FileRecordStore getFileRecordStore() {
        return FileRecordStore.createUncached(store);
    }

    /** The file records of {@code directory}. Archived ones are fetched from the store when they are read. */
    public FileRecords openFileRecords(Directory directory) {
        return getFileRecordStore().openRecords(directory);
    }

    public CatalogLog getCatalogLog() {
        return catalog;
    }

    public TableLog getLog(Table table) {
        return getLog(table.id());
    }

    public TableLog getLog(String tableId) {
        return logs.computeIfAbsent(tableId, id -> new TableLog(store, id, clock, background, broadcast));
    }

    /** The version that readers and dependents see now. It reads the store, so it reflects every finished commit. */
    public Directory fetchReadable(Table table) {
        TableLog log = getLog(table);
        return log.getReadable(log.fetchLatest());
    }

    /** As {@link #fetchReadable}, from the newest version that this process has cached. */
    public Directory getCachedReadable(Table table) {
        TableLog log = getLog(table);
        return log.getReadable(log.getCached());
    }

    public void addListener(LogListener listener) {
        listeners.add(listener);
    }

    private final class Broadcast implements LogListener {
        @Override
        public void onAdvanced(Directory directory) {
            listeners.forEach(listener -> listener.onAdvanced(directory));
        }

        @Override
        public void onCommitted(Directory directory) {
            listeners.forEach(listener -> listener.onCommitted(directory));
        }

        @Override
        public void onCatalogAdvanced(Catalog newer) {
            logs.keySet().removeIf(id -> newer.findTableById(id).isEmpty());
            listeners.forEach(listener -> listener.onCatalogAdvanced(newer));
        }

        @Override
        public void onCatalogCommitted(Catalog newer) {
            listeners.forEach(listener -> listener.onCatalogCommitted(newer));
        }
    }
}
