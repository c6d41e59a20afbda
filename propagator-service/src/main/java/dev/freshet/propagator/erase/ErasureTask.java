package dev.freshet.propagator.erase;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.freshet.checks.CheckResultLog;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.catalog.TableSource;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.ErasureState;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.IcebergKeys;
import dev.freshet.model.directory.OperatorState;
import dev.freshet.model.directory.TableKeys;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.feed.LandedObjects;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.propagator.sink.SinkCursor;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.CommitOutcome;
import dev.freshet.store.log.TableLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Runs one erasure, in three phases: it makes loads omit the rows, removes them from each table in topological order, and
 * fences the earlier versions of all those tables. Every phase is idempotent, so an interrupted erasure is repeated. Not
 * thread-safe.
 */
final class ErasureTask {
    /** How often an update or a rewrite is tried while other commits conflict with it. */
    private static final int MAX_ATTEMPT_COUNT = 10;

    private static final RetryPolicy<Optional<String>> READER_WAIT = RetryPolicy.<Optional<String>>builder()
            .handleResultIf(Optional::isPresent)
            .withDelay(Duration.ofMillis(100))
            .withMaxRetries(-1)
            .withMaxDuration(Duration.ofSeconds(10))
            .build();

    private final Warehouse warehouse;
    private final Catalog catalog;
    private final List<ErasureTarget> targets;
    private final Table root;
    private final RowEraser rowEraser;
    private final Consumer<Table> updater;

    /** By table id, the version that no longer has the rows. */
    private final Map<String, Directory> erasedVersions = new HashMap<>();

    /** The keys that hold statistics or examples of the rows, and that no commit references. */
    private final List<String> derivedKeys = new ArrayList<>();

    /** {@code updater} runs one update job of a table. The first of {@code targets} is the erased table. */
    ErasureTask(
            Warehouse warehouse,
            Catalog catalog,
            List<ErasureTarget> targets,
            RowEraser rowEraser,
            Consumer<Table> updater) {
        this.warehouse = warehouse;
        this.catalog = catalog;
        this.targets = targets;
        this.root = targets.get(0).table();
        this.rowEraser = rowEraser;
        this.updater = updater;
    }

    /** Counts what the erasure removes, and throws {@code conflict} if it cannot run. */
    List<ErasureReport.ErasedTable> countRows() {
        List<ErasureReport.ErasedTable> counts = new ArrayList<>();
        for (ErasureTarget target : targets) {
            Table table = target.table();
            Directory head = warehouse.getLog(table).fetchLatest();
            if (head.draft().isPresent() || head.published().revision() != table.revision()) {
                throw new FreshetException(
                        ErrorCode.CONFLICT,
                        "A new definition of '" + table.name() + "' is still being built; sync, then erase.");
            }
            if (head.published().objects().getAll().stream().anyMatch(LandedObjects::isLanded)) {
                throw new FreshetException(
                        ErrorCode.CONFLICT,
                        "'" + table.name()
                                + "' has `load: false`, so its rows are in the landing files. Remove them there.");
            }
            long rejectCount = warehouse.openFileRecords(head).stream()
                            .filter(file -> file.rejects().isPresent())
                            .mapToLong(FileRecord::rejected)
                            .sum()
                    + head.findTopicOffsets()
                            .map(offsets -> DataObject.countRows(offsets.rejects()))
                            .orElse(0L);
            counts.add(new ErasureReport.ErasedTable(
                    table.name(),
                    target.columns().map(columns -> rowEraser.countMatches(target, head, TimeRanges.ALL)),
                    rejectCount));
        }
        requireRowsAbsentFromSources();
        return counts;
    }

    /** Describes what may hold the data after the erasure. */
    List<String> findUnreached() {
        List<String> unreached = new ArrayList<>();
        root.findFeed()
                .ifPresent(feed -> unreached.add("The input of '" + root.name()
                        + "' is not changed: landing files and topics still have the rows. Later loads omit them."));
        for (ErasureTarget target : targets) {
            Table table = target.table();
            Directory head = warehouse.getLog(table).fetchLatest();
            if (target.columns().isEmpty()
                    && !head.published()
                            .objects()
                            .findOverlapping(pinSources(table, head).findFrozenRanges())
                            .isEmpty()) {
                unreached.add(
                        "The frozen rows of '" + table.name()
                                + "' are not changed, because it does not copy the columns of the condition. Erase from it with a condition on its own columns.");
            }
            if (!table.definition().getSinks().isEmpty()) {
                unreached.add("What the sinks of '" + table.name() + "' have already published is not withdrawn.");
            }
            if (head.published().state().filter(OperatorState::retainsAnySource).isPresent()) {
                unreached.add("The state of '" + table.name()
                        + "' may keep values of the rows, and its result keeps what expired rows contributed. `freshet rebuild "
                        + table.name() + " --force` discards both.");
            }
        }
        return unreached;
    }

    /** Erases the rows, and returns the reasons why the erasure is incomplete. */
    List<String> run(ErasureState.ErasureCondition condition) {
        if (root.findFeed().isPresent()) {
            commit(root, CommitProposal.of(Commit.Kind.EDGE, new Change.Erase(Optional.of(condition))));
        }
        for (ErasureTarget target : targets) {
            Table table = target.table();
            if (!table.equals(root) && !catchUp(table)) {
                return List.of("'" + table.name()
                        + "' has not been updated: it is paused or failing, or checks hold a source.");
            }
            if (!removeRows(target)) {
                return List.of("Other commits to '" + table.name() + "' conflicted with the erasure "
                        + MAX_ATTEMPT_COUNT + " times.");
            }
        }
        // Only now, since dependents read the difference between a source's versions.
        for (ErasureTarget target : targets) {
            Directory erased =
                    Objects.requireNonNull(erasedVersions.get(target.table().id()));
            long version = erased.version();
            Optional<String> reader = Failsafe.with(READER_WAIT).get(() -> findLaggingReader(target.table(), erased));
            if (reader.isPresent()) {
                return List.of(reader.get());
            }
            commit(target.table(), CommitProposal.of(Commit.Kind.CLEANUP, new Change.Fence(version)));
        }
        derivedKeys.forEach(warehouse.getStore()::delete);
        return List.of();
    }

    /** A derived table equals its SQL, so only rows that are no longer maintained can be erased from it directly. */
    private void requireRowsAbsentFromSources() {
        if (root.findFeed().isPresent()) {
            return;
        }
        Directory head = warehouse.getLog(root).fetchLatest();
        long rowCount = rowEraser.countMatches(
                targets.get(0), head, pinSources(root, head).findMaintainedRanges());
        if (rowCount > 0) {
            throw new FreshetException(
                    ErrorCode.CONFLICT,
                    rowCount + " matching rows of '" + root.name() + "' are still maintained from "
                            + root.sources().stream().map(TableSource::name).toList() + ". Erase them there first.");
        }
    }

    /** Updates {@code table} until none of its rows predates the erasure of a source. Returns whether that succeeded. */
    private boolean catchUp(Table table) {
        Propagation pinned = pinSources(table, warehouse.getLog(table).fetchLatest());
        for (int attempt = 0; attempt < MAX_ATTEMPT_COUNT; attempt++) {
            Propagation current = pinned.withDirectory(warehouse.getLog(table).fetchLatest());
            if (current.findDueRanges().isEmpty()
                    && current.findExpiredChanges().isEmpty()
                    && current.directory()
                            .published()
                            .objects()
                            .findOverlapping(current.findStaleRanges())
                            .isEmpty()) {
                return true;
            }
            updater.accept(table);
        }
        return false;
    }

    private boolean removeRows(ErasureTarget target) {
        Table table = target.table();
        TableLog log = warehouse.getLog(table);
        for (String prefix : List.of(IcebergKeys.getKeyPrefix(table.id()), CheckResultLog.getKeyPrefix(table))) {
            warehouse.getStore().list(prefix).stream()
                    .filter(key -> TableKeys.isOwn(table.id(), key))
                    .forEach(derivedKeys::add);
        }
        for (int attempt = 0; attempt < MAX_ATTEMPT_COUNT; attempt++) {
            Directory base = log.fetchLatest();
            TimeRanges ranges = table.findFeed().isPresent()
                    ? TimeRanges.ALL
                    : pinSources(table, base).findMaintainedRanges().complement();
            if (log.commit(rowEraser.prepareRemoval(target, base, ranges, warehouse::openFileRecords))
                    instanceof CommitOutcome.Committed committed) {
                erasedVersions.put(table.id(), committed.directory());
                return true;
            }
        }
        return false;
    }

    private Propagation pinSources(Table table, Directory directory) {
        return Propagation.of(
                catalog,
                table,
                directory,
                source -> Optional.ofNullable(erasedVersions.get(source.id()))
                        .orElseGet(() -> warehouse.fetchReadable(source)));
    }

    private void commit(Table table, CommitProposal proposal) {
        if (!(warehouse.getLog(table).commit(head -> Optional.of(proposal)) instanceof CommitOutcome.Committed)) {
            throw new FreshetException(
                    ErrorCode.STORE_UNAVAILABLE,
                    "A commit to '" + table.name() + "' was not confirmed, so the erasure is incomplete. Repeat it.");
        }
    }

    /** Describes the checks or the sink that still need a version before {@code erased}. */
    private Optional<String> findLaggingReader(Table table, Directory erased) {
        if (warehouse.fetchReadable(table).version() < erased.version()) {
            return Optional.of("The checks of '" + table.name() + "' have not released the erasure yet.");
        }
        return table.definition().getSinks().stream()
                .filter(sink -> SinkCursor.findVersion(warehouse.getStore(), table, sink)
                        .filter(version -> !erased.published()
                                .stamps()
                                .findChangedSince(version)
                                .isEmpty())
                        .isPresent())
                .findFirst()
                .map(sink ->
                        "The sink '" + sink.name() + "' of '" + table.name() + "' has not published the erasure yet.");
    }
}
