package dev.freshet.formats;

import dev.freshet.engine.SqlSession;
import dev.freshet.formats.conversion.LongRanges;
import dev.freshet.formats.conversion.RepeatedHourResolver;
import dev.freshet.formats.staging.RejectWriter;
import dev.freshet.model.time.Times;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/** The slow path of a batch: finds the rows that cannot be converted, and resolves repeated local times. Not thread-safe. */
final class RowValidator {
    private final SqlSession session;
    private final RawTable table;
    private final TimeLimits limits;
    private final List<BatchFile> files;
    private final BatchDirectory directory;

    /** By column name, the records whose repeated local time means the earlier instant. Empty until they are resolved. */
    private Optional<Map<String, LongRanges>> earlierRecords = Optional.empty();

    RowValidator(
            SqlSession session, RawTable table, TimeLimits limits, List<BatchFile> files, BatchDirectory directory) {
        this.session = session;
        this.table = table;
        this.limits = limits;
        this.files = files;
        this.directory = directory;
    }

    RowConverter createConverter(RecordSource source, List<BatchFile> selected) {
        return new RowConverter(
                table,
                limits,
                files.stream().map(BatchFile::getFile).toList(),
                source.buildQuery(selected),
                earlierRecords);
    }

    void resolveRepeatedTimes(List<RecordSource> sources) {
        Map<Integer, RecordSource> sourcesByFile = new TreeMap<>();
        for (RecordSource source : sources) {
            EngineFailures.isolate(
                    BatchFile.excludeFailed(source.getFiles()),
                    EngineFailures::failWithEngineError,
                    subset -> createConverter(source, subset)
                            .buildFilesWithRepeatedTimesQuery()
                            .ifPresent(query -> session.queryList(query, row -> row.getInt(1))
                                    .forEach(index -> sourcesByFile.put(index, source))));
        }
        Map<String, LongRanges> resolved = new HashMap<>();
        sourcesByFile.forEach((index, source) -> {
            BatchFile file = files.get(index);
            createConverter(source, List.of(file))
                    .buildTimeQueries()
                    .forEach((column, query) -> resolveColumn(
                            file, column, query, resolved.computeIfAbsent(column, name -> new LongRanges())));
        });
        earlierRecords = Optional.of(resolved);
    }

    /** Rejects each invalid row, and fails the files that are mostly invalid or that the engine cannot read. */
    void rejectInvalidRows(List<RecordSource> sources, String volatileExpression) {
        String tableName = "violations_" + UUID.randomUUID().toString().replace("-", "");
        try (RejectWriter rejects = directory.openRejectWriter()) {
            for (RecordSource source : sources) {
                EngineFailures.isolate(
                        BatchFile.excludeFailed(source.getFiles()), EngineFailures::failWithEngineError, subset -> {
                            source.countRecords(session, subset);
                            // The table makes the step atomic: nothing is rejected unless the scan of the whole subset
                            // succeeds.
                            session.execute("CREATE TEMPORARY TABLE " + tableName + " AS "
                                    + createConverter(source, subset).buildViolationsQuery(volatileExpression));
                            writeRejects(tableName, rejects);
                            session.execute("DROP TABLE " + tableName);
                        });
            }
        }
        files.forEach(BatchFile::failIfMostlyMalformed);
    }

    private void writeRejects(String tableName, RejectWriter rejects) {
        try (RecordTextFinder finder = new RecordTextFinder(table.getInputSchema())) {
            session.queryStream("FROM " + tableName + " ORDER BY 1, 2", List.of(), row -> {
                while (row.next()) {
                    BatchFile file = files.get(row.getInt(1));
                    String text = row.getString(6);
                    file.reject(
                            rejects,
                            row.getLong(3),
                            row.getString(4),
                            text == null ? finder.findText(file, row.getLong(2), row.getLong(3)) : text,
                            row.getBoolean(5));
                }
                return true;
            });
        }
    }

    private void resolveColumn(BatchFile file, String column, String query, LongRanges earlier) {
        RepeatedHourResolver resolver = new RepeatedHourResolver(
                Times.toMicros(file.getFile().getWrittenAt()),
                recordIndex -> earlier.add(RowConverter.toRecordKey(file.getIndex(), recordIndex)));
        session.queryStream(query, List.of(), row -> {
            while (row.next()) {
                if (row.getLong(3) == row.getLong(4)) {
                    resolver.addUnambiguous(row.getLong(4));
                } else {
                    resolver.addRepeated(row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4));
                }
            }
            return true;
        });
        resolver.finish();
        if (resolver.getUnresolvedCount() > 0) {
            file.addDrift(List.of("Ambiguous: the local time in '" + column + "' occurs twice in "
                    + table.feed().timezone() + " on " + resolver.getUnresolvedCount() + " rows, the first on line "
                    + resolver.getFirstUnresolvedLine()
                    + ", and the order of the rows does not resolve it. The later instant was used."));
        }
    }
}
