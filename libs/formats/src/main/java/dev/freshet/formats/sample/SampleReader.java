package dev.freshet.formats.sample;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.formats.FeedFile;
import dev.freshet.formats.FileBatchReader;
import dev.freshet.formats.FileOutcome;
import dev.freshet.formats.RawTable;
import dev.freshet.formats.RowCounts;
import dev.freshet.formats.TimeLimits;
import dev.freshet.formats.conversion.ProjectionBuilder;
import dev.freshet.formats.conversion.ValueConverter;
import dev.freshet.model.definition.FeedColumn;
import dev.freshet.model.schema.Column;
import dev.freshet.model.time.TimeRanges;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Reads sample files without storing them, so that a definition can be proposed and tested. Not thread-safe. */
public record SampleReader(SqlSession session, Path scratch) {
    private static final int MAX_ROW_COUNT = 500_000;
    private static final int MAX_VALUE_COUNT = 20_000;

    /**
     * The result of a trial load.
     *
     * @param firstReject the path, line and reason of one rejected row
     * @param errors by path, for the files that would fail
     */
    public record TrialResult(long rows, long rejected, Optional<String> firstReject, Map<String, String> errors) {}

    /** Counts the occurrences of each value in the first rows of each text column. NULL is counted as the empty string. */
    public Map<String, Map<String, Long>> countValues(RawTable table, List<FeedFile> files) {
        Map<String, Map<String, Long>> values = new HashMap<>();
        try (FileBatchReader reader = new FileBatchReader(session, table, TimeLimits.NONE, scratch)) {
            reader.readFiles(files, rows -> {
                session.execute(
                        "CREATE OR REPLACE TEMPORARY TABLE sampled AS FROM (" + rows + ") LIMIT " + MAX_ROW_COUNT);
                table.schema().getColumnNames().forEach(column -> values.put(column, countColumnValues(column)));
                return List.of();
            });
        }
        return values;
    }

    /** Returns those of {@code texts} that a timestamp column with {@code formats} would reject. */
    public List<String> findInvalidTimes(List<String> formats, Collection<String> texts) {
        ArrayNode list = JsonNodeFactory.instance.arrayNode();
        texts.forEach(list::add);
        ProjectionBuilder projections = new ProjectionBuilder(
                "SELECT unnest(" + Sql.quoteString(list.toString()) + "::JSON::VARCHAR[]) AS field");
        FeedColumn column =
                new FeedColumn("time", "TIMESTAMP", List.of(), formats, Optional.empty(), false, Optional.empty());
        String value = new ValueConverter(
                        projections, column, ZoneOffset.UTC, false, () -> Sql.formatTimestamp(Instant.now()))
                .convertText("field");
        return session.queryList(
                "SELECT field FROM (" + projections.build() + ") WHERE " + value + " IS NULL", row -> row.getString(1));
    }

    public TrialResult runTrial(RawTable table, List<FeedFile> files) {
        try (FileBatchReader reader = new FileBatchReader(session, table, TimeLimits.NONE, scratch)) {
            List<Long> rowCounts = reader.readFiles(
                    files,
                    query -> session.queryList(
                            "SELECT count(*), max(COLUMNS(*)) FROM (" + query + ")", row -> row.getLong(1)));
            long rejectCount = 0;
            Map<String, String> errors = new LinkedHashMap<>();
            for (FeedFile file : files) {
                FileOutcome outcome = reader.getOutcome(file, new RowCounts(Map.of(), TimeRanges.NONE));
                if (outcome instanceof FileOutcome.Failed failed) {
                    errors.put(file.path(), failed.error());
                } else if (outcome instanceof FileOutcome.Read read) {
                    rejectCount += read.rejected();
                }
            }
            Map<Long, String> paths = files.stream().collect(Collectors.toMap(FeedFile::id, FeedFile::path));
            Optional<String> firstReject = reader.getRejectsQuery()
                    .map(query -> session.queryOne(
                            "SELECT " + Column.FILE_ID.name() + ", line, reason FROM (" + query + ") LIMIT 1",
                            row -> paths.get(row.getLong(1)) + ":" + row.getLong(2) + ": " + row.getString(3)));
            return new TrialResult(rowCounts.stream().findFirst().orElse(0L), rejectCount, firstReject, errors);
        }
    }

    /** Above the limit, keeps a value of each digit pattern, because the rare patterns determine the type. */
    private Map<String, Long> countColumnValues(String column) {
        String counted = "SELECT coalesce(left(trim(" + Sql.quoteIdentifier(column)
                + "), 100), '') AS v, count(*) AS n FROM sampled GROUP BY 1";
        Map<String, Long> values = new TreeMap<>();
        session.queryList(
                        "FROM (" + counted
                                + ") ORDER BY row_number() OVER (PARTITION BY regexp_replace(v, '\\d', '9', 'g'), v[1] ORDER BY hash(v)), v LIMIT "
                                + MAX_VALUE_COUNT,
                        row -> Map.entry(row.getString(1), row.getLong(2)))
                .forEach(entry -> values.put(entry.getKey(), entry.getValue()));
        return values;
    }
}
