package dev.freshet.store.log;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.SqlLibrary;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.time.Times;
import dev.freshet.store.format.ConditionalLog;
import dev.freshet.store.format.Json;
import dev.freshet.store.object.ObjectStore;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The applied definitions in the store. Each version is a complete catalog, written with create-if-absent. */
public final class CatalogLog {
    @Json.ListsFeatures
    record Entry(
            @JsonProperty("writer") String writer,
            @JsonProperty("at") Instant at,
            @JsonProperty("tables") List<Table> tables,
            @JsonProperty("library") Optional<SqlLibrary> library) {
        Catalog toCatalog(long version) {
            return new Catalog(version, at, tables, library.orElse(SqlLibrary.EMPTY));
        }
    }

    private final ConditionalLog<Entry> entries;
    private final InstantSource clock;
    private final LogListener listener;
    private final AtomicReference<@Nullable Catalog> newest = new AtomicReference<>();

    public CatalogLog(ObjectStore store, InstantSource clock, LogListener listener) {
        this.entries = new ConditionalLog<>(store, "catalog/", Entry.class);
        this.clock = clock;
        this.listener = listener;
    }

    /** The newest version in the store. It costs one request if nothing has changed. */
    public Catalog fetchLatest() {
        Catalog cached = newest.get();
        Catalog catalog = cached == null ? readVersion(entries.findLastNumber()).orElseThrow() : cached;
        for (Entry entry : entries.readAfter(catalog.getVersion())) {
            catalog = entry.toCatalog(catalog.getVersion() + 1);
        }
        return advanceCache(catalog);
    }

    /** The newest version that this process has cached. Only the first call reads the store. */
    public Catalog getCached() {
        return getAtLeast(0);
    }

    /** As {@link #getCached}, but reads the store if the cached version is below {@code version}. */
    public Catalog getAtLeast(long version) {
        Catalog cached = newest.get();
        return cached == null || cached.getVersion() < version ? fetchLatest() : cached;
    }

    /** A version that has been applied. All are kept. */
    public Catalog getVersion(long version) {
        return readVersion(version).orElseThrow();
    }

    /** The version that was the newest at {@code instant}. */
    public Catalog getAsOf(Instant instant) {
        return listSince(instant).getFirst();
    }

    /** The versions that have been the newest at any time since {@code instant}, oldest first. */
    public Deque<Catalog> listSince(Instant instant) {
        Deque<Catalog> versions = new ArrayDeque<>(List.of(fetchLatest()));
        while (versions.getFirst().getVersion() > 0
                && versions.getFirst().getAppliedAt().isAfter(instant)) {
            versions.addFirst(readVersion(versions.getFirst().getVersion() - 1).orElseThrow());
        }
        return versions;
    }

    /**
     * Commits the tables that {@code decide} returns as the next version, unless they equal the current ones, and
     * returns the resulting catalog. After a conflict with another writer, {@code decide} is called again.
     */
    public Catalog commit(Function<Catalog, List<Table>> decide) {
        return commitCatalog(before ->
                new Catalog(before.getVersion(), before.getAppliedAt(), decide.apply(before), before.getLibrary()));
    }

    /** As {@link #commit}, for the tables and the library of the catalog that {@code decide} returns. */
    public Catalog commitCatalog(UnaryOperator<Catalog> decide) {
        while (true) {
            Catalog before = fetchLatest();
            Catalog decided = decide.apply(before);
            List<Table> tables = decided.getTables();
            SqlLibrary library = decided.getLibrary();
            if (tables.equals(before.getTables()) && library.equals(before.getLibrary())) {
                return before;
            }
            Catalog after = new Catalog(
                    before.getVersion() + 1, Times.max(clock.instant(), before.getAppliedAt()), tables, library);
            String writer = UUID.randomUUID().toString();
            if (entries.append(
                    after.getVersion(),
                    new Entry(
                            writer,
                            after.getAppliedAt(),
                            tables,
                            Optional.of(library).filter(each -> !each.equals(SqlLibrary.EMPTY))))) {
                advanceCache(after);
                listener.onCatalogCommitted(after);
                return after;
            }
        }
    }

    private Optional<Catalog> readVersion(long version) {
        return version == 0 ? Optional.of(Catalog.EMPTY) : entries.read(version).map(entry -> entry.toCatalog(version));
    }

    private Catalog advanceCache(Catalog found) {
        Catalog before = newest.getAndUpdate(
                cached -> cached == null || cached.getVersion() < found.getVersion() ? found : cached);
        if (before != null && before.getVersion() >= found.getVersion()) {
            return before;
        }
        listener.onCatalogAdvanced(found);
        return found;
    }
}
