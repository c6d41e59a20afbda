package dev.freshet.engine.parquet;

import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.schema.Column;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/** Writes the rows of a query as Parquet files with field ids, and returns their statistics. */
public final class ParquetWriter {
    /** About a million rows: large enough to scan fast, small enough to rewrite for one late row. A lookup by key decompresses one page of a column for each row. */
    private static final String LARGE_FILE_OPTIONS = "ROW_GROUPS_PER_FILE 8, DATA_PAGE_SIZE_LIMIT 262144";

    /**
     * For a small write, an output directory, large dictionaries and Bloom filters would cost a fifth of the
     * statement.
     */
    private static final String SINGLE_FILE_OPTIONS = "DICTIONARY_SIZE_LIMIT 2048, WRITE_BLOOM_FILTER false";

    private static final long MAX_SMALL_FILE_ROWS = 30_000;

    /** Format 1 wrote these types in another way, and one scan must not mix the two. */
    private static final Pattern TEXT_SINCE_FORMAT_2 = Pattern.compile("UHUGEINT|TIME WITH TIME ZONE");

    /** A file that was written; see {@link DataObject} for its components. */
    public record WrittenFile(
            Path file, long rows, long bytes, String layout, Map<Integer, DataObject.ColumnStatistics> statistics) {}

    private ParquetWriter() {}

    /**
     * Writes no file for no rows.
     *
     * @param query returns the columns by name, and the rows in the order to store them in
     * @param expectedRows an estimate, which selects only the write options
     * @param outputPath a path that does not exist, and becomes a file or a directory of files
     */
    public static List<WrittenFile> write(
            SqlSession session, String query, List<Column> columns, long expectedRows, Path outputPath) {
        return runCopy(
                session,
                query,
                columns,
                outputPath,
                expectedRows <= MAX_SMALL_FILE_ROWS ? SINGLE_FILE_OPTIONS : LARGE_FILE_OPTIONS);
    }

    /** As {@link #write}, in one file however many rows there are. */
    public static List<WrittenFile> writeSingleFile(
            SqlSession session, String query, List<Column> columns, Path outputPath) {
        return runCopy(session, query, columns, outputPath, SINGLE_FILE_OPTIONS);
    }

    private static List<WrittenFile> runCopy(
            SqlSession session, String query, List<Column> columns, Path outputPath, String options) {
        String selectList = Sql.join(
                columns,
                column -> "CAST(" + Sql.quoteIdentifier(column.name()) + " AS "
                        + ParquetTypeMapping.toStorageType(column.type()) + ") AS "
                        + Sql.quoteIdentifier(column.name()));
        String fieldIds = Sql.join(columns, column -> ParquetField.of(column).formatFieldIdsEntry());
        String copy = "COPY (SELECT " + selectList + " FROM (" + query + ")) TO "
                + Sql.quoteString(outputPath.toAbsolutePath().toString())
                + " (FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, FIELD_IDS {" + fieldIds
                + "}, " + options + ", RETURN_STATS)";
        String layout = computeLayout(columns);
        return session
                .queryList(
                        copy,
                        result -> new WrittenFile(
                                Path.of(result.getString("filename")),
                                result.getLong("count"),
                                result.getLong("file_size_bytes"),
                                layout,
                                readStatistics(columns, (Map<?, ?>) result.getObject("column_statistics"))))
                .stream()
                .filter(written -> written.rows() > 0)
                .toList();
    }

    /** The layout of the objects that are written with these columns. */
    public static String computeLayout(List<Column> columns) {
        String description = Sql.join(
                columns,
                column -> ParquetField.of(column).formatIds() + " " + Sql.quoteIdentifier(column.name()) + " "
                        + column.type()
                        + (TEXT_SINCE_FORMAT_2.matcher(column.type()).find() ? " as text" : ""));
        return Long.toHexString(UUID.nameUUIDFromBytes(description.getBytes(StandardCharsets.UTF_8))
                .getLeastSignificantBits());
    }

    private static Map<Integer, DataObject.ColumnStatistics> readStatistics(List<Column> columns, Map<?, ?> byName) {
        Map<Integer, DataObject.ColumnStatistics> statistics = new HashMap<>();
        for (Column column : columns) {
            Map<?, ?> columnStatistics =
                    byName.get(Sql.quoteIdentifier(column.name())) instanceof Map<?, ?> map ? map : Map.of();
            // NaN sorts above every number and is left out of the engine's limits.
            // The limits of a value that is stored as text are in the order of the text.
            boolean hasValidMinMax = !"true".equals(columnStatistics.get("has_nan")) && !isStoredAsText(column);
            statistics.put(
                    column.id(),
                    new DataObject.ColumnStatistics(
                            findValue(columnStatistics, "min").filter(min -> hasValidMinMax),
                            findValue(columnStatistics, "max").filter(max -> hasValidMinMax),
                            findValue(columnStatistics, "null_count")
                                    .map(Long::parseLong)
                                    .orElse(0L)));
        }
        return statistics;
    }

    private static Optional<String> findValue(Map<?, ?> columnStatistics, String key) {
        return Optional.ofNullable(columnStatistics.get(key)).map(Object::toString);
    }

    private static boolean isStoredAsText(Column column) {
        return !column.type().equals("VARCHAR")
                && ParquetTypeMapping.toStorageType(column.type()).equals("VARCHAR");
    }
}
