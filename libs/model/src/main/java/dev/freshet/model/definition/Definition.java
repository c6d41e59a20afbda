package dev.freshet.model.definition;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.time.TimePartitioning;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A table as its YAML file defines it, with defaults filled in. */
public record Definition(
        @JsonProperty("origin") TableOrigin origin,
        @JsonProperty("time") Optional<String> time,
        @JsonProperty("partition") Duration partition,
        @JsonProperty("keep") Optional<Duration> keep,
        @JsonProperty("rollup") Optional<Rollup> rollup,
        @JsonProperty("priority") double priority,
        @JsonProperty("target") Optional<Duration> target,
        @JsonProperty("index") List<String> index,
        @JsonProperty("correlate") Map<String, Correlation> correlate,
        @JsonProperty("checks") List<Check> checks,
        @JsonProperty("description") Optional<String> description,
        @JsonProperty("sinks") Optional<List<Sink>> sinks,
        @JsonProperty("columnDescriptions") Optional<Map<String, String>> describedColumns,
        @JsonProperty("grants") Optional<Map<String, String>> grants) {
    /** The condition of a grant on the whole table. */
    public static final String ALL_ROWS = "true";

    /** By group, the SQL condition on the rows that its members may read. */
    public Map<String, String> getGrants() {
        return grants.orElse(Map.of());
    }

    /** The descriptions of columns, by column name in lower case. */
    public Map<String, String> getColumnDescriptions() {
        return describedColumns.orElse(Map.of());
    }

    /** Data older than {@code after}, back from the newest row, is stored in objects that span {@code to}. */
    public record Rollup(
            @JsonProperty("after") Duration after,
            @JsonProperty("to") Duration to) {}

    /** Another time column lies from {@code time - before} to {@code time + after}. */
    public record Correlation(
            @JsonProperty("before") Duration before,
            @JsonProperty("after") Duration after) {}

    /** The table's partitions. */
    public TimePartitioning getPartitioning() {
        return time.isPresent() ? TimePartitioning.of(partition) : new TimePartitioning.Unpartitioned();
    }

    /** The tables that its {@code references} checks read. */
    public List<String> getReferencedTables() {
        return checks.stream()
                .map(Check::constraint)
                .filter(Check.Inclusion.class::isInstance)
                .map(constraint -> ((Check.Inclusion) constraint).table())
                .distinct()
                .toList();
    }

    /** Whether an update stays unpublished until the checks have passed it. */
    public boolean holdsOnFailure() {
        return checks.stream().anyMatch(check -> check.onFail() == Check.OnFail.HOLD);
    }

    /** Whether a file with the content and captures of a loaded file is skipped. By default it is, if rows carry their time. */
    public boolean skipsDuplicateFiles() {
        return origin instanceof Feed feed
                && feed.onDuplicate()
                        .map(Feed.OnDuplicate.SKIP::equals)
                        .orElseGet(() -> time.filter(column -> !column.equalsIgnoreCase(FilePattern.FILE_TIME))
                                .isPresent());
    }

    public List<Sink> getSinks() {
        return sinks.orElse(List.of());
    }

    public Definition withOrigin(TableOrigin newOrigin) {
        return new Definition(
                newOrigin,
                time,
                partition,
                keep,
                rollup,
                priority,
                target,
                index,
                correlate,
                checks,
                description,
                sinks,
                describedColumns,
                grants);
    }
}
