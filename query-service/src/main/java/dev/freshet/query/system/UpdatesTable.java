package dev.freshet.query.system;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.Times;
import dev.freshet.query.execution.WarehouseSnapshot;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * {@code system.updates}: a row for each retained commit that records work. Each commit costs a store request, so the
 * log is read in pages, and conditions on the table, version or time skip pages.
 */
public final class UpdatesTable {
    private static final int PAGE_VERSIONS = 64;
    private static final int MAX_CACHED_COMMITS = 100_000;

    /** The columns of one commit. A commit without {@code work} is used only for a page's time range. */
    private record UpdateRow(
            String table,
            long version,
            Instant at,
            Commit.Kind kind,
            Optional<Commit.WorkStatistics> work,
            boolean changed) {
        Commit.WorkStatistics getWork() {
            return work.orElseThrow();
        }

        Optional<TimeRange> getSpan() {
            return getWork().ranges().findSpan();
        }
    }

    private record CommitKey(String tableId, long version) {}

    private record LogPage(Table table, long first, long last) {}

    private final Cache<CommitKey, UpdateRow> cache =
            Caffeine.newBuilder().maximumSize(MAX_CACHED_COMMITS).softValues().build();

    private UpdatesTable() {}

    public static SystemTable create() {
        return new InMemorySystemTable<UpdateRow>("system.updates", new UpdatesTable()::buildRows)
                .withColumn(SystemTable.TABLE_NAME, "VARCHAR", UpdateRow::table)
                .withColumn("version", "BIGINT", UpdateRow::version)
                .withColumn("committed_at", "TIMESTAMP", UpdateRow::at)
                .withColumn("kind", "VARCHAR", UpdateRow::kind)
                .withColumn(
                        "method", "VARCHAR", update -> update.getWork().method().getLabel())
                .withColumn(
                        "range_start",
                        "TIMESTAMP",
                        update -> filterFinite(update.getSpan().map(TimeRange::start)))
                .withColumn(
                        "range_end",
                        "TIMESTAMP",
                        update -> filterFinite(update.getSpan().map(TimeRange::end)))
                .withColumn("changed", "BOOLEAN", UpdateRow::changed)
                .withColumn("rows_read", "BIGINT", update -> update.getWork().rowsRead())
                .withColumn("rows_written", "BIGINT", update -> update.getWork().rowsWritten())
                .withColumn(
                        "queued_ms",
                        "DOUBLE",
                        update -> update.getWork().queueTime().toNanos() / 1e6)
                .withColumn(
                        "ran_ms", "DOUBLE", update -> update.getWork().runTime().toNanos() / 1e6)
                .withColumn("state_rows", "BIGINT", update -> update.getWork().stateRows())
                .withColumn("state_bytes", "BIGINT", update -> update.getWork().stateBytes());
    }

    private Stream<UpdateRow> buildRows(WarehouseSnapshot snapshot, PartFilter filter) {
        List<LogPage> pages = filter.filterTables(snapshot, table -> true).stream()
                .flatMap(table -> listPages(table, snapshot.getLatest(table)))
                .toList();
        List<LogPage> byVersion = filter.filterParts(pages, UpdatesTable::getColumnRanges);
        return filter.filterParts(byVersion, page -> getColumnRangesWithTime(snapshot, page)).stream()
                .flatMap(page -> LongStream.rangeClosed(page.first(), page.last())
                        .parallel()
                        .mapToObj(version -> readUpdate(snapshot, page.table(), version))
                        .toList()
                        .stream())
                .flatMap(Optional::stream)
                .filter(update -> update.work().isPresent());
    }

    /** Pages start at fixed versions, so the commits that give their time ranges stay cached. */
    private static Stream<LogPage> listPages(Table table, Directory directory) {
        long oldest = Math.max(1, directory.marks().fence());
        return LongStream.rangeClosed(oldest / PAGE_VERSIONS, directory.version() / PAGE_VERSIONS)
                .mapToObj(page -> new LogPage(
                        table,
                        Math.max(oldest, page * PAGE_VERSIONS),
                        Math.min(directory.version(), (page + 1) * PAGE_VERSIONS - 1)))
                .filter(page -> page.first() <= page.last());
    }

    private static Map<String, PartFilter.ColumnValueRange> getColumnRanges(LogPage page) {
        return Map.of(
                SystemTable.TABLE_NAME,
                PartFilter.ColumnValueRange.exactly(page.table().name()),
                "version",
                new PartFilter.ColumnValueRange(Long.toString(page.first()), Long.toString(page.last())));
    }

    /** Commit times are monotonic, so a page ends no later than the next one starts. */
    private Map<String, PartFilter.ColumnValueRange> getColumnRangesWithTime(WarehouseSnapshot snapshot, LogPage page) {
        Directory newest = snapshot.getLatest(page.table());
        Instant from = readUpdate(snapshot, page.table(), page.first())
                .map(UpdateRow::at)
                .orElse(Instant.EPOCH);
        Instant to = readUpdate(snapshot, page.table(), Math.min(newest.version(), page.last() + 1))
                .map(UpdateRow::at)
                .orElse(newest.committedAt());
        Map<String, PartFilter.ColumnValueRange> ranges = new HashMap<>(getColumnRanges(page));
        ranges.put("committed_at", PartFilter.ColumnValueRange.between(from, to));
        return ranges;
    }

    private Optional<UpdateRow> readUpdate(WarehouseSnapshot snapshot, Table table, long version) {
        CommitKey key = new CommitKey(table.id(), version);
        return Optional.ofNullable(cache.getIfPresent(key)).or(() -> {
            Optional<UpdateRow> found = snapshot.readCommits(table, version - 1, version).stream()
                    .findFirst()
                    .map(commit -> new UpdateRow(
                            table.name(),
                            version,
                            commit.committedAt(),
                            commit.kind(),
                            commit.work(),
                            !commit.getChangedRanges().isEmpty()));
            found.ifPresent(update -> cache.put(key, update));
            return found;
        });
    }

    private static Optional<Instant> filterFinite(Optional<Instant> time) {
        return time.filter(each -> !Times.isLimit(each));
    }
}
