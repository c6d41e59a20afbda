package dev.freshet.tables;

import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.engine.SqlSession;
import dev.freshet.formats.FeedFile;
import dev.freshet.formats.FileBatchReader;
import dev.freshet.formats.FileOutcome;
import dev.freshet.formats.RawTable;
import dev.freshet.formats.RejectColumns;
import dev.freshet.formats.RowCounts;
import dev.freshet.formats.TimeLimits;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.schema.Column;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.tables.sql.UpdateSql;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Reads the files of raw tables into objects. A bad file fails alone and leaves no rows; only an error that is no
 * file's fault is thrown. Safe for any thread.
 */
public final class FeedLoader {
    /** Of a narrow row, compressed. */
    private static final int COMPRESSED_BYTES_PER_ROW = 10;

    private final SqlValidator guard;
    private final Path scratch;

    /**
     * What some files hold.
     *
     * @param objects their good rows, staged and not yet uploaded
     * @param rejects their bad rows, staged likewise, with the columns of {@link RejectColumns}
     * @param partitions those that got rows
     * @param files by id
     */
    public record ParsedFiles(
            List<DataObject> objects,
            Optional<DataObject> rejects,
            TimeRanges partitions,
            Map<Long, FileOutcome> files) {}

    /** The engine must be allowed to write in {@code scratch}, which holds the unpacked files of a batch. */
    public FeedLoader(SqlValidator guard, Path scratch) {
        this.guard = guard;
        this.scratch = scratch;
    }

    /** Stages the rows in the order of the files, or of the table's {@code index} if it has one. */
    public ParsedFiles load(
            SqlSession session, ObjectStager staging, Table table, List<FeedFile> files, TimeLimits limits) {
        List<Column> columns = TableWriter.getStoredColumns(table, table.schema());
        long expectedRows = files.stream().mapToLong(FeedFile::estimateBytes).sum() / COMPRESSED_BYTES_PER_ROW;
        RawTable raw = RawTable.of(guard, table.definition(), table.schema());
        try (FileBatchReader batch = new FileBatchReader(session, raw, limits, scratch)) {
            List<DataObject> objects = batch.readFiles(
                    files,
                    rows -> staging.writeRows(
                            session,
                            table,
                            UpdateSql.sortIfIndexed(table, omitErasedRows(rows, table, staging.getBase())),
                            expectedRows));
            Optional<DataObject> rejects = batch.getRejectsQuery()
                    .flatMap(rows -> staging.writeSingleObject(session, rows, RejectColumns.COLUMNS));
            RowCounts counts = RowCounts.of(session, table, files, objects, staging.buildScan(columns, objects));
            Map<Long, FileOutcome> outcomes = new LinkedHashMap<>();
            files.forEach(file -> outcomes.put(file.id(), batch.getOutcome(file, counts)));
            return new ParsedFiles(objects, rejects, counts.partitions(), outcomes);
        }
    }

    /** A condition that fails on a row, as a cast may, does not select it. */
    private static String omitErasedRows(String rows, Table table, Directory base) {
        String filter = base.marks().getErasureState().findApplicable(table.schema()).stream()
                .map(condition -> "TRY(" + condition.sql() + ") IS NOT TRUE")
                .collect(Collectors.joining(" AND "));
        return filter.isEmpty() ? rows : "SELECT * FROM (" + rows + ") WHERE " + filter;
    }
}
