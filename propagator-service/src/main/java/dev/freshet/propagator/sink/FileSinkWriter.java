package dev.freshet.propagator.sink;

import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.engine.parquet.ParquetTypeMapping;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.ExportPattern;
import dev.freshet.model.definition.Sink;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.store.object.ObjectStore;
import dev.freshet.tables.OpenRelation;
import dev.freshet.tables.TableReader;
import io.micrometer.core.instrument.Counter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;

/**
 * Keeps one file for each period of a table. It rewrites the periods whose stamps are newer than its cursor, which is
 * idempotent and needs no old version. Expiry has no stamp, so a file outlives the rows that {@code keep} removes.
 */
final class FileSinkWriter implements SinkWriter {
    private final ObjectStore store;
    private final TableReader reader;
    private final ExportRoot root;
    private final Sink sink;
    private final ExportPattern pattern;
    private final String destination;
    private final Path scratchDirectory;
    private final Counter rowCounter;

    /** {@code rootLocation} identifies {@code root}. */
    FileSinkWriter(
            ObjectStore store,
            TableReader reader,
            ExportRoot root,
            String rootLocation,
            Sink sink,
            Path scratchDirectory,
            Counter rowCounter) {
        this.store = store;
        this.reader = reader;
        this.root = root;
        this.sink = sink;
        this.pattern = ExportPattern.parse(sink.files().orElseThrow());
        this.destination = rootLocation + "/" + pattern;
        this.scratchDirectory = scratchDirectory;
        this.rowCounter = rowCounter;
    }

    @Override
    public void writeUpTo(SqlSession session, Table table, Directory head) {
        SinkCursor cursor = SinkCursor.read(store, table, sink, destination);
        TimeRanges changed = cursor.version() == 0
                ? TimeRanges.ALL
                : head.published().stamps().findChangedSince(cursor.version());
        if (head.version() <= cursor.version()
                || changed.isEmpty()
                || !head.getSchema(table).time().equals(table.schema().time())) {
            return;
        }
        try {
            TimeRanges writtenPeriods = TimeRanges.NONE;
            if (pattern.getUnit().isEmpty()) {
                writeFile(session, table, head, TimeRanges.ALL, "true", pattern.formatPath(Optional.empty()));
            } else {
                writtenPeriods = writePeriods(session, table, head, cursor, changed);
            }
            new SinkCursor(destination, head.version(), writtenPeriods).write(store, table, sink);
        } catch (IOException e) {
            throw new FreshetException(
                    ErrorCode.SERVICE_UNAVAILABLE,
                    "Cannot write '" + pattern + "' under freshet.export-root ("
                            + e.getClass().getSimpleName() + ").",
                    e);
        }
    }

    @Override
    public void close() {}

    /** Returns the periods that have a file afterwards. {@link DataObject#NULL_TIME} stands for the rows with a NULL time. */
    private TimeRanges writePeriods(
            SqlSession session, Table table, Directory head, SinkCursor cursor, TimeRanges changed) throws IOException {
        String time = Sql.quoteIdentifier(table.schema().time().orElseThrow());
        TimeRanges retained = TimeRanges.from(head.marks().floor()).union(TimeRanges.of(DataObject.NULL_TIME));
        TimeRanges stalePeriods = new TimeRanges(
                changed.intersect(retained).stream().map(this::coverPeriods).toList());
        List<TimeRange> periods = findPeriodsWithRows(session, table, head, stalePeriods, time);
        TimeRanges writtenPeriods = cursor.writtenPeriods().union(new TimeRanges(periods));
        if (!writtenPeriods.equals(cursor.writtenPeriods())) {
            // Recorded first, so that a file from an attempt that crashes is deleted if its period becomes empty.
            new SinkCursor(destination, cursor.version(), writtenPeriods).write(store, table, sink);
        }
        for (TimeRange period : periods) {
            writeFile(
                    session,
                    table,
                    head,
                    TimeRanges.of(period),
                    time + (period.equals(DataObject.NULL_TIME) ? " IS NULL" : " IS NOT NULL"),
                    formatPath(period));
        }
        TimeRanges emptyPeriods = writtenPeriods.intersect(stalePeriods).minus(new TimeRanges(periods));
        for (TimeRange range : emptyPeriods.ranges()) {
            for (TimeRange period = getPeriod(range.start());
                    range.overlaps(period);
                    period = getPeriod(period.end())) {
                root.deleteFile(formatPath(period));
            }
        }
        return writtenPeriods.minus(emptyPeriods);
    }

    private List<TimeRange> findPeriodsWithRows(
            SqlSession session, Table table, Directory head, TimeRanges ranges, String time) {
        String unit = pattern.getUnit().orElseThrow().name().toLowerCase(Locale.ROOT);
        try (OpenRelation rows = reader.open(table, head, ranges)) {
            return session.queryList(
                    "SELECT DISTINCT coalesce(epoch_us(date_trunc('" + unit + "', " + time + "::TIMESTAMP)), "
                            + Times.toMicros(DataObject.NULL_TIME.start()) + ") FROM (" + rows.sql() + ") ORDER BY 1",
                    row -> getPeriod(Times.ofMicros(row.getLong(1))));
        }
    }

    private void writeFile(
            SqlSession session, Table table, Directory head, TimeRanges ranges, String condition, String path)
            throws IOException {
        Path file = scratchDirectory.resolve(UUID.randomUUID().toString());
        try (OpenRelation rows = reader.open(table, head, ranges)) {
            // The engine would write a HUGEINT to Parquet as a double.
            String columns = Sql.join(
                    head.getSchema(table).columns(),
                    column -> "CAST(" + Sql.quoteIdentifier(column.name()) + " AS "
                            + ParquetTypeMapping.toStorageType(column.type()) + ") AS "
                            + Sql.quoteIdentifier(column.name()));
            String options = pattern.isParquet() ? "FORMAT parquet, COMPRESSION zstd" : "FORMAT csv, HEADER true";
            long rowCount = session.queryOne(
                    "COPY (SELECT " + columns + " FROM (" + rows.sql() + ") WHERE " + condition + ") TO "
                            + Sql.quoteString(file.toAbsolutePath().toString()) + " (" + options + ", RETURN_FILES)",
                    row -> row.getLong(1));
            root.replaceFile(path, file);
            rowCounter.increment((double) rowCount);
        } finally {
            Files.deleteIfExists(file);
        }
    }

    private TimeRange coverPeriods(TimeRange range) {
        return new TimeRange(
                getPeriod(range.start()).start(),
                Times.isLimit(range.end())
                        ? range.end()
                        : getPeriod(range.getLastInstant()).end());
    }

    private TimeRange getPeriod(Instant time) {
        return time.equals(DataObject.NULL_TIME.start()) ? DataObject.NULL_TIME : pattern.getPeriod(time);
    }

    private String formatPath(TimeRange period) {
        return pattern.formatPath(period.equals(DataObject.NULL_TIME) ? Optional.empty() : Optional.of(period.start()));
    }
}
