package dev.freshet.formats;

import dev.freshet.engine.SqlSession;
import dev.freshet.formats.conversion.FieldQuery;
import dev.freshet.formats.staging.RejectWriter;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Column;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Reads a batch of files of one raw table. Text is parsed and staged first; Parquet is read where it is. One statement
 * then converts and writes all rows. Only if it meets an invalid row does the {@link RowValidator} look for the line and
 * the reason. Not thread-safe.
 */
public final class FileBatchReader implements AutoCloseable {
    /**
     * A batch from this size on counts invalid rows while it writes the others, so that it is written once. A smaller
     * one fails at the first and is written again, which spares a valid batch the statements that manage the counter.
     */
    private static final long MIN_BYTES_TO_COUNT = 1 << 20;

    private static final long MIN_RECORDS_TO_COUNT = 20_000;

    private final SqlSession session;
    private final RawTable table;
    private final TimeLimits limits;
    private final BatchDirectory directory;
    private final Map<Long, BatchFile> filesById = new HashMap<>();
    private final String counterName =
            "invalid_rows_" + UUID.randomUUID().toString().replace("-", "");
    private List<BatchFile> files = List.of();
    private boolean hasCounter;

    /** The engine must have read access to {@code scratch}, in which the reader owns a directory until it is closed. */
    public FileBatchReader(SqlSession session, RawTable table, TimeLimits limits, Path scratch) {
        this.session = session;
        this.table = table;
        this.limits = limits;
        this.directory = new BatchDirectory(scratch);
    }

    /**
     * Reads the files. Must be called only once.
     *
     * @param write runs a query for the valid rows, which has the table's columns and the hidden file id. If it is called
     *     again, its earlier result is discarded. It is not called if every file has failed
     */
    public <T> List<T> readFiles(List<FeedFile> inputs, Function<String, List<T>> write) {
        if (inputs.isEmpty()) {
            return List.of();
        }
        files = IntStream.range(0, inputs.size())
                .mapToObj(index -> new BatchFile(index, inputs.get(index)))
                .toList();
        files.forEach(file -> filesById.put(file.getFile().id(), file));
        List<RecordSource> sources = table.feed().format() == Feed.FileFormat.PARQUET
                ? ParquetSource.open(session, table.getInputSchema(), files)
                : List.of(TextSource.stage(table.getInputSchema(), files, directory));
        RowValidator validator = new RowValidator(session, table, limits, files, directory);
        boolean counts = files.stream().mapToLong(BatchFile::getRecordCount).sum() >= MIN_RECORDS_TO_COUNT
                || inputs.stream().mapToLong(FeedFile::estimateBytes).sum() >= MIN_BYTES_TO_COUNT;
        int readableCount = BatchFile.excludeFailed(files).size();
        Optional<List<T>> written = tryWrite(() ->
                writeRows(sources, validator, counts ? buildCountExpression() : "error('A row is invalid.')", write));
        if (written.isEmpty()) {
            validator.resolveRepeatedTimes(sources);
        } else if (!counts || session.queryOne("SELECT " + buildCountExpression(), row -> row.getLong(1)) == 1) {
            return written.get();
        }
        validator.rejectInvalidRows(sources, buildCountExpression());
        return written.isPresent() && BatchFile.excludeFailed(files).size() == readableCount
                ? written.get()
                : writeRows(sources, validator, buildCountExpression(), write);
    }

    /** Returns a query for the {@link RejectColumns} of the files that did not fail, if any row was rejected. */
    public Optional<String> getRejectsQuery() {
        List<BatchFile> withRejects = BatchFile.excludeFailed(files).stream()
                .filter(BatchFile::hasRejects)
                .toList();
        return withRejects.isEmpty()
                ? Optional.empty()
                : Optional.of("SELECT line, reason, \"text\", " + RejectWriter.FILE_ID + " AS " + Column.FILE_ID.name()
                        + " FROM (" + directory.buildRejectsQuery() + ") WHERE " + BatchFile.buildCondition(withRejects)
                        + " ORDER BY " + FieldQuery.FILE_INDEX + ", line");
    }

    /** Returns the outcome of a file, given the counts of the rows that were written. */
    public FileOutcome getOutcome(FeedFile file, RowCounts counts) {
        return Objects.requireNonNull(filesById.get(file.id())).getOutcome(counts.getCounts(file));
    }

    @Override
    public void close() {
        directory.close();
        if (hasCounter) {
            session.execute("DROP SEQUENCE " + counterName);
        }
    }

    /** Returns SQL that counts its evaluations, from 1. */
    private String buildCountExpression() {
        if (!hasCounter) {
            session.execute("CREATE TEMPORARY SEQUENCE " + counterName);
            hasCounter = true;
        }
        return "nextval('" + counterName + "')";
    }

    private static <T> List<T> writeRows(
            List<RecordSource> sources, RowValidator validator, String onInvalidRow, Function<String, List<T>> write) {
        List<String> queries = new ArrayList<>();
        for (RecordSource source : sources) {
            List<BatchFile> readable = BatchFile.excludeFailed(source.getFiles());
            if (!readable.isEmpty()) {
                queries.add(validator.createConverter(source, readable).buildValidRowsQuery(onInvalidRow));
            }
        }
        return queries.isEmpty() ? List.of() : write.apply(String.join(" UNION ALL ", queries));
    }

    private static <T> Optional<T> tryWrite(Supplier<T> write) {
        try {
            return Optional.of(write.get());
        } catch (FreshetException e) {
            if (!EngineFailures.isPossiblyCausedByInput(e)) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
