package dev.freshet.query.execution;

import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.Directory;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.TableLog;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The warehouse as one request or transaction sees it: a catalog, and for each table the version that was current at
 * its first use. It takes no lock, so it neither blocks an update nor sees part of one. Thread-safe.
 */
public final class WarehouseSnapshot {
    private record PinnedVersions(Directory latest, Directory published) {}

    private final Warehouse warehouse;
    private final Catalog catalog;
    private final Optional<Instant> asOf;
    private final Map<String, PinnedVersions> pins = new ConcurrentHashMap<>();

    WarehouseSnapshot(Warehouse warehouse, Optional<Instant> asOf) {
        this.warehouse = warehouse;
        this.catalog = asOf.map(warehouse.getCatalogLog()::getAsOf).orElseGet(warehouse.getCatalogLog()::fetchLatest);
        this.asOf = asOf;
    }

    boolean isHistorical() {
        return asOf.isPresent();
    }

    public Catalog getCatalog() {
        return catalog;
    }

    /** The version that readers see. */
    public Directory getPublished(Table table) {
        return pin(table).published();
    }

    /** The latest version, including updates that checks have not published yet. */
    public Directory getLatest(Table table) {
        return pin(table).latest();
    }

    /** The retained commits with a version above {@code after} and at most {@code upTo}. */
    public List<Commit> readCommits(Table table, long after, long upTo) {
        return warehouse
                .getLog(table)
                .readCommits(after, Math.min(upTo, getLatest(table).version()));
    }

    /** Pins dependents before their sources, so that no table shows rows that its source does not show. */
    public void pinInOrder(List<Table> tables) {
        tables.stream()
                .sorted(Comparator.comparingInt(table -> -catalog.getTables().indexOf(table)))
                .forEach(this::pin);
    }

    /** Pins in parallel, because each table costs one store request. */
    public void pinInParallel(List<Table> tables) {
        tables.parallelStream().forEach(this::pin);
    }

    private PinnedVersions pin(Table table) {
        PinnedVersions cached = pins.get(table.id());
        if (cached != null) {
            return cached;
        }
        TableLog log = warehouse.getLog(table);
        Directory latest = asOf.map(log::getAsOf).orElseGet(log::fetchLatest);
        PinnedVersions found = new PinnedVersions(latest, log.getReadable(latest));
        return Objects.requireNonNullElse(pins.putIfAbsent(table.id(), found), found);
    }
}
