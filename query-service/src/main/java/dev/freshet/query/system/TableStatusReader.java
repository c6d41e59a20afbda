package dev.freshet.query.system;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.freshet.checks.CheckOutcome;
import dev.freshet.checks.CheckResultLog;
import dev.freshet.definitions.plan.ChangePlan;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileProblem;
import dev.freshet.model.directory.Notice;
import dev.freshet.model.directory.ObjectIndex;
import dev.freshet.model.directory.OperatorState;
import dev.freshet.model.directory.Watermarks;
import dev.freshet.model.maintenance.FloorRestoration;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.query.execution.WarehouseSnapshot;
import dev.freshet.store.Warehouse;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Works out how tables stand from their directories. Safe for any thread. */
public final class TableStatusReader {

    /** By the identity of a snapshot and then by table id, whether a table has work outstanding, itself or upstream. */
    private final LoadingCache<WarehouseSnapshot, Map<String, Boolean>> outstandingWork =
            Caffeine.newBuilder().weakKeys().build(snapshot -> new ConcurrentHashMap<>());

    private final Warehouse warehouse;
    private final InstantSource clock;

    public TableStatusReader(Warehouse warehouse, InstantSource clock) {
        this.clock = clock;
        this.warehouse = warehouse;
    }

    public TableStatus getStatus(WarehouseSnapshot snapshot, Table table) {
        Directory readable = snapshot.getPublished(table);
        Directory newest = snapshot.getLatest(table);
        Definition definition = table.definition();
        Table inputTable = snapshot.getCatalog().getInputTable(table);
        Directory input = snapshot.getLatest(inputTable);
        Optional<Propagation> propagation = findPropagation(snapshot, table);

        boolean held = isHeld(snapshot, table);
        Optional<String> error = propagation
                .flatMap(Propagation::findError)
                .or(newest.marks()::feedError)
                .or(input.marks()::feedError)
                .or(() -> held ? findFailedCheck(snapshot, table) : Optional.empty());
        boolean building = isBuilding(table, newest);
        boolean behind = hasOutstandingWork(snapshot, table);
        Map<String, ChangePlan.SourceBounds> reads = ChangePlan.SourceBounds.of(table);
        Map<String, String> unboundedBy = new LinkedHashMap<>();
        table.sources()
                .forEach(source -> source.unboundedBy().ifPresent(reason -> unboundedBy.put(source.name(), reason)));
        ObjectIndex objects = readable.published().objects();
        return new TableStatus(
                table.name(),
                table.getKind(),
                readable.version(),
                deriveState(table, error, behind),
                error,
                objects.getRowCount(),
                objects.size(),
                objects.getByteCount(),
                readable.published().state().map(OperatorState::countRows),
                readable.published().state().map(OperatorState::countBytes),
                readable.published().findLeadingEdge(),
                readable.marks().safeEdge(),
                reads,
                unboundedBy,
                List.copyOf(reads.keySet()),
                snapshot.getCatalog().getDependents(table).stream()
                        .map(Table::name)
                        .toList(),
                Optional.of(readable.committedAt().truncatedTo(ChronoUnit.MICROS))
                        .filter(at -> readable.version() > 0),
                readable.getSchema(table).time(),
                definition.time().map(time -> definition.partition()),
                definition.priority(),
                definition.target(),
                definition.description(),
                building,
                held,
                inputTable
                        .findFeed()
                        .filter(feed -> feed.topic().isEmpty())
                        .map(feed ->
                                TableStatus.FileCounts.of(input.getFileState().totals())),
                input.findTopicOffsets().map(TableStatus.TopicStatus::of),
                Stream.concat(
                                FileProblem.summarize(input, clock.instant()).values().stream(),
                                input.marks().notices().stream()
                                        .filter(notice -> notice.kind().equals(Notice.TOPIC_MISSING))
                                        .map(Notice::message))
                        .toList());
    }

    /** A table is not current while any table upstream of it is paused, failing, held or behind. */
    private boolean hasOutstandingWork(WarehouseSnapshot snapshot, Table table) {
        Map<String, Boolean> known = outstandingWork.get(snapshot);
        Boolean result = known.get(table.id());
        if (result == null) {
            result = hasOwnOutstandingWork(snapshot, table);
            for (TableSource source : table.sources()) {
                result = result
                        || (!source.name().equals(table.name())
                                && hasOutstandingWork(
                                        snapshot, snapshot.getCatalog().getTable(source.name())));
            }
            known.put(table.id(), result);
        }
        return result;
    }

    private static boolean hasOwnOutstandingWork(WarehouseSnapshot snapshot, Table table) {
        Directory newest = snapshot.getLatest(table);
        Watermarks marks = newest.marks();
        return table.paused()
                || isHeld(snapshot, table)
                || isBuilding(table, newest)
                || new FloorRestoration(table, newest).isFloorTooHigh()
                || findPropagation(snapshot, table)
                        .map(pinned -> !pinned.findDueRanges().isEmpty()
                                || !pinned.findExpiredChanges().isEmpty())
                        .orElse(marks.hasBacklog()
                                || marks.waitingSince().isPresent()
                                || marks.feedError().isPresent());
    }

    private static boolean isHeld(WarehouseSnapshot snapshot, Table table) {
        return !snapshot.getLatest(table)
                .published()
                .stamps()
                .findChangedSince(snapshot.getPublished(table).version())
                .isEmpty();
    }

    private static boolean isBuilding(Table table, Directory newest) {
        long revision = newest.published().revision();
        return newest.draft().isPresent() || (revision > 0 && revision < table.revision());
    }

    /** Empty for a raw table. */
    static Optional<Propagation> findPropagation(WarehouseSnapshot snapshot, Table table) {
        return table.findDerivation()
                .map(derived -> Propagation.of(
                        snapshot.getCatalog(), table, snapshot.getLatest(table), snapshot::getPublished));
    }

    private Optional<String> findFailedCheck(WarehouseSnapshot snapshot, Table table) {
        CheckOutcome verdict =
                new CheckResultLog(warehouse, table).fetchOutcome(snapshot.getCatalog(), snapshot.getLatest(table));
        return verdict instanceof CheckOutcome.Held held ? Optional.of(held.formatReason()) : Optional.empty();
    }

    private static TableStatus.UpdateState deriveState(Table table, Optional<String> error, boolean behind) {
        if (table.paused()) {
            return TableStatus.UpdateState.PAUSED;
        } else if (error.isPresent()) {
            return TableStatus.UpdateState.FAILING;
        }
        return behind ? TableStatus.UpdateState.STALE : TableStatus.UpdateState.CURRENT;
    }
}
