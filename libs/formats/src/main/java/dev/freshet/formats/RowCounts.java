package dev.freshet.formats;

import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.schema.Column;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The distribution of a batch's written rows over its files and over time.
 *
 * @param partitions those that received rows
 */
public record RowCounts(Map<Long, OfFile> files, TimeRanges partitions) {
    /** The rows of one file. */
    public record OfFile(long rows, long late, Optional<TimeRange> range) {
        OfFile plus(OfFile other) {
            return new OfFile(
                    rows + other.rows,
                    late + other.late,
                    Stream.concat(range.stream(), other.range.stream()).reduce(TimeRange::span));
        }
    }

    /**
     * Counts the rows in objects that were just written.
     *
     * @param scan a query over the objects, with the file id; it is not run if their statistics suffice
     */
    public static RowCounts of(
            SqlSession session, Table table, List<FeedFile> files, List<DataObject> objects, String scan) {
        if (objects.isEmpty()) {
            return new RowCounts(Map.of(), TimeRanges.NONE);
        }
        // The rows of messages have their positions in the file column.
        String rows = files.get(0).messages().isEmpty()
                ? scan
                : "SELECT * REPLACE (" + files.get(0).id() + "::BIGINT AS " + Column.FILE_ID.name() + ") FROM (" + scan
                        + ")";
        TimeRange span =
                objects.stream().map(DataObject::range).reduce(TimeRange::span).orElseThrow();
        TimeRanges ends = TimeRanges.of(
                table.getPartitioning().getPartition(span.start()),
                table.getPartitioning().getPartition(span.getLastInstant()));
        Optional<Instant> edge = files.get(0)
                .lateBefore()
                .filter(late -> table.schema().time().isPresent() && late.isAfter(span.start()));
        if (files.size() == 1
                && ends.contains(span)
                && edge.filter(span::contains).isEmpty()) {
            long rowCount = DataObject.countRows(objects);
            return new RowCounts(
                    Map.of(files.get(0).id(), new OfFile(rowCount, edge.isPresent() ? rowCount : 0, Optional.of(span))),
                    ends);
        }
        return table.schema().time().isPresent()
                ? countByPartition(session, table, files, span, rows)
                : countByFile(session, rows);
    }

    OfFile getCounts(FeedFile file) {
        return files.getOrDefault(file.id(), new OfFile(0, 0, Optional.empty()));
    }

    private static RowCounts countByFile(SqlSession session, String scan) {
        Map<Long, OfFile> counts = session
                .queryList(
                        "SELECT " + Column.FILE_ID.name() + ", count(*) FROM (" + scan + ") GROUP BY 1",
                        row -> Map.entry(row.getLong(1), new OfFile(row.getLong(2), 0, Optional.of(TimeRange.ALL))))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        return new RowCounts(counts, TimeRanges.ALL);
    }

    private static RowCounts countByPartition(
            SqlSession session, Table table, List<FeedFile> files, TimeRange span, String scan) {
        TimeRange first = table.getPartitioning().getPartition(span.start());
        long width = Times.toMicros(Instant.EPOCH.plus(table.definition().partition()));
        List<FeedFile> late = files.stream()
                .filter(file -> file.lateBefore().filter(span.start()::isBefore).isPresent())
                .toList();
        String edges = " LEFT JOIN (SELECT unnest('[" + Sql.join(late, file -> Long.toString(file.id()))
                + "]'::BIGINT[]) AS file, unnest('["
                + Sql.join(
                        late,
                        file -> Long.toString(Times.toMicros(file.lateBefore().orElseThrow())))
                + "]'::BIGINT[]) AS edge) USING (file)";
        String query = "SELECT file, count(*), " + (late.isEmpty() ? "0" : "count(*) FILTER (micros < edge)")
                + ", min(micros), max(micros) FROM (SELECT " + Column.FILE_ID.name() + " AS file, epoch_us("
                + Sql.quoteIdentifier(table.schema().time().orElseThrow()) + ") AS micros FROM (" + scan + "))"
                + (late.isEmpty() ? "" : edges) + " GROUP BY file, (micros + " + -Times.toMicros(first.end()) + " + "
                + width + ") // " + width;
        return session.queryStream(query, List.of(), row -> {
            Map<Long, OfFile> counts = new HashMap<>();
            Set<TimeRange> partitions = new HashSet<>();
            while (row.next()) {
                TimeRange range = TimeRange.closed(Times.ofMicros(row.getLong(4)), Times.ofMicros(row.getLong(5)));
                counts.merge(
                        row.getLong(1), new OfFile(row.getLong(2), row.getLong(3), Optional.of(range)), OfFile::plus);
                partitions.add(table.getPartitioning().getPartition(range.start()));
            }
            return new RowCounts(counts, new TimeRanges(List.copyOf(partitions)));
        });
    }
}
