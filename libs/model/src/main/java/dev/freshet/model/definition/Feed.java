package dev.freshet.model.definition;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/**
 * The origin of a raw table: which files it takes and how it reads them.
 *
 * @param records for JSON, the path of the array that holds the records
 * @param onDuplicate if absent, see {@link Definition#skipsDuplicateFiles}
 * @param maxFuture how far ahead of the clock a row may be; {@link #DEFAULT_MAX_FUTURE} if absent
 * @param topic if present, the source of the rows, and {@code files} is empty
 * @param primaryKey in the catalog, present only in a table's log; see {@link KeyLog}
 */
@JsonTypeName("Feed")
public record Feed(
        @JsonProperty("files") String files,
        @JsonProperty("columns") List<FeedColumn> columns,
        @JsonProperty("format") FileFormat format,
        @JsonProperty("pattern") Optional<String> pattern,
        @JsonProperty("records") Optional<String> records,
        @JsonProperty("csv") CsvOptions csv,
        @JsonProperty("timezone") ZoneId timezone,
        @JsonProperty("where") Optional<String> where,
        @JsonProperty("settle") Duration settle,
        @JsonProperty("lateness") Optional<Duration> lateness,
        @JsonProperty("late") LateRowPolicy late,
        @JsonProperty("onChange") OnChange onChange,
        @JsonProperty("onDelete") OnDelete onDelete,
        @JsonProperty("load") boolean load,
        @JsonProperty("extract") Optional<String> extract,
        @JsonProperty("finder") Optional<String> finder,
        @JsonProperty("onDuplicate") Optional<OnDuplicate> onDuplicate,
        @JsonProperty("maxFuture") Optional<Duration> maxFuture,
        @JsonProperty("topic") Optional<TopicSource> topic,
        @JsonProperty("primaryKey") Optional<PrimaryKey> primaryKey)
        implements TableOrigin {
    public static final Duration DEFAULT_MAX_FUTURE = Duration.ofDays(1);

    public enum OnDuplicate {
        SKIP,
        LOAD
    }

    public enum FileFormat {
        CSV,
        JSON,
        PARQUET,
        LINES,
        AVRO
    }

    public enum LateRowPolicy {
        LOAD,
        REJECT
    }

    public enum OnChange {
        REPLACE,
        APPEND
    }

    public enum OnDelete {
        KEEP,
        RETRACT
    }

    /** The CSV options that cannot be detected from a file. */
    public record CsvOptions(
            @JsonProperty("delimiter") Optional<String> delimiter,
            @JsonProperty("decimal") Optional<String> decimal,
            @JsonProperty("header") boolean header,
            @JsonProperty("skip") Optional<Integer> skip,
            @JsonProperty("nulls") List<String> nulls,
            @JsonProperty("encoding") Optional<String> encoding,
            @JsonProperty("quote") Optional<String> quote,
            @JsonProperty("escape") Optional<String> escape,
            @JsonProperty("comment") Optional<String> comment,
            @JsonProperty("footer") Optional<String> footer) {
        public static final CsvOptions DEFAULTS = new CsvOptions(
                Optional.empty(),
                Optional.empty(),
                true,
                Optional.empty(),
                List.of(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }

    /** Empty for a topic. */
    public Optional<FilePattern> findFilePattern() {
        return topic.isPresent() ? Optional.empty() : Optional.of(FilePattern.parse(files));
    }

    /** The feed of this one's log. It keeps the rows that fail {@code where}, and by default loads repeated files, since both may replace a row. */
    public Feed toKeyLog(List<FeedColumn> logColumns) {
        return new Feed(
                files,
                logColumns,
                format,
                pattern,
                records,
                csv,
                timezone,
                Optional.empty(),
                settle,
                lateness,
                late,
                onChange,
                onDelete,
                load,
                extract,
                finder,
                onDuplicate.or(() -> Optional.of(OnDuplicate.LOAD)),
                maxFuture,
                topic,
                primaryKey);
    }
}
