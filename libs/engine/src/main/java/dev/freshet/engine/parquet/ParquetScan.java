package dev.freshet.engine.parquet;

import dev.freshet.engine.Sql;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.RowSet;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRanges;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Builds the query that reads stored objects as a table's rows. */
public final class ParquetScan {
    /** The types that Parquet stores and returns without conversion. */
    private static final Set<String> LOSSLESS_TYPES =
            Set.of("BOOLEAN", "INTEGER", "BIGINT", "DOUBLE", "VARCHAR", "DATE", "TIMESTAMP");

    /** The column that {@link #selectWithRowIds} adds. */
    public static final String ROW_ID = "_freshet_row";

    /** Objects up to this size are read whole in one scan, which takes less time than planning a scan for each. */
    private static final int MAX_SHARED_SCAN_ROW_COUNT = 8192;

    private ParquetScan() {}

    /**
     * Reads the objects with exactly these columns, whichever revision wrote them: a column that an object lacks is
     * NULL, and one of another type is cast, to NULL where a value does not fit.
     *
     * @param files where each object is, in the same order
     */
    public static String of(List<Column> columns, List<DataObject> objects, List<Path> files) {
        if (objects.isEmpty()) {
            return "SELECT " + Sql.join(columns, column -> formatCast("NULL", column)) + " WHERE false";
        }
        Map<String, List<Integer>> byLayout = IntStream.range(0, objects.size())
                .filter(i -> objects.get(i).deletions().isEmpty())
                .boxed()
                .collect(Collectors.groupingBy(i -> objects.get(i).layout(), LinkedHashMap::new, Collectors.toList()));
        Stream<String> whole = byLayout.values().stream()
                .map(group -> "SELECT " + formatSelectList(columns, objects.get(group.get(0)))
                        + formatFrom(group.stream().map(files::get).toList()));
        Stream<String> partial = IntStream.range(0, objects.size())
                .filter(i -> objects.get(i).deletions().isPresent())
                .mapToObj(i -> "SELECT " + formatSelectList(columns, objects.get(i))
                        + formatLiveRows(objects.get(i), files.get(i)));
        return Stream.concat(whole, partial).collect(Collectors.joining(" UNION ALL "));
    }

    /**
     * As {@link #of}, with each row's position plus its object's entry in {@code firstRowIds} as {@link #ROW_ID}.
     *
     * @param objects not empty
     */
    public static String selectWithRowIds(
            List<Column> columns, List<DataObject> objects, List<Path> files, List<Long> firstRowIds) {
        // A stored column of this name would hide the engine's number of the file.
        boolean canShare = columns.stream().noneMatch(column -> column.name().equalsIgnoreCase("file_index"));
        String sharedLayout = ParquetWriter.computeLayout(columns);
        List<Integer> shared = IntStream.range(0, objects.size())
                .filter(i -> canShare
                        && objects.get(i).rows() <= MAX_SHARED_SCAN_ROW_COUNT
                        && objects.get(i).layout().equals(sharedLayout))
                .boxed()
                .toList();
        List<String> scans = new ArrayList<>();
        for (int i = 0; i < objects.size(); i++) {
            if (shared.size() < 2 || !shared.contains(i)) {
                scans.add("SELECT " + (columns.isEmpty() ? "" : formatSelectList(columns, objects.get(i)) + ", ")
                        + "file_row_number + " + firstRowIds.get(i) + " AS " + ROW_ID
                        + formatLiveRows(objects.get(i), files.get(i)));
            }
        }
        if (shared.size() >= 2) {
            String firstRowId =
                    "[" + Sql.join(shared, i -> firstRowIds.get(i).toString()) + "][file_index::BIGINT + 1]";
            LongStream liveRowIds = shared.stream()
                    .flatMapToLong(i -> objects
                            .get(i)
                            .getDeletedRows()
                            .complement(objects.get(i).rows())
                            .stream()
                            .mapToLong(position -> firstRowIds.get(i) + position));
            scans.add("SELECT * FROM (SELECT " + formatSelectList(columns, objects.get(shared.get(0)))
                    + ", file_row_number + " + firstRowId + " AS " + ROW_ID
                    + formatFrom(shared.stream().map(files::get).toList()) + ") WHERE " + ROW_ID + " IN ("
                    + selectIntegers(liveRowIds) + ")");
        }
        return String.join(" UNION ALL ", scans);
    }

    /** A query of {@code values}. One string is parsed and planned far faster than a list of literals. */
    public static String selectIntegers(LongStream values) {
        return values.mapToObj(Long::toString).collect(Collectors.joining(",", "SELECT unnest('[", "]'::BIGINT[])"));
    }

    private static String formatFrom(List<Path> files) {
        return " FROM read_parquet(" + Sql.formatFileList(files) + ", hive_partitioning = false)";
    }

    /** Lists the deleted rows or the live ones, whichever are fewer. The engine skips the pages that have no listed live row. */
    private static String formatLiveRows(DataObject object, Path file) {
        RowSet deleted = object.getDeletedRows();
        String from = formatFrom(List.of(file));
        if (deleted.isEmpty()) {
            return from;
        }
        if (deleted.size() <= object.getLiveRowCount()) {
            return from + " ANTI JOIN (" + selectIntegers(deleted.stream().asLongStream()) + ") AS _freshet_deleted("
                    + ROW_ID + ") ON file_row_number = _freshet_deleted." + ROW_ID;
        }
        RowSet live = deleted.complement(object.rows());
        IntSummaryStatistics span = live.stream().summaryStatistics();
        String inSpan = from + " WHERE file_row_number BETWEEN " + span.getMin() + " AND " + span.getMax();
        return span.getCount() == span.getMax() - span.getMin() + 1L
                ? inSpan
                : inSpan + " AND file_row_number IN ("
                        + selectIntegers(live.stream().asLongStream()) + ")";
    }

    /** The rows of a query whose time lies in the ranges; all of them if the schema has no time column. */
    public static String filterByTime(String query, Schema schema, TimeRanges ranges) {
        return schema.time()
                .filter(time -> !ranges.equals(TimeRanges.ALL))
                .map(time -> "SELECT * FROM (" + query + ") WHERE "
                        + Sql.formatRangeCondition(Sql.quoteIdentifier(time), ranges))
                .orElse(query);
    }

    /** Parsing and binding needless casts would be a tenth of a small update. */
    private static String formatSelectList(List<Column> columns, DataObject object) {
        List<Column> columnsWithFileId =
                Stream.concat(columns.stream(), Stream.of(Column.FILE_ID)).toList();
        boolean hasSameLayout = Stream.of(columns, columnsWithFileId)
                .map(ParquetWriter::computeLayout)
                .anyMatch(object.layout()::equals);
        return Sql.join(
                columns,
                column -> hasSameLayout && LOSSLESS_TYPES.contains(column.type())
                        ? Sql.quoteIdentifier(column.name())
                        : formatCast(
                                object.statistics().containsKey(column.id())
                                        ? Sql.quoteIdentifier(column.name())
                                        : "NULL",
                                column));
    }

    private static String formatCast(String value, Column column) {
        return "TRY_CAST(" + value + " AS " + column.type() + ") AS " + Sql.quoteIdentifier(column.name());
    }
}
