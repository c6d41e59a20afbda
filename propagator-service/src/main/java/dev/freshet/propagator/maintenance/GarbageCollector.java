package dev.freshet.propagator.maintenance;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.IcebergKeys;
import dev.freshet.model.directory.OperatorState;
import dev.freshet.model.directory.TableKeys;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.TableLog;
import dev.freshet.store.object.ObjectStore;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Deletes objects that no readable version references. Thread-safe.
 *
 * <p>It first commits a fence: earlier versions become unreadable, and objects based on them can no longer be
 * committed. It then deletes those objects that no later version references. It therefore never has to distinguish an
 * orphan from the upload of a slow writer.
 */
public final class GarbageCollector {
    /**
     * A collection reads the whole retained log, so a table with recent commits is collected at most this often in a
     * retention window.
     */
    private static final int ROUNDS_PER_WINDOW = 4;

    private static final Duration ICEBERG_RETENTION = IcebergKeys.GRACE_PERIOD.plus(TableLog.LEASE.multipliedBy(2));

    private final Warehouse warehouse;
    private final ObjectStore store;
    private final InstantSource clock;
    private final Duration retention;
    private final Set<String> everDefinedIds = new HashSet<>();
    private long scannedCatalogVersion;

    /** Retains every version for {@code timeTravel} plus {@code queryTimeout}. */
    public GarbageCollector(Warehouse warehouse, InstantSource clock, Duration timeTravel, Duration queryTimeout) {
        this.warehouse = warehouse;
        this.store = warehouse.getStore();
        this.clock = clock;
        this.retention = timeTravel.plus(queryTimeout).plus(TableLog.LEASE.multipliedBy(2));
    }

    public void collectGarbage(Table table) {
        TableLog log = warehouse.getLog(table);
        Directory head = log.fetchLatest();
        Directory fenced = log.getVersion(head.marks().fence());
        Instant horizon = clock.instant().minus(retention);
        Instant dueTime =
                head.committedAt().isAfter(horizon) ? horizon.minus(retention.dividedBy(ROUNDS_PER_WINDOW)) : horizon;
        if (fenced.committedAt().isAfter(dueTime)) {
            return;
        }
        List<String> icebergKeys = store.list(IcebergKeys.getKeyPrefix(table.id()));
        long fence = Math.min(
                Math.min(getReadableVersion(log, horizon), findOldestServedVersion(log, fenced, icebergKeys)),
                findOldestUnappliedVersion(table, head));
        Set<String> unreferencedKeys = new HashSet<>(store.list(DataObject.getKeyPrefix(table.id())));
        unreferencedKeys.removeIf(key -> !DataObject.isOwnKey(table.id(), key));
        unreferencedKeys.removeAll(warehouse.getFileRecordStore().listReferencedKeys(head));
        // The fence is itself a commit, and must not cause an idle table to commit indefinitely.
        if (fence > fenced.version() + 1 || (fence > fenced.version() && !unreferencedKeys.isEmpty())) {
            log.commit(newest -> Optional.of(CommitProposal.of(Commit.Kind.CLEANUP, new Change.Fence(fence))));
        }
        deleteUnreferenced(log, unreferencedKeys);
        long committedFence = log.getCached().marks().fence();
        icebergKeys.stream()
                .filter(key -> TableKeys.isOwn(table.id(), key) && IcebergKeys.parseLastVersion(key) < committedFence)
                .forEach(store::delete);
        log.deleteExpiredEntries();
    }

    /** Deletes the tables that an earlier catalog had and no catalog within the window has. Other keys are not Freshet's. */
    public void collectDroppedTables() {
        // Listed before the catalog is read: a table is in the catalog before any of its keys is in the store.
        Set<String> ids = new TreeSet<>(store.listDirectories("tables/"));
        ids.removeAll(findTableIdsDefinedWithin(retention));
        ids.removeIf(id -> !wasDefined(id));
        if (ids.isEmpty()) {
            return;
        }
        Set<String> idsInGracePeriod = findTableIdsDefinedWithin(ICEBERG_RETENTION);
        ids.removeIf(id -> idsInGracePeriod.contains(id)
                && !store.list(IcebergKeys.getKeyPrefix(id)).isEmpty());
        ids.forEach(id -> store.list("tables/" + id + "/").stream()
                .filter(key -> TableKeys.isOwn(id, key))
                .forEach(store::delete));
    }

    /** Each catalog version is read at most once by a process. */
    private synchronized boolean wasDefined(String tableId) {
        while (!everDefinedIds.contains(tableId)
                && scannedCatalogVersion < warehouse.getCatalogLog().getCached().getVersion()) {
            warehouse
                    .getCatalogLog()
                    .getVersion(scannedCatalogVersion + 1)
                    .getTables()
                    .forEach(table -> everDefinedIds.add(table.id()));
            scannedCatalogVersion++;
        }
        return everDefinedIds.contains(tableId);
    }

    private Set<String> findTableIdsDefinedWithin(Duration window) {
        return warehouse.getCatalogLog().listSince(clock.instant().minus(window)).stream()
                .flatMap(catalog -> catalog.getTables().stream())
                .map(Table::id)
                .collect(Collectors.toSet());
    }

    /** The version that readers saw at {@code instant}, which is older than the newest if checks held updates. */
    private static long getReadableVersion(TableLog log, Instant instant) {
        Directory directory = log.getAsOf(instant);
        return directory.marks().releasedVersion().orElse(directory.version());
    }

    /**
     * The oldest version that an Iceberg reader may have received within the grace period, or {@code Long.MAX_VALUE}.
     */
    private long findOldestServedVersion(TableLog log, Directory fenced, List<String> icebergKeys) {
        NavigableSet<Long> described = IcebergKeys.findDescribedVersions(icebergKeys);
        if (described.isEmpty()) {
            return Long.MAX_VALUE;
        }
        Instant horizon = clock.instant().minus(ICEBERG_RETENTION);
        long minVersion = fenced.committedAt().isAfter(horizon) ? fenced.version() : getReadableVersion(log, horizon);
        return Objects.requireNonNullElse(described.ceiling(minVersion), Long.MAX_VALUE);
    }

    private void deleteUnreferenced(TableLog log, Set<String> candidates) {
        Directory head = log.fetchLatest();
        long fence = head.marks().fence();
        candidates.removeIf(key -> DataObject.parseBaseVersion(key) >= fence);
        if (candidates.isEmpty()) {
            return;
        }
        candidates.removeAll(warehouse.getFileRecordStore().listReferencedKeys(log.getVersion(fence)));
        List<Commit> laterCommits = log.readCommits(fence, head.version());
        if (laterCommits.size() < head.version() - fence) {
            // Another collector has moved the fence, and will delete the objects.
            return;
        }
        laterCommits.stream()
                .flatMap(commit -> commit.changes().stream())
                .flatMap(change -> change.getNewObjects().stream())
                .forEach(object -> candidates.remove(object.key()));
        candidates.forEach(store::delete);
    }

    /** The time from which a collection deletes the objects and log entries that precede a fence committed now. */
    public Instant computeDeletionTime() {
        return clock.instant()
                .plus(Collections.max(
                        List.of(retention.plus(retention.dividedBy(ROUNDS_PER_WINDOW)), TableLog.MIN_RETENTION)));
    }

    /**
     * The oldest version whose successors a dependent has yet to apply to state that cannot be rebuilt, or {@code Long.MAX_VALUE}.
     * Such a dependent needs the difference between that version and the newest.
     */
    private long findOldestUnappliedVersion(Table table, Directory head) {
        return warehouse.getCatalogLog().fetchLatest().getDependents(table).stream()
                .flatMap(dependent -> warehouse.getLog(dependent).fetchLatest().getWorkingContents().state().stream())
                .filter(OperatorState::retainsAnySource)
                .mapToLong(state -> state.vector().getVersion(table.id()))
                .filter(version ->
                        !head.published().stamps().findChangedSince(version).isEmpty())
                .min()
                .orElse(Long.MAX_VALUE);
    }
}
