package dev.freshet.service.kafka;

import com.google.common.base.Suppliers;
import dev.freshet.bus.MessageBus;
import dev.freshet.bus.ShardAssigner;
import dev.freshet.bus.message.CatalogChanged;
import dev.freshet.bus.message.CommitMessage;
import dev.freshet.bus.message.CommitNotification;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.Directory;
import dev.freshet.runtime.KeyedTaskScheduler;
import dev.freshet.service.settings.WarehouseSettings;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.LogListener;
import dev.freshet.store.object.StoreException;
import io.quarkus.runtime.StartupEvent;
import io.smallrye.reactive.messaging.annotations.Blocking;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/**
 * Sends notifications of this process's commits and applies those of other processes, so that log listeners need no
 * polling. The store is read only if a notification lacks its commit or arrives out of order.
 */
@Singleton
final class CommitRelay implements LogListener {
    private static final System.Logger LOG = System.getLogger(CommitRelay.class.getName());
    private static final int READER_THREAD_COUNT = 4;

    /** The task keys that are not table ids, which contain no space. */
    private static final String CATALOG_KEY = "the catalog";

    private static final String ALL_LOGS_KEY = "all logs";

    private final Warehouse warehouse;
    private final MessageBus bus;
    private final Supplier<CommitSigner> signer;
    private final KeyedTaskScheduler<String> readers;

    /** By table id, the newest announced version for which no read has started. */
    private final Map<String, Long> announcedVersions = new ConcurrentHashMap<>();

    CommitRelay(Warehouse warehouse, MessageBus bus, WarehouseSettings settings, InstantSource clock) {
        this.readers = new KeyedTaskScheduler<>("relay", READER_THREAD_COUNT, clock, this::readLog);
        this.warehouse = warehouse;
        this.bus = bus;
        this.signer = Suppliers.memoize(
                () -> new CommitSigner(warehouse.getStore(), settings.store().orElse("")));
    }

    /** Runs before the services start, since they may commit during startup. */
    void start(
            @Observes @Priority(Interceptor.Priority.APPLICATION) StartupEvent event,
            KafkaConnection link,
            ShardAssigner shares) {
        if (shares.isSingleProcess()) {
            return;
        }
        // Loads the key now, since a log listener must not block on the store.
        var unused = signer.get();
        warehouse.addListener(this);
        link.onConnect(() -> readers.scheduleNow(ALL_LOGS_KEY));
    }

    @Incoming("commits")
    @Blocking(MessageBus.WORKER_POOL)
    void onMessage(CommitMessage message) {
        if (message instanceof CommitNotification notification) {
            onCommitNotification(notification);
        } else if (message instanceof CatalogChanged change) {
            announceVersion(CATALOG_KEY, change.version());
        }
    }

    @Override
    public void onCommitted(Directory directory) {
        String id = directory.tableId();
        long version = directory.version();
        Optional<Commit> commit =
                warehouse.getLog(id).readCommits(version - 1, version).stream().findFirst();
        bus.send(new CommitNotification(
                id, version, commit.flatMap(entry -> signer.get().signCommit(id, entry))));
    }

    @Override
    public void onCatalogCommitted(Catalog catalog) {
        bus.send(new CatalogChanged(catalog.getVersion()));
    }

    /** Applies the commit on the calling thread, so that a job sent after the notification finds it cached. */
    private void onCommitNotification(CommitNotification notification) {
        String id = notification.tableId();
        if (warehouse.getCatalogLog().getCached().findTableById(id).isPresent()
                && notification
                        .entry()
                        .flatMap(entry -> signer.get().verifyCommit(id, entry))
                        .filter(warehouse.getLog(id)::applyRemoteCommit)
                        .isPresent()) {
            return;
        }
        announceVersion(id, notification.version());
    }

    private void announceVersion(String key, long version) {
        announcedVersions.merge(key, version, Math::max);
        readers.scheduleNow(key);
    }

    /**
     * The notification of a new table's first commit can arrive before that of the catalog version that adds the table.
     */
    private boolean tableExists(String tableId) {
        return warehouse.getCatalogLog().getCached().findTableById(tableId).isPresent()
                || warehouse
                        .getCatalogLog()
                        .fetchLatest()
                        .findTableById(tableId)
                        .isPresent();
    }

    private void readLog(String key) {
        Long version = announcedVersions.remove(key);
        try {
            if (key.equals(ALL_LOGS_KEY)) {
                warehouse
                        .getCatalogLog()
                        .fetchLatest()
                        .getTables()
                        .forEach(table -> warehouse.getLog(table).fetchLatest());
            } else if (version != null && key.equals(CATALOG_KEY)) {
                warehouse.getCatalogLog().getAtLeast(version);
            } else if (version != null && tableExists(key)) {
                warehouse.getLog(key).getAtLeast(version);
            }
        } catch (StoreException e) {
            LOG.log(System.Logger.Level.DEBUG, "Cannot read " + key + " after a commit notification.", e);
        }
    }
}
