package dev.freshet.model.directory;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;

/**
 * An immutable Parquet file in the store, and the rows of it that are deleted.
 *
 * @param range from its first row to just past its last; all time in a table without a time column
 * @param rows the rows in the file, with the deleted ones
 * @param checksum the CRC-32C of its bytes
 * @param layout equal for objects that were written with the same field ids, column names and types
 * @param statistics by field id, with an entry for each column that the object has
 * @param newestPastRow for an object with rows ahead of the clock, the newest row that was not ahead when it was written
 * @param deletions its deletion vector; {@code range} and {@code statistics} do not reflect it
 */
public record DataObject(
        @JsonProperty("key") String key,
        @JsonProperty("range") TimeRange range,
        @JsonProperty("rows") long rows,
        @JsonProperty("bytes") long bytes,
        @JsonProperty("checksum") long checksum,
        @JsonProperty("layout") String layout,
        @JsonProperty("statistics") Map<Integer, ColumnStatistics> statistics,
        @JsonProperty("newestPastRow") Optional<Instant> newestPastRow,
        @JsonProperty("deletions") Optional<RowSet> deletions) {
    /** The range of an object whose rows all have a NULL time. It precedes every real row, which is in year 1 or later. */
    public static final TimeRange NULL_TIME = TimeRange.closed(Times.BEGINNING, Times.BEGINNING);

    /** A row at most this far ahead of the clock counts as a row of the present. */
    public static final Duration CLOCK_TOLERANCE = Duration.ofMinutes(1);

    private static final Pattern FILE_NAME =
            Pattern.compile("\\d{1,18}-\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}\\.(parquet|files)");

    /** Bounds on a column's values in the engine's text form, if known, and its number of NULLs. */
    public record ColumnStatistics(
            @JsonProperty("min") Optional<String> min,
            @JsonProperty("max") Optional<String> max,
            @JsonProperty("nulls") long nullCount) {}

    public DataObject {
        statistics = Map.copyOf(statistics);
    }

    public DataObject(
            String key,
            TimeRange range,
            long rows,
            long bytes,
            long checksum,
            String layout,
            Map<Integer, ColumnStatistics> statistics) {
        this(key, range, rows, bytes, checksum, layout, statistics, Optional.empty(), Optional.empty());
    }

    public RowSet getDeletedRows() {
        return deletions.orElse(RowSet.EMPTY);
    }

    public long getLiveRowCount() {
        return rows - getDeletedRows().size();
    }

    /** The number of live rows in {@code ranges}, assuming that they are uniformly distributed over the object's range. */
    public double estimateRowCount(TimeRanges ranges) {
        if (ranges.contains(range)) {
            return (double) getLiveRowCount();
        }
        ToDoubleFunction<TimeRange> length =
                part -> (double) (Times.toMicros(part.end()) - Times.toMicros(part.start()));
        return getLiveRowCount()
                * ranges.intersect(TimeRanges.of(range)).stream()
                        .mapToDouble(length)
                        .sum()
                / length.applyAsDouble(range);
    }

    public DataObject withDeletedRows(RowSet deleted) {
        return new DataObject(
                key,
                range,
                rows,
                bytes,
                checksum,
                layout,
                statistics,
                newestPastRow,
                Optional.of(deleted).filter(set -> !set.isEmpty()));
    }

    /** The object with {@code deleted} added to its deletion vector. */
    public DataObject deleteRows(RowSet deleted) {
        return deleted.isEmpty() ? this : withDeletedRows(getDeletedRows().union(deleted));
    }

    /** A view of the object in which only its live rows among {@code selected} are live. */
    public DataObject selectRows(RowSet selected) {
        return deleteRows(selected.complement(rows));
    }

    public boolean hasNullTime() {
        return range.equals(NULL_TIME);
    }

    /** A lower bound, usually exact, on the time of the newest row that is not ahead of {@code now}. */
    Optional<Instant> findNewestRow(Instant now) {
        if (!range.getLastInstant().isAfter(Times.plus(now, CLOCK_TOLERANCE))) {
            return Optional.of(Times.min(range.getLastInstant(), now));
        }
        return newestPastRow.or(() -> Optional.of(range.start())).filter(time -> !time.isAfter(now));
    }

    /** Whether {@code key} has the form that {@link #createKey} gives for the table. */
    public static boolean isOwnKey(String tableId, String key) {
        return key.startsWith(getKeyPrefix(tableId))
                && FILE_NAME
                        .matcher(key.substring(getKeyPrefix(tableId).length()))
                        .matches();
    }

    /**
     * A unique key. It contains {@code baseVersion}, the table version that the writer started from, so that garbage
     * collection can fence slow writers.
     */
    public static String createKey(String tableId, long baseVersion) {
        return getKeyPrefix(tableId) + baseVersion + "-" + UUID.randomUUID() + ".parquet";
    }

    /** As {@link #createKey}, for a segment of file records. */
    public static String createSegmentKey(String tableId, long baseVersion) {
        return getKeyPrefix(tableId) + baseVersion + "-" + UUID.randomUUID() + ".files";
    }

    /** The live rows of {@code objects}. */
    public static long countRows(Collection<DataObject> objects) {
        return objects.stream().mapToLong(DataObject::getLiveRowCount).sum();
    }

    /** The common prefix of the keys of a table's objects. */
    public static String getKeyPrefix(String tableId) {
        return "tables/" + tableId + "/data/";
    }

    /** The {@code baseVersion} that was passed to {@link #createKey}. */
    public static long parseBaseVersion(String key) {
        int start = key.lastIndexOf('/') + 1;
        return Long.parseLong(key, start, key.indexOf('-', start), 10);
    }
}
