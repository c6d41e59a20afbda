package dev.freshet.bench.history;

import dev.freshet.definitions.compile.CatalogCompiler;
import dev.freshet.definitions.compile.ChangeValidator;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.engine.SqlEngine;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.ObjectEdit;
import dev.freshet.model.directory.UpdateMethod;
import dev.freshet.model.feed.PreparedLoad;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.propagation.UpdateCommits;
import dev.freshet.model.propagation.UpdateResult;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.CommitOutcome;
import dev.freshet.store.object.FileSystemStore;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Writes the directories of a raw table and a dependent as years of one-minute loads leave them: the last two days in
 * one object and one stamp a minute, and every earlier day rolled up. The objects are entries only, and hold no rows.
 */
final class LongHistory {
    static final Instant START = Instant.parse("2023-01-01T00:00:00Z");
    static final int MINUTES_PER_DAY = 1440;

    private static final String COMMON_YAML = "time: t\npartition: 1m\nrollup: {after: 2d, to: 1d}\n";
    private static final int FINE_DAYS = 2;
    private static final int ROWS_PER_MINUTE = 500;

    private final Warehouse warehouse;
    private final Catalog catalog;

    /** Opens the directories, having defined the tables if the store is new. */
    LongHistory(Path directory) {
        warehouse = new Warehouse(new FileSystemStore(directory), InstantSource.system(), Runnable::run);
        catalog = warehouse
                .getCatalogLog()
                .commit(before -> before.getVersion() > 0 ? before.getTables() : compile(before, directory));
        catalog.getTables().forEach(table -> warehouse.getLog(table).fetchLatest());
    }

    void write(int days) {
        Table polls = catalog.getTable("polls");
        Table copy = catalog.getTable("copy");
        warehouse.getLog(polls).commit(head -> PreparedLoad.proposeRevision(polls, head));
        warehouse
                .getLog(copy)
                .commit(head ->
                        UpdateCommits.proposeBegin(Propagation.of(catalog, copy, head, warehouse::fetchReadable)));
        int rolledUp = Math.max(0, days - FINE_DAYS);
        for (int day = 0; day < rolledUp; day++) {
            load(day * MINUTES_PER_DAY, MINUTES_PER_DAY);
            update(findStaleRanges());
        }
        for (int minute = rolledUp * MINUTES_PER_DAY; minute < days * MINUTES_PER_DAY; minute++) {
            load(minute, 1);
            update(findStaleRanges());
        }
    }

    void load(int firstMinute, int minutes) {
        Table polls = catalog.getTable("polls");
        TimeRange range = new TimeRange(
                START.plus(Duration.ofMinutes(firstMinute)),
                START.plus(Duration.ofMinutes((long) firstMinute + minutes)));
        warehouse
                .getLog(polls)
                .commit(head -> Optional.of(CommitProposal.of(
                        Commit.Kind.LOAD,
                        new Change.ReplaceObjects(List.of(), List.of(createObject(polls, head, range))),
                        new Change.Stamp(TimeRanges.of(range)))));
    }

    TimeRanges findStaleRanges() {
        return pinSources().findStaleRanges();
    }

    void update(TimeRanges stale) {
        Propagation pinned = pinSources();
        TimeRange fresh = Objects.requireNonNull(
                        pinned.sources().get(0).findObjectsReadBy(stale).get(0))
                .range();
        ObjectEdit edit =
                new ObjectEdit(List.of(), List.of(createObject(pinned.table(), pinned.directory(), fresh)), Map.of());
        UpdateResult splice = new UpdateResult(
                stale,
                edit,
                TimeRanges.of(fresh),
                Optional.empty(),
                new Commit.WorkStatistics(stale, 0, 0, Duration.ZERO, Duration.ZERO, UpdateMethod.RECOMPUTE));
        if (!(warehouse.getLog(pinned.table()).commit(head -> UpdateCommits.proposeComputed(pinned, splice, head))
                instanceof CommitOutcome.Committed)) {
            throw new IllegalStateException("The update of " + stale + " did not commit");
        }
    }

    int countObjects() {
        return warehouse
                .fetchReadable(catalog.getTable("polls"))
                .published()
                .objects()
                .size();
    }

    private Propagation pinSources() {
        Table copy = catalog.getTable("copy");
        return Propagation.of(catalog, copy, warehouse.getLog(copy).fetchLatest(), warehouse::fetchReadable);
    }

    private static DataObject createObject(Table table, Directory base, TimeRange range) {
        Map<Integer, DataObject.ColumnStatistics> statistics = new HashMap<>();
        table.schema()
                .columns()
                .forEach(column -> statistics.put(
                        column.id(),
                        new DataObject.ColumnStatistics(
                                Optional.of(range.start().toString()),
                                Optional.of(range.getLastInstant().toString()),
                                0)));
        long rows = range.getLength().toMinutes() * ROWS_PER_MINUTE;
        return new DataObject(
                DataObject.createKey(table.id(), base.version()),
                range,
                rows,
                rows * 10,
                0,
                "0123456789abcdef",
                statistics);
    }

    private static List<Table> compile(Catalog before, Path directory) {
        try (SqlEngine engine =
                new SqlEngine(new SqlEngine.ResourceLimits(List.of(directory), directory, 1L << 28, 1))) {
            List<DefinitionFile> files = List.of(
                    DefinitionFile.of(
                            "polls",
                            COMMON_YAML
                                    + "files: '*.csv'\ncolumns: {t: timestamp, router: text, a: bigint, b: bigint, c: int, d: double}"),
                    DefinitionFile.of("copy", COMMON_YAML + "sql: SELECT * FROM polls"));
            return new CatalogCompiler(engine)
                    .compile(before, files, ChangeValidator.NONE)
                    .toCatalog(before)
                    .getTables();
        }
    }
}
