package dev.freshet.quality.engine;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Check;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.ObjectIndex;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.store.Warehouse;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The version of a table that is being checked.
 *
 * @param references the pinned tables that its checks reference
 */
public record CheckedTable(Table table, Directory directory, List<CheckedTable> references) {
    /** Pins referenced tables at their readable versions. A self-reference uses {@code directory}. */
    public static CheckedTable pinVersions(
            Warehouse warehouse, Table table, Directory directory, List<Table> referenced) {
        return new CheckedTable(
                table,
                directory,
                referenced.stream()
                        .map(other -> new CheckedTable(
                                other,
                                other.id().equals(table.id()) ? directory : warehouse.fetchReadable(other),
                                List.of()))
                        .toList());
    }

    public Schema getSchema() {
        return directory.getSchema(table);
    }

    public ObjectIndex getObjects() {
        return directory.published().objects();
    }

    public Optional<CheckedTable> findReferenced(Check check) {
        return references.stream()
                .filter(other -> check.constraint() instanceof Check.Inclusion inclusion
                        && inclusion.table().equals(other.table().name()))
                .findFirst();
    }

    /** The partitions from the oldest row to the newest. */
    public TimeRanges getExtent() {
        return getObjects()
                .findExtent()
                .map(extent -> table.getPartitioning().roundOutward(TimeRanges.of(extent)))
                .orElse(TimeRanges.NONE);
    }

    /** The time before which all rows are assumed present: the safe edge, or else the newest row's time. */
    public Optional<Instant> findCompletenessEdge() {
        return directory.marks().safeEdge().or(directory.published()::findLeadingEdge);
    }
}
