package dev.freshet.scheduler.lineage;

import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A load or an update, as an OpenLineage run. It retains little of its commit, because thousands may be queued.
 *
 * @param span covers the partitions that it processed
 * @param sourceVersions by name, the version of each source that it read
 * @param error its first failure
 * @param failed whether all of its work failed
 */
record LineageRun(
        Table table,
        long version,
        Instant startedAt,
        Instant endedAt,
        Optional<TimeRange> span,
        Map<String, Long> sourceVersions,
        long rowCount,
        Optional<String> error,
        boolean failed) {

    /** Empty for a commit that only moves rows or edges. */
    static Optional<LineageRun> of(Catalog catalog, Table table, Commit commit) {
        boolean isRun = switch (commit.kind()) {
            case LOAD, UPDATE, BUILD -> commit.work().isPresent();
            case FAILURE -> true;
            case EDGE, ROLLUP, EXPIRY, RELEASE, CLEANUP -> false;
        };
        if (!isRun) {
            return Optional.empty();
        }
        List<FileRecord> files = commit.getChanges(Change.RecordFiles.class)
                .flatMap(change -> change.files().stream())
                .toList();
        List<FileRecord> failedFiles = files.stream()
                .filter(file -> file.state() == FileRecord.State.FAILED)
                .toList();
        List<Change.MarkFailed> failures =
                commit.getChanges(Change.MarkFailed.class).toList();
        Optional<Commit.WorkStatistics> work = commit.work();
        TimeRanges ranges = work.map(Commit.WorkStatistics::ranges)
                .orElseGet(() -> TimeRanges.unionOf(failures.stream().map(Change.MarkFailed::ranges)));
        return Optional.of(new LineageRun(
                table,
                commit.version(),
                commit.committedAt()
                        .minus(work.map(Commit.WorkStatistics::runTime).orElse(Duration.ZERO)),
                commit.committedAt(),
                ranges.coarsen(1).stream().findFirst(),
                collectSourceVersions(catalog, commit),
                files.isEmpty() ? work.map(Commit.WorkStatistics::rowsWritten).orElse(0L) : countLoadedRows(files),
                Stream.concat(
                                failures.stream().map(each -> each.failure().message()),
                                failedFiles.stream()
                                        .map(file -> file.path() + ": "
                                                + file.error().orElse("")))
                        .findFirst(),
                commit.kind() == Commit.Kind.FAILURE || (!files.isEmpty() && failedFiles.equals(files))));
    }

    /** The commit's own row count also includes rows that were copied out of the objects of a replaced file. */
    private static long countLoadedRows(List<FileRecord> files) {
        return files.stream()
                .filter(file -> file.state() == FileRecord.State.LOADED)
                .mapToLong(file -> file.rows() - file.keptRows())
                .sum();
    }

    private static Map<String, Long> collectSourceVersions(Catalog catalog, Commit commit) {
        Map<String, Long> versions = new HashMap<>();
        Stream.concat(
                        commit.getChanges(Change.MarkComputed.class).map(Change.MarkComputed::vector),
                        commit.getChanges(Change.MarkFailed.class)
                                .map(failed -> failed.failure().vector()))
                .forEach(vector -> vector.versions()
                        .forEach((id, version) ->
                                catalog.findTableById(id).ifPresent(source -> versions.put(source.name(), version))));
        return versions;
    }
}
