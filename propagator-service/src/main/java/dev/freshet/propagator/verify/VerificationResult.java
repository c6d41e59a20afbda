package dev.freshet.propagator.verify;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.freshet.model.time.ReportedTimeRange;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.tables.sql.RowComparison;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * How a table compares with a computation from scratch.
 *
 * @param ok whether no compared range differs and there is no {@code error}
 * @param error why rows that the table should have could not be compared
 * @param differences the ranges that differ, each with some of its rows
 * @param stale ranges that wait for an update, and so were not compared
 * @param frozen ranges whose sources have expired, and so cannot be compared
 */
public record VerificationResult(
        @JsonProperty("ok") boolean ok,
        @JsonProperty("version") long version,
        @JsonProperty("missingRows") long missingRows,
        @JsonProperty("surplusRows") long surplusRows,
        @JsonProperty("differences") List<Difference> differences,
        @JsonProperty("stale") List<ReportedTimeRange> stale,
        @JsonProperty("frozen") List<ReportedTimeRange> frozen,
        @JsonProperty("error") Optional<String> error) {

    /** The rows that a range lacks, and those that it must not have. */
    public record Difference(
            @JsonProperty("start") Optional<Instant> start,
            @JsonProperty("end") Optional<Instant> end,
            @JsonProperty("missing") List<JsonRow> missing,
            @JsonProperty("surplus") List<JsonRow> surplus) {}

    /** A row that the engine has written as a JSON object. */
    public record JsonRow(@JsonValue @JsonRawValue String json) {}

    static VerificationResult of(
            long version, RowComparison comparison, TimeRanges stale, TimeRanges frozen, Optional<String> error) {
        List<Difference> differences = new ArrayList<>();
        for (TimeRange range : comparison.ranges().ranges()) {
            ReportedTimeRange span = ReportedTimeRange.of(range);
            differences.add(new Difference(
                    span.start(),
                    span.end(),
                    selectRows(comparison, range, RowComparison.DifferingRow::missing),
                    selectRows(comparison, range, example -> !example.missing())));
        }
        return new VerificationResult(
                differences.isEmpty() && error.isEmpty(),
                version,
                comparison.missingRows(),
                comparison.surplusRows(),
                differences,
                ReportedTimeRange.of(stale),
                ReportedTimeRange.of(frozen),
                error);
    }

    private static List<JsonRow> selectRows(
            RowComparison comparison, TimeRange range, Predicate<RowComparison.DifferingRow> filter) {
        return comparison.examples().stream()
                .filter(filter)
                .filter(example -> example.time().map(range::contains).orElse(true))
                .map(example -> new JsonRow(example.json()))
                .toList();
    }
}
