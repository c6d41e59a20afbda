package dev.freshet.formats;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.freshet.analyzer.validation.ValidatedExpression;
import dev.freshet.engine.Sql;
import dev.freshet.formats.conversion.FieldQuery;
import dev.freshet.formats.conversion.LongRanges;
import dev.freshet.formats.conversion.ProjectionBuilder;
import dev.freshet.formats.conversion.RowViolation;
import dev.freshet.formats.conversion.ValueConverter;
import dev.freshet.formats.parser.FileLimits;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FeedColumn;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.definition.KeyLog;
import dev.freshet.model.definition.TopicSource;
import dev.freshet.model.schema.Column;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.TemporalAdjusters;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds the SQL that converts fields to a table's rows and finds the invalid rows. */
final class RowConverter {

    private static final int RECORD_INDEX_BITS = 40;

    private final RawTable table;
    private final Feed feed;
    private final List<FeedFile> files;
    private final Optional<Map<String, LongRanges>> earlierRecords;
    private final ProjectionBuilder projections;
    private final List<RowViolation> recordViolations;
    private final String selectionCondition;
    private final List<RowViolation> malformedViolations = new ArrayList<>();
    private final List<RowViolation> timeLimitViolations = new ArrayList<>();

    /** By lower-case column name, the violations that make the column NULL although the record has a value. */
    private final Map<String, Set<RowViolation>> violationsByColumn = new HashMap<>();

    /** By column name, the result of {@link ValueConverter#getEarlierInstant}. */
    private final Map<String, String> earlierInstants = new LinkedHashMap<>();

    /**
     * @param files those of the batch, which {@link FieldQuery#FILE_INDEX} indexes
     * @param earlierRecords by column name, the {@link #toRecordKey keys} of the records whose repeated local time means
     *     the earlier instant; empty if such times have not been resolved
     */
    RowConverter(
            RawTable table,
            TimeLimits limits,
            List<FeedFile> files,
            FieldQuery records,
            Optional<Map<String, LongRanges>> earlierRecords) {
        this.table = table;
        this.feed = table.feed();
        this.files = files;
        this.earlierRecords = earlierRecords;
        this.projections = new ProjectionBuilder(records.query());
        this.recordViolations = records.violations();
        malformedViolations.addAll(recordViolations);
        convertFields(records);
        table.sortComputedColumns().forEach(this::computeColumn);
        this.selectionCondition =
                table.where().map(this::buildSelectionCondition).orElse("true");
        feed.columns().stream().filter(FeedColumn::required).forEach(this::addRequiredViolation);
        table.schema().time().ifPresent(time -> addTimeViolations(time, limits));
    }

    static long toRecordKey(int fileIndex, long recordIndex) {
        return ((long) fileIndex << RECORD_INDEX_BITS) + recordIndex;
    }

    /** Returns a query with the table's columns for every row, valid or not. */
    String buildValuesQuery() {
        return projections.build();
    }

    /**
     * Returns a query for the valid rows. It fails on a repeated local time that has not been resolved.
     *
     * @param onInvalidRow a volatile expression that is evaluated for each invalid row, and is not NULL. Being volatile, it
     *     also keeps the engine from pushing the filter below the conversions, which would compute them twice
     */
    String buildValidRowsQuery(String onInvalidRow) {
        String onRepeatedTime = earlierRecords.isPresent() || earlierInstants.isEmpty()
                ? ""
                : " WHEN " + buildRepeatedTimeCondition() + " THEN error('A local time occurs twice.')";
        String fileId = files.get(0).messages().isPresent()
                ? FieldQuery.LINE
                : buildValueByFile("BIGINT", file -> Optional.of(file.id()));
        return "SELECT " + Sql.join(table.schema().getColumnNames(), Sql::quoteIdentifier) + ", " + fileId + " AS "
                + Column.FILE_ID.name() + buildFromClause(onRepeatedTime, onInvalidRow + " IS NULL", true);
    }

    /**
     * Returns a query for the invalid rows: file index, record index, line, reason, whether the row is malformed as
     * opposed to outside the time limits, and its text if that was kept.
     */
    String buildViolationsQuery(String volatileExpression) {
        String reason = getAllViolations().stream()
                .map(violation -> " WHEN " + violation.condition() + " THEN " + violation.reason())
                .collect(Collectors.joining("", "CASE WHEN false THEN ''", " END"));
        return "SELECT " + FieldQuery.FILE_INDEX + ", " + FieldQuery.RECORD_INDEX + ", " + FieldQuery.LINE + ", "
                + reason + " AS reason, "
                + buildDisjunction(malformedViolations) + " AS malformed, left(" + FieldQuery.TEXT + ", "
                + FileLimits.MAX_REJECT_TEXT_LENGTH + ") AS excerpt"
                + buildFromClause("", volatileExpression + " IS NOT NULL", false);
    }

    /** Returns a query for the index of each file that has a repeated local time; empty if the table can have none. */
    Optional<String> buildFilesWithRepeatedTimesQuery() {
        return earlierInstants.isEmpty()
                ? Optional.empty()
                : Optional.of("SELECT " + FieldQuery.FILE_INDEX + " FROM (" + projections.build()
                        + ") GROUP BY 1 HAVING bool_or(" + buildRepeatedTimeCondition() + ")");
    }

    /** By column name, returns a query for the record index, line, earlier and later microseconds of each time, in file order. */
    Map<String, String> buildTimeQueries() {
        Map<String, String> queries = new LinkedHashMap<>();
        earlierInstants.forEach((column, earlier) -> {
            String later = Sql.quoteIdentifier(column);
            queries.put(
                    column,
                    "SELECT " + FieldQuery.RECORD_INDEX + ", " + FieldQuery.LINE + ", epoch_us(coalesce(" + earlier
                            + ", " + later + ")), epoch_us(" + later + ") FROM (" + projections.build() + ") WHERE "
                            + later + " IS NOT NULL ORDER BY 1");
        });
        return queries;
    }

    /** A sequence in a projection, unlike one in a filter, nearly doubles the cost of writing the rows. */
    private String buildFromClause(String firstCase, String selectsInvalidRow, boolean selectsValidRow) {
        return " FROM (" + projections.build() + ") WHERE CASE WHEN NOT coalesce(" + selectionCondition
                + ", false) THEN false" + firstCase + " WHEN " + buildDisjunction(getAllViolations()) + " THEN "
                + selectsInvalidRow + " ELSE " + selectsValidRow + " END";
    }

    private String buildRepeatedTimeCondition() {
        return "coalesce(" + String.join(", ", earlierInstants.values()) + ") IS NOT NULL";
    }

    private void convertFields(FieldQuery records) {
        Map<String, String> values = new LinkedHashMap<>();
        for (FeedColumn column : feed.columns()) {
            Optional<FieldQuery.Field> field = Optional.ofNullable(
                            records.fields().get(column.name()))
                    .or(() -> findFileMetadata(column))
                    .map(found -> found.sql().matches("\\w+")
                            ? found
                            : new FieldQuery.Field(projections.bind(found.sql()), found.type()));
            if (column.expr().isEmpty()) {
                List<String> sources = Stream.concat(
                                Stream.ofNullable(records.parsedValues().get(column.name())),
                                field.map(found -> convertField(column, found)).stream())
                        .toList();
                values.put(
                        column.name(),
                        sources.isEmpty() ? "NULL::" + column.type() : "coalesce(" + String.join(", ", sources) + ")");
            } else if (!column.from().isEmpty()) {
                values.put(column.name(), field.map(ValueConverter::toText).orElse("NULL::VARCHAR"));
            }
        }
        FilePattern pattern = feed.findFilePattern().orElseGet(() -> FilePattern.parse("*"));
        for (String capture : pattern.getCaptureNames()) {
            values.put(
                    capture,
                    buildValueByFile(
                            "VARCHAR",
                            file -> Optional.ofNullable(file.captures().get(capture))));
        }
        if (pattern.hasTime()) {
            values.put(FilePattern.FILE_TIME, buildTimeByFile(FeedFile::fileTime));
        }
        projections.define(values);
    }

    private Optional<FieldQuery.Field> findFileMetadata(FeedColumn column) {
        return column.metadata()
                .filter(name -> files.get(0).messages().isEmpty())
                .map(name -> switch (name) {
                    case "line" -> new FieldQuery.Field(FieldQuery.LINE, "BIGINT");
                    case "landed_at" -> FieldQuery.Field.ofInstant(buildTimeByFile(FeedFile::landedAt));
                    default -> FieldQuery.Field.ofText(buildValueByFile("VARCHAR", file -> Optional.of(file.path())));
                });
    }

    private String convertField(FeedColumn column, FieldQuery.Field field) {
        ValueConverter converter =
                createValueConverter(column, feed.csv().decimal().equals(Optional.of(",")));
        String value = converter.convertField(field);
        if (!column.type().equals("VARCHAR") && !value.equals(field.sql())) {
            addConversionViolation(column, converter, ValueConverter.toText(field));
        }
        return selectInstant(column, converter, value);
    }

    private void computeColumn(FeedColumn column) {
        ValidatedExpression expression = table.getExpression(column);
        // The struct distinguishes an error, which makes the struct NULL, from a NULL result.
        String outcome = projections.bind("TRY({'result': " + expression.sql() + "})");
        String result = outcome + ".result";
        ValueConverter converter = createValueConverter(column, false);
        projections.define(Map.of(column.name(), selectInstant(column, converter, converter.convertResult(result))));
        violationsByColumn.put(column.name().toLowerCase(Locale.ROOT), findViolations(expression));
        addColumnViolation(
                column,
                RowViolation.of(outcome + " IS NULL", "`columns." + column.name() + ".expr` fails on this row."));
        addConversionViolation(column, converter, ValueConverter.toText(new FieldQuery.Field(result, "ANY")));
    }

    private ValueConverter createValueConverter(FeedColumn column, boolean decimalComma) {
        return new ValueConverter(
                projections,
                column,
                feed.timezone(),
                decimalComma,
                () -> buildTimeByFile(file -> Optional.of(getLatestTime(file))));
    }

    /**
     * Returns the latest time to which a pattern without a year resolves: the end of the period in the path, or else of
     * the day of the last write. A day is followed by one more, for a log that runs past midnight or is in another zone.
     */
    private Instant getLatestTime(FeedFile file) {
        LocalDate date = LocalDate.ofInstant(file.fileTime().orElseGet(file::getWrittenAt), ZoneOffset.UTC);
        LocalDate lastDate = file.fileTime().isEmpty() || feed.files().contains("{day}")
                ? date.plusDays(1)
                : date.with(
                        feed.files().contains("{month}")
                                ? TemporalAdjusters.lastDayOfMonth()
                                : TemporalAdjusters.lastDayOfYear());
        return lastDate.plusDays(1).atStartOfDay().toInstant(ZoneOffset.UTC).minusNanos(1000);
    }

    private String selectInstant(FeedColumn column, ValueConverter converter, String value) {
        Optional<String> earlier = converter.getEarlierInstant();
        earlier.ifPresent(name -> earlierInstants.put(column.name(), name));
        LongRanges keys =
                earlierRecords.map(byColumn -> byColumn.get(column.name())).orElse(null);
        if (earlier.isEmpty() || keys == null) {
            return value;
        }
        String key = projections.bind(
                "(" + FieldQuery.FILE_INDEX + " << " + RECORD_INDEX_BITS + ") + " + FieldQuery.RECORD_INDEX);
        return "CASE WHEN " + earlier.get() + " IS NOT NULL AND " + keys.buildCondition(key) + " THEN " + earlier.get()
                + " ELSE " + value + " END";
    }

    private void addConversionViolation(FeedColumn column, ValueConverter converter, String text) {
        addColumnViolation(
                column,
                new RowViolation(
                        "CASE WHEN " + Sql.quoteIdentifier(column.name()) + " IS NULL THEN trim(" + text
                                + ") <> '' END",
                        converter.buildErrorMessage(text, feed.format())));
    }

    private void addRequiredViolation(FeedColumn column) {
        malformedViolations.add(RowViolation.of(
                Sql.quoteIdentifier(column.name()) + " IS NULL" + buildRequiredCondition(column),
                "The column '" + column.name() + "' is `required` and empty."));
    }

    /** In a key log, a row that deletes its key needs only the key, and a Debezium update may omit a column. */
    private String buildRequiredCondition(FeedColumn column) {
        if (feed.primaryKey().filter(key -> !key.requiresColumn(column.name())).isEmpty()) {
            return "";
        }
        boolean isDebezium = feed.topic().filter(TopicSource::debezium).isPresent();
        return " AND NOT " + KeyLog.DELETED
                + (isDebezium
                        ? " AND " + KeyLog.buildHasValueSql(Sql.quoteString(KeyLog.formatUnchanged(column.name())))
                        : "");
    }

    private void addTimeViolations(String name, TimeLimits limits) {
        String time = Sql.quoteIdentifier(name);
        malformedViolations.add(RowViolation.of(time + " IS NULL", "The time column '" + name + "' is empty."));
        malformedViolations.add(RowViolation.of(
                time + " NOT BETWEEN '0001-01-01' AND '9999-12-31 23:59:59.999999'",
                "The time is outside the years 1 to 9999."));
        limits.latest()
                .ifPresent(limit -> timeLimitViolations.add(
                        RowViolation.of(time + " > " + Sql.formatTimestamp(limit.time()), limit.reason())));
        limits.earliest()
                .ifPresent(limit -> timeLimitViolations.add(
                        RowViolation.of(time + " < " + Sql.formatTimestamp(limit.time()), limit.reason())));
        if (feed.late() == Feed.LateRowPolicy.REJECT) {
            timeLimitViolations.add(RowViolation.of(
                    time + " < " + buildTimeByFile(FeedFile::lateBefore),
                    "The row is late: it is behind the table's safe edge, and the table has `late: reject`."));
        }
    }

    /** If {@code where} fails or reads an invalid field, the row is selected, so that it is rejected and not silently dropped. */
    private String buildSelectionCondition(ValidatedExpression where) {
        String outcome = projections.bind("TRY(coalesce(" + where.sql() + ", false))");
        malformedViolations.add(RowViolation.of(outcome + " IS NULL", "`where` fails on this row."));
        return "(coalesce(" + outcome + ", true) OR " + buildDisjunction(recordViolations) + " OR "
                + buildDisjunction(findViolations(where)) + ")";
    }

    private void addColumnViolation(FeedColumn column, RowViolation violation) {
        malformedViolations.add(violation);
        violationsByColumn
                .computeIfAbsent(column.name().toLowerCase(Locale.ROOT), name -> new LinkedHashSet<>())
                .add(violation);
    }

    private Set<RowViolation> findViolations(ValidatedExpression expression) {
        return expression.columns().stream()
                .flatMap(name -> violationsByColumn.getOrDefault(name, Set.of()).stream())
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private List<RowViolation> getAllViolations() {
        return Stream.concat(malformedViolations.stream(), timeLimitViolations.stream())
                .toList();
    }

    private static String buildDisjunction(Collection<RowViolation> violations) {
        return violations.isEmpty()
                ? "false"
                : violations.stream().map(RowViolation::condition).collect(Collectors.joining(") OR (", "((", "))"));
    }

    private String buildTimeByFile(Function<FeedFile, Optional<Instant>> time) {
        return "make_timestamp(" + buildValueByFile("BIGINT", time.andThen(found -> found.map(Times::toMicros))) + ")";
    }

    /** Returns SQL for a value of the row's file. Thousands of values parse much faster as one JSON literal than as a SQL list. */
    private String buildValueByFile(String type, Function<FeedFile, ? extends Optional<?>> value) {
        List<? extends Optional<?>> values = files.stream().map(value).toList();
        if (values.stream().distinct().count() == 1) {
            return values.get(0).map(only -> Sql.quoteString(only.toString())).orElse("NULL") + "::" + type;
        }
        ArrayNode list = JsonNodeFactory.instance.arrayNode();
        values.forEach(each -> list.add(each.map(Object::toString).orElse(null)));
        return "(" + Sql.quoteString(list.toString()) + "::JSON::" + type + "[])[" + FieldQuery.FILE_INDEX + " + 1]";
    }
}
