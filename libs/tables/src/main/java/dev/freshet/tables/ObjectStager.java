package dev.freshet.tables;

import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.engine.parquet.ParquetScan;
import dev.freshet.engine.parquet.ParquetWriter;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.schema.Column;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.Times;
import dev.freshet.store.cache.Checksums;
import dev.freshet.store.cache.LocalObjects;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.io.FileUtils;

/** Writes objects to local files, so that they can be examined before they are uploaded. Not thread-safe. */
public final class ObjectStager implements AutoCloseable {
    private final LocalObjects localObjects;
    private final Path scratchDirectory;
    private final Directory base;
    private final InstantSource clock;
    private final List<Path> outputPaths = new ArrayList<>();
    private final Map<String, Path> filesByKey = new HashMap<>();

    ObjectStager(LocalObjects localObjects, Path scratchDirectory, Directory base, InstantSource clock) {
        this.clock = clock;
        this.localObjects = localObjects;
        this.scratchDirectory = scratchDirectory;
        this.base = base;
    }

    /**
     * Writes the rows of {@code query}, in its order, as objects of {@code table}; no object for no rows. Rows with a
     * NULL time are written to separate objects.
     *
     * @param expectedRowCount an estimate, which only selects the Parquet options
     */
    public List<DataObject> writeRows(SqlSession session, Table table, String query, long expectedRowCount) {
        List<Column> columns = TableWriter.getStoredColumns(table, table.schema());
        Optional<Column> time = table.schema().findTimeColumn();
        List<DataObject> objects = new ArrayList<>();
        for (ParquetWriter.WrittenFile written :
                ParquetWriter.write(session, query, columns, expectedRowCount, createOutputPath())) {
            long nullCount = time.map(
                            column -> TimeStatistics.get(written, column).nullCount())
                    .orElse(0L);
            DataObject object = registerObject(
                    written,
                    time.filter(column -> nullCount == 0)
                            .map(column -> TimeStatistics.getRange(written, column))
                            .orElse(time.isPresent() ? DataObject.NULL_TIME : TimeRange.ALL));
            if (nullCount > 0 && nullCount < written.rows()) {
                String rows = "SELECT * FROM (" + buildScan(columns, List.of(object)) + ") WHERE "
                        + Sql.quoteIdentifier(time.orElseThrow().name());
                objects.addAll(writeRows(session, table, rows + " IS NULL", nullCount));
                objects.addAll(writeRows(session, table, rows + " IS NOT NULL", written.rows() - nullCount));
            } else {
                objects.add(time.map(column -> addNewestPastRow(session, object, column))
                        .orElse(object));
            }
        }
        return objects;
    }

    /** As {@link #writeRows}, for rows that belong to no partition. Each object spans all time. */
    public List<DataObject> writeUntimedRows(
            SqlSession session, String query, List<Column> columns, long expectedRowCount) {
        return ParquetWriter.write(session, query, columns, expectedRowCount, createOutputPath()).stream()
                .map(written -> registerObject(written, TimeRange.ALL))
                .toList();
    }

    /** Writes the rows of a query as one object that spans all time; none for no rows. */
    public Optional<DataObject> writeSingleObject(SqlSession session, String query, List<Column> columns) {
        return ParquetWriter.writeSingleFile(session, query, columns, createOutputPath()).stream()
                .map(written -> registerObject(written, TimeRange.ALL))
                .findFirst();
    }

    /** A query over objects that this stager wrote. */
    public String buildScan(List<Column> columns, List<DataObject> objects) {
        return ParquetScan.of(
                columns, objects, objects.stream().map(this::getFile).toList());
    }

    /** Uploads objects that this stager wrote. This must precede their commit. */
    public void upload(List<DataObject> objects) {
        objects.forEach(object -> localObjects.upload(object, getFile(object)));
    }

    @Override
    public void close() {
        outputPaths.forEach(outputPath -> FileUtils.deleteQuietly(outputPath.toFile()));
    }

    private Path createOutputPath() {
        Path outputPath = scratchDirectory.resolve(UUID.randomUUID().toString());
        outputPaths.add(outputPath);
        return outputPath;
    }

    private DataObject registerObject(ParquetWriter.WrittenFile written, TimeRange range) {
        DataObject object = new DataObject(
                DataObject.createKey(base.tableId(), base.version()),
                range,
                written.rows(),
                written.bytes(),
                Checksums.computeChecksum(written.file()),
                written.layout(),
                written.statistics());
        filesByKey.put(object.key(), written.file());
        return object;
    }

    /** Sets {@link DataObject#newestPastRow} if the object has rows on both sides of the clock's time. */
    private DataObject addNewestPastRow(SqlSession session, DataObject object, Column time) {
        Instant now = clock.instant();
        if (object.range().start().isAfter(now)
                || !object.range().getLastInstant().isAfter(now.plus(DataObject.CLOCK_TOLERANCE))) {
            return object;
        }
        String name = Sql.quoteIdentifier(time.name());
        long micros = session.queryOne(
                "SELECT epoch_us(max(" + name + ")) FROM (" + buildScan(List.of(time), List.of(object)) + ") WHERE "
                        + name + " <= " + Sql.formatTimestamp(now),
                row -> row.getLong(1));
        return new DataObject(
                object.key(),
                object.range(),
                object.rows(),
                object.bytes(),
                object.checksum(),
                object.layout(),
                object.statistics(),
                Optional.of(Times.ofMicros(micros)),
                object.deletions());
    }

    private Path getFile(DataObject object) {
        return Objects.requireNonNull(filesByKey.get(object.key()), object.key());
    }

    /** The version that the objects are based on. */
    Directory getBase() {
        return base;
    }
}
