package dev.freshet.query.system;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.freshet.analyzer.syntax.SqlIdentifiers;
import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.propagation.Propagation;
import dev.freshet.model.time.ReportedTimeRange;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.query.execution.WarehouseSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * All about one table.
 *
 * @param definition its YAML, as applied
 * @param problems why the newest edit of that was not applied
 * @param floor rows before it have expired
 * @param latestVersion above {@code version} while checks hold updates back
 * @param frozen ranges that read expired rows, and keep what they hold
 * @param build the revision that is being built
 */
public record TableDetail(
        @JsonProperty("status") @JsonUnwrapped TableStatus status,
        @JsonProperty("columns") List<ColumnSummary> columns,
        @JsonProperty("definition") String definition,
        @JsonProperty("problems") List<DefinitionProblem> problems,
        @JsonProperty("keep") Optional<Duration> keep,
        @JsonProperty("oldest") Optional<Instant> oldest,
        @JsonProperty("floor") Optional<Instant> floor,
        @JsonProperty("revision") long revision,
        @JsonProperty("latestVersion") long latestVersion,
        @JsonProperty("stale") List<ReportedTimeRange> stale,
        @JsonProperty("frozen") List<ReportedTimeRange> frozen,
        @JsonProperty("failing") List<FailingRange> failing,
        @JsonProperty("build") Optional<BuildProgress> build) {

    public record ColumnSummary(
            @JsonProperty("name") String name,
            @JsonProperty("type") String type,

            @JsonProperty("description") @JsonInclude(JsonInclude.Include.NON_ABSENT)
            Optional<String> description) {}

    public record FailingRange(
            @JsonProperty("range") @JsonUnwrapped ReportedTimeRange range,
            @JsonProperty("error") String error) {}

    /** {@code computed} is the time that the new revision has so far. */
    public record BuildProgress(
            @JsonProperty("revision") long revision,
            @JsonProperty("computed") List<ReportedTimeRange> computed) {}

    public static TableDetail of(
            WarehouseSnapshot snapshot, Table table, TableStatus status, List<DefinitionProblem> problems) {
        Directory readable = snapshot.getPublished(table);
        Directory newest = snapshot.getLatest(table);
        Optional<Propagation> propagation = TableStatusReader.findPropagation(snapshot, table);
        TimeRanges stale = propagation.map(Propagation::findStaleRanges).orElse(TimeRanges.NONE);
        TimeRanges built =
                newest.draft().map(draft -> draft.vectors().getCoveredRanges()).orElse(TimeRanges.NONE);
        return new TableDetail(
                status,
                readable.getSchema(table).columns().stream()
                        .map(column -> new ColumnSummary(
                                column.name(),
                                column.type(),
                                Optional.ofNullable(table.definition()
                                        .getColumnDescriptions()
                                        .get(SqlIdentifiers.foldCase(column.name())))))
                        .toList(),
                table.yaml(),
                problems.stream()
                        .filter(problem -> problem.table().equals(table.name()))
                        .toList(),
                table.definition().keep(),
                readable.published()
                        .objects()
                        .findExtent()
                        .filter(TimeRange::isBounded)
                        .map(TimeRange::start),
                Optional.of(readable.marks().floor()).filter(floor -> !Times.isLimit(floor)),
                readable.published().revision(),
                newest.version(),
                ReportedTimeRange.ofClamped(stale),
                ReportedTimeRange.ofClamped(
                        propagation.map(Propagation::findFrozenRanges).orElse(TimeRanges.NONE)),
                newest.getWorkingContents().failures().findWithin(stale).stream()
                        .map(run -> new FailingRange(
                                ReportedTimeRange.ofClamped(run.range()),
                                run.value().message()))
                        .toList(),
                status.building()
                        ? Optional.of(new BuildProgress(table.revision(), ReportedTimeRange.ofClamped(built)))
                        : Optional.empty());
    }
}
