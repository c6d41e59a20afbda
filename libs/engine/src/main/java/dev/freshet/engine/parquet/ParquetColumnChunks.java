package dev.freshet.engine.parquet;

import com.google.common.collect.Range;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.schema.Column;
import java.nio.file.Path;
import java.util.List;

/** Locates columns in a Parquet file. */
public final class ParquetColumnChunks {
    private ParquetColumnChunks() {}

    /** The half-open byte ranges that hold {@code columns}, in all row groups. Only the footer of {@code file} is read. */
    public static List<Range<Long>> findByteRanges(SqlSession session, Path file, List<Column> columns) {
        String names = Sql.join(columns, column -> Sql.quoteString(column.name()));
        // The path of a nested field starts with its column's name and a comma.
        return session.queryList(
                "SELECT least(nullif(dictionary_page_offset, 0), data_page_offset), total_compressed_size FROM parquet_metadata("
                        + Sql.formatFileList(List.of(file)) + ") WHERE EXISTS (FROM unnest([" + names
                        + "]) AS requested(name) WHERE starts_with(lower(path_in_schema) || ', ', lower(requested.name) || ', '))",
                row -> Range.closedOpen(row.getLong(1), row.getLong(1) + row.getLong(2)));
    }
}
