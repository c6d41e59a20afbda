package dev.freshet.quality.check;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.checks.CheckResult;
import dev.freshet.checks.Tableau;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.time.ReportedTimeRange;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A result as the HTTP API and the event {@code check.failed} show it. See {@link CheckResult}. */
public record CheckResultResponse(
        @JsonProperty("id") String id,
        @JsonProperty("table") String table,
        @JsonProperty("check") String check,
        @JsonProperty("kind") String kind,
        @JsonProperty("version") long version,
        @JsonProperty("checkedAt") Instant checkedAt,
        @JsonProperty("state") CheckResult.State state,
        @JsonProperty("ranges") List<ReportedTimeRange> ranges,
        @JsonProperty("confidence") Optional<Double> confidence,
        @JsonProperty("threshold") double threshold,
        @JsonProperty("units") long units,
        @JsonProperty("violations") long violations,
        @JsonProperty("message") String message,
        @JsonProperty("tableau") Optional<Tableau> tableau,
        @JsonProperty("examples") List<Map<String, Object>> examples) {
    public static CheckResultResponse of(Table table, CheckResult result) {
        return new CheckResultResponse(
                result.id(),
                table.name(),
                result.check(),
                result.kind(),
                result.version(),
                result.at(),
                result.state(),
                ReportedTimeRange.of(result.ranges()),
                result.violationCount().getConfidence(),
                result.threshold(),
                result.violationCount().units(),
                result.violationCount().violations(),
                result.message(),
                result.tableau(),
                result.examples());
    }
}
