package dev.freshet.model.propagation;

import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Finds the tables that a change of rows cannot reach, because the ranges that hold their results are frozen. */
public final class FrozenDependents {
    private FrozenDependents() {}

    /**
     * The names of the direct and indirect dependents of {@code table} that have frozen rows computed from {@code ranges}.
     *
     * @param directories gives a recent version of any table
     */
    public static List<String> find(
            Catalog catalog, Table table, TimeRanges ranges, Function<Table, Directory> directories) {
        Map<String, TimeRanges> affected = new HashMap<>(Map.of(table.name(), ranges));
        List<String> names = new ArrayList<>();
        for (Table dependent : catalog.getTables()) {
            TimeRanges own = TimeRanges.unionOf(dependent.sources().stream()
                    .map(source ->
                            source.bounds().getAffectedRanges(affected.getOrDefault(source.name(), TimeRanges.NONE))));
            if (!own.isEmpty()) {
                affected.put(dependent.name(), own);
                Directory directory = directories.apply(dependent);
                TimeRanges frozen = Propagation.of(catalog, dependent, directory, directories)
                        .findFrozenRanges()
                        .intersect(own);
                boolean retainsExpiredRows = dependent.sources().stream().anyMatch(source -> {
                    Directory sourceDirectory = directories.apply(catalog.getTable(source.name()));
                    return directory
                            .published()
                            .state()
                            .filter(state -> state.holdsExpiredRowsOf(sourceDirectory))
                            .map(state -> state.sources().get(sourceDirectory.tableId()))
                            .map(history -> TimeRanges.before(Times.max(
                                    history.frozenBefore(),
                                    sourceDirectory.marks().getCompleteFrom())))
                            .filter(ignored -> ignored.overlaps(affected.getOrDefault(source.name(), TimeRanges.NONE)))
                            .isPresent();
                });
                if (retainsExpiredRows
                        || !directory
                                .published()
                                .objects()
                                .findOverlapping(frozen)
                                .isEmpty()) {
                    names.add(dependent.name());
                }
            }
        }
        return names;
    }
}
