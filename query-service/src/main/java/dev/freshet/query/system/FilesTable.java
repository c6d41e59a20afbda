package dev.freshet.query.system;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.time.TimeRange;
import dev.freshet.tables.feed.FeedReports;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code system.files}: a row for each file that a raw table knows or waits for. */
public final class FilesTable {
    private static final int FILES_PER_PART = 256;
    private static final int FILES_PER_CHUNK = 32 * FILES_PER_PART;

    private record FileRow(String table, FileRecord file) {
        Optional<TimeRange> getRange() {
            return file.range().filter(TimeRange::isBounded);
        }
    }

    private FilesTable() {}

    public static SystemTable create(FeedReports reports) {
        return new InMemorySystemTable<FileRow>(
                        "system.files",
                        (snapshot, filter) -> filter.filterInputTables(snapshot).stream()
                                .flatMap(table -> buildRows(
                                        table, reports.streamFiles(table, snapshot.getLatest(table)), filter)))
                .withColumn(SystemTable.TABLE_NAME, "VARCHAR", FileRow::table)
                .withColumn("path", "VARCHAR", row -> row.file().path())
                .withColumn("state", "VARCHAR", row -> row.file().state())
                .withColumn("rows", "BIGINT", row -> row.file().rows())
                .withColumn("rejected", "BIGINT", row -> row.file().rejected())
                .withColumn("error", "VARCHAR", row -> row.file().error())
                .withColumn("late", "BIGINT", row -> row.file().late())
                .withColumn("drift", "VARCHAR[]", row -> row.file().drift())
                .withColumn("bytes", "BIGINT", row -> row.file().bytes())
                .withColumn("first_time", "TIMESTAMP", row -> row.getRange().map(TimeRange::start))
                .withColumn("last_time", "TIMESTAMP", row -> row.getRange().map(TimeRange::getLastInstant))
                .withColumn("landed_at", "TIMESTAMP", row -> row.file().landedAt())
                .withColumn(
                        "loaded_at",
                        "TIMESTAMP",
                        row -> Optional.of(row.file().loadedAt())
                                .filter(at -> row.file().state() != FileRecord.State.WAITING));
    }

    /** Only one chunk of the records that {@code filter} excludes is in memory at a time. */
    private static Stream<FileRow> buildRows(Table table, Stream<FileRecord> files, PartFilter filter) {
        return Streams.stream(Iterators.partition(files.iterator(), FILES_PER_CHUNK))
                .flatMap(chunk -> buildChunkRows(table, chunk, filter));
    }

    /** The files of a part share one state, so a query for failed files does not build the rows of loaded files. */
    private static Stream<FileRow> buildChunkRows(Table table, List<FileRecord> files, PartFilter filter) {
        List<List<FileRecord>> parts = files.stream()
                .collect(Collectors.groupingBy(FileRecord::state, TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .flatMap(sameState -> Lists.partition(sameState, FILES_PER_PART).stream())
                .toList();
        return filter.filterParts(parts, part -> getColumnRanges(table, part)).stream()
                .flatMap(List::stream)
                .map(file -> new FileRow(table.getOwnerName(), file));
    }

    private static Map<String, PartFilter.ColumnValueRange> getColumnRanges(Table table, List<FileRecord> part) {
        List<Instant> landed = part.stream().map(FileRecord::landedAt).toList();
        return Map.of(
                SystemTable.TABLE_NAME,
                PartFilter.ColumnValueRange.exactly(table.getOwnerName()),
                "state",
                PartFilter.ColumnValueRange.exactly(part.get(0).state().name().toLowerCase(Locale.ROOT)),
                "landed_at",
                PartFilter.ColumnValueRange.between(Collections.min(landed), Collections.max(landed)));
    }
}
