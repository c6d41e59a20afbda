package dev.freshet.model.maintenance;

import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.time.TimeRanges;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Finds the ranges of a table that can still change without a new file. It reads each directory once. Not thread-safe.
 */
final class PendingRangeResolver {
    private final Catalog catalog;
    private final Function<Table, Directory> directoryLoader;
    private final Map<String, Directory> directories = new HashMap<>();
    private final Map<String, TimeRanges> pendingRanges = new HashMap<>();

    PendingRangeResolver(Catalog catalog, Function<Table, Directory> source) {
        this.catalog = catalog;
        this.directoryLoader = source;
    }

    Directory getDirectory(Table table) {
        return directories.computeIfAbsent(table.id(), id -> directoryLoader.apply(table));
    }

    /** Pins the newest version of each source, so that updates held by checks count as pending. */
    Propagation getPropagation(Table table) {
        return Propagation.of(catalog, table, getDirectory(table), this::getDirectory);
    }

    /** The tables whose SQL reads this one, which may include itself. */
    List<Table> getReaders(Table table) {
        return Stream.concat(
                        catalog.getDependents(table).stream(), Stream.of(table).filter(Table::readsItself))
                .toList();
    }

    /** The ranges that are stale, or will be once pending upstream work is committed. */
    TimeRanges findPendingRanges(Table table) {
        TimeRanges cached = pendingRanges.get(table.id());
        if (cached == null) {
            cached = table.findFeed().isPresent() ? findRangesPendingLoad(table) : findRangesPendingUpdate(table);
            pendingRanges.put(table.id(), cached);
        }
        return cached;
    }

    private TimeRanges findRangesPendingLoad(Table table) {
        Directory directory = getDirectory(table);
        return directory.marks().hasBacklog() || directory.published().revision() != table.revision()
                ? TimeRanges.ALL
                : TimeRanges.NONE;
    }

    private TimeRanges findRangesPendingUpdate(Table table) {
        Propagation propagation = getPropagation(table);
        if (propagation.directory().draft().isPresent()) {
            return propagation.findMaintainedRanges();
        }
        TimeRanges upstream = TimeRanges.unionOf(propagation.sources().stream()
                .map(source -> source.bounds().getAffectedRanges(findPendingRanges(source.table()))));
        return table.getPartitioning()
                .roundOutward(upstream)
                .intersect(propagation.findMaintainedRanges())
                .union(propagation.findStaleRanges());
    }
}
