package dev.freshet.scheduler.events;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.bus.Event;
import dev.freshet.bus.MessageBus;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.error.FreshetException;
import dev.freshet.store.Warehouse;
import dev.freshet.store.format.Json;
import dev.freshet.store.log.LogListener;
import dev.freshet.store.log.TableLog;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/**
 * Publishes the events of every table's log, in order and at least once. The logs are the outbox. A stored cursor holds
 * the last acknowledged version of each, so a crash or an outage repeats events and loses none. Only one thread at a
 * time may call {@link #publishEvents} and {@link #saveCursor}.
 */
public final class Outbox implements LogListener {
    private static final System.Logger LOG = System.getLogger(Outbox.class.getName());
    private static final String CURSOR_KEY = "scheduler/outbox.json";
    private static final int MAX_COMMITS_PER_BATCH = 100;

    /** By table id, the last version whose events the broker has acknowledged. */
    record OutboxCursor(@JsonProperty("versions") Map<String, Long> versions) {}

    /** Receives each commit, in order, after the broker has acknowledged its events. It must not block or throw. */
    public interface PublicationListener {
        PublicationListener NONE = (table, commit) -> {};

        void onPublished(Table table, Commit commit);
    }

    private final Warehouse warehouse;
    private final MessageBus bus;
    private final BooleanSupplier isLeader;
    private final Runnable onPendingEvents;
    private final PublicationListener listener;
    private final Set<String> advancedTableIds = ConcurrentHashMap.newKeySet();
    private final Map<String, Long> publishedVersions = new HashMap<>();
    private boolean leading;
    private boolean unsaved;

    /** {@code onPendingEvents} is called when there may be events to publish, and must not block. */
    public Outbox(
            Warehouse warehouse,
            MessageBus bus,
            BooleanSupplier isLeader,
            Runnable onPendingEvents,
            PublicationListener listener) {
        this.warehouse = warehouse;
        this.bus = bus;
        this.isLeader = isLeader;
        this.onPendingEvents = onPendingEvents;
        this.listener = listener;
    }

    @Override
    public void onAdvanced(Directory directory) {
        advancedTableIds.add(directory.tableId());
        onPendingEvents.run();
    }

    /** Publishes the pending events and waits for their acknowledgement. The next call retries any that fail. */
    public void publishEvents() {
        if (!isLeader.getAsBoolean()) {
            leading = false;
            return;
        }
        Catalog catalog = warehouse.getCatalogLog().getCached();
        if (!leading) {
            loadCursor(catalog);
        }
        Map<String, CompletableFuture<Long>> sent = new HashMap<>();
        for (String id : List.copyOf(advancedTableIds)) {
            advancedTableIds.remove(id);
            catalog.findTableById(id).ifPresent(table -> sent.put(id, publishTableEvents(table)));
        }
        CompletableFuture<Void> all = CompletableFuture.allOf(sent.values().toArray(CompletableFuture<?>[]::new));
        try {
            all.join();
        } finally {
            sent.forEach((id, outcome) -> {
                if (outcome.isCompletedExceptionally()) {
                    advancedTableIds.add(id);
                } else {
                    unsaved |= !outcome.join().equals(publishedVersions.put(id, outcome.join()));
                }
            });
        }
    }

    public void saveCursor() {
        if (unsaved && leading) {
            Catalog catalog = warehouse.getCatalogLog().getCached();
            publishedVersions.keySet().removeIf(id -> catalog.findTableById(id).isEmpty());
            warehouse.getStore().write(CURSOR_KEY, Json.encode(new OutboxCursor(publishedVersions)));
            unsaved = false;
        }
    }

    private void loadCursor(Catalog catalog) {
        publishedVersions.clear();
        Json.read(warehouse.getStore(), CURSOR_KEY, OutboxCursor.class)
                .ifPresent(cursor -> publishedVersions.putAll(cursor.versions()));
        catalog.getTables().forEach(table -> advancedTableIds.add(table.id()));
        leading = true;
    }

    /** Publishes the events of the table's next commits. Completes with the last version once all are acknowledged. */
    private CompletableFuture<Long> publishTableEvents(Table table) {
        try {
            TableLog log = warehouse.getLog(table);
            Directory newest = log.getCached();
            long publishedVersion = publishedVersions.getOrDefault(table.id(), 0L);
            long from = Math.max(publishedVersion, newest.marks().fence());
            if (from > publishedVersion) {
                LOG.log(
                        System.Logger.Level.WARNING,
                        "Events of {0} up to version {1} expired unsent.",
                        table.name(),
                        from);
            }
            // The events of versions that a check holds back are published on release.
            long visible = newest.marks().releasedVersion().orElse(newest.version());
            long upTo = Math.max(from, Math.min(visible, from + MAX_COMMITS_PER_BATCH));
            if (upTo < visible) {
                onAdvanced(newest);
            }
            List<Commit> commits = log.readCommits(from, upTo);
            return CompletableFuture.allOf(commits.stream()
                            .flatMap(commit -> createEvents(table, log, commit).stream())
                            .map(bus::publish)
                            .toArray(CompletableFuture<?>[]::new))
                    .thenApply(written -> {
                        commits.forEach(commit -> listener.onPublished(table, commit));
                        return upTo;
                    });
        } catch (FreshetException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private static List<Event> createEvents(Table table, TableLog log, Commit commit) {
        return CommitEvents.of(table, commit, log.getVersion(commit.version() - 1), log.getVersion(commit.version()));
    }
}
