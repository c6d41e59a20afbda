package dev.freshet.query.system;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.time.ReportedTimeRange;
import dev.freshet.model.time.TimeRange;
import dev.freshet.query.execution.WarehouseSnapshot;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A page of a table's commits, oldest first.
 *
 * @param next the {@code after} that gives the next page, if there is one
 */
public record CommitHistoryPage(
        @JsonProperty("commits") List<CommitHistoryEntry> commits,
        @JsonProperty("next") Optional<Long> next) {
    /** {@code ranges} are those whose rows the commit changed; {@code newestRow} is of the objects that it wrote. */
    public record CommitHistoryEntry(
            @JsonProperty("version") long version,
            @JsonProperty("at") Instant at,
            @JsonProperty("kind") Commit.Kind kind,
            @JsonProperty("ranges") List<ReportedTimeRange> ranges,
            @JsonProperty("newestRow") Optional<Instant> newestRow,
            @JsonProperty("work") Optional<CommitWorkSummary> work) {}

    /** {@code ranges} are those that were loaded or computed, changed or not. */
    public record CommitWorkSummary(
            @JsonProperty("method") String method,
            @JsonProperty("ranges") List<ReportedTimeRange> ranges,
            @JsonProperty("rowsRead") long rowsRead,
            @JsonProperty("rowsWritten") long rowsWritten,
            @JsonProperty("queuedMs") long queuedMs,
            @JsonProperty("ranMs") long ranMs) {}

    /** The first {@code limit} kept commits after a version; without a version, the last {@code limit}. */
    public static CommitHistoryPage of(WarehouseSnapshot snapshot, Table table, Optional<Long> after, int limit) {
        Directory newest = snapshot.getLatest(table);
        long oldest = Math.max(0, newest.marks().fence() - 1);
        long start = Math.min(newest.version(), Math.max(oldest, after.orElse(newest.version() - limit)));
        long end = Math.min(newest.version(), start + limit);
        return new CommitHistoryPage(
                snapshot.readCommits(table, start, end).stream()
                        .map(CommitHistoryPage::toEntry)
                        .toList(),
                Optional.of(end).filter(version -> version < newest.version()));
    }

    private static CommitHistoryEntry toEntry(Commit commit) {
        return new CommitHistoryEntry(
                commit.version(),
                commit.committedAt().truncatedTo(ChronoUnit.MICROS),
                commit.kind(),
                ReportedTimeRange.ofClamped(commit.getChangedRanges()),
                commit.changes().stream()
                        .flatMap(change -> change.getNewObjects().stream())
                        .map(DataObject::range)
                        .filter(TimeRange::isBounded)
                        .map(TimeRange::getLastInstant)
                        .max(Comparator.naturalOrder()),
                commit.work()
                        .map(work -> new CommitWorkSummary(
                                work.method().getLabel(),
                                ReportedTimeRange.ofClamped(work.ranges()),
                                work.rowsRead(),
                                work.rowsWritten(),
                                work.queueTime().toMillis(),
                                work.runTime().toMillis())));
    }
}
