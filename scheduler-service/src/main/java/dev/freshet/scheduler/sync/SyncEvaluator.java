package dev.freshet.scheduler.sync;

import dev.freshet.checks.CheckOutcome;
import dev.freshet.checks.CheckResultLog;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.maintenance.MaintenancePlanner;
import dev.freshet.model.propagation.PinnedSource;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.TableLog;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Evaluates whether a table has reached the target of a sync. */
final class SyncEvaluator {
    private final Warehouse warehouse;

    SyncEvaluator(Warehouse warehouse) {
        this.warehouse = warehouse;
    }

    /** Whether a derived table reflects the pinned versions of its sources, edges included, and has published that. */
    SyncProgress evaluateUpdate(Catalog catalog, Table table, Function<Table, Directory> pins) {
        TableLog log = warehouse.getLog(table);
        Propagation propagation = Propagation.of(catalog, table, log.getCached(), pins);
        SyncProgress progress = evaluatePropagation(propagation);
        if (progress instanceof SyncProgress.Complete) {
            return checkRestoration(catalog, table, propagation.directory());
        }
        // A cached version may make a sync wait, but must not make it fail.
        return progress instanceof SyncProgress.Blocked
                ? evaluatePropagation(propagation.withDirectory(log.fetchLatest()))
                : progress;
    }

    private static SyncProgress evaluatePropagation(Propagation propagation) {
        Optional<PinnedSource> unready = propagation.sources().stream()
                .filter(source -> !source.isReady())
                .findFirst();
        if (unready.isPresent()) {
            return new SyncProgress.Blocked(
                    "Its source " + unready.get().table().name() + " cannot publish its new definition.");
        }
        TimeRanges due = propagation.findDueRanges();
        if (due.isEmpty() && !propagation.needsMetadataCommit()) {
            return new SyncProgress.Complete();
        }
        if (propagation.table().paused()) {
            return new SyncProgress.Blocked("It is paused.");
        }
        TimeRanges failing = propagation.findFailingRanges();
        if (!failing.isEmpty() && failing.contains(due)) {
            return new SyncProgress.Blocked(propagation.findError().orElseThrow());
        }
        return new SyncProgress.Behind(
                due.isEmpty()
                        ? "Its edge or its new definition is yet to be published."
                        : "It has yet to compute " + due.coarsen(3) + ".");
    }

    /** Whether {@code directory} has all the rows back that a longer retained window calls for. */
    SyncProgress checkRestoration(Catalog catalog, Table table, Directory directory) {
        boolean isDue = !Times.isLimit(directory.marks().getCompleteFrom())
                && MaintenancePlanner.isRestorationDue(
                        catalog,
                        table,
                        other -> other.id().equals(table.id())
                                ? directory
                                : warehouse.getLog(other).getCached());
        return isDue ? new SyncProgress.Behind("Its expired rows are being restored.") : new SyncProgress.Complete();
    }

    /** Whether the table's checks have evaluated and released {@code reached}. */
    SyncProgress evaluateChecks(Catalog catalog, Table table, Directory reached) {
        CheckOutcome verdict = new CheckResultLog(warehouse, table).fetchOutcome(catalog, reached);
        if (verdict instanceof CheckOutcome.Held held) {
            return new SyncProgress.Blocked(held.formatReason());
        }
        return verdict instanceof CheckOutcome.Checked
                ? new SyncProgress.Complete()
                : new SyncProgress.Behind("Its checks have yet to run.");
    }

    /**
     * Sorts the tables topologically: after their sources and, unless that forms a cycle, after the tables that their
     * checks refer to.
     */
    static List<Table> sortTables(List<Table> tables) {
        Map<String, Table> remaining = new LinkedHashMap<>();
        tables.forEach(table -> remaining.put(table.name(), table));
        List<Table> ordered = new ArrayList<>();
        while (!remaining.isEmpty()) {
            Table next = remaining.values().stream()
                    .filter(table -> Stream.concat(
                                    table.sources().stream().map(TableSource::name),
                                    table.definition().getReferencedTables().stream())
                            .noneMatch(name -> !name.equals(table.name()) && remaining.containsKey(name)))
                    .findFirst()
                    .orElse(remaining.values().iterator().next());
            remaining.remove(next.name());
            ordered.add(next);
        }
        return ordered;
    }
}
