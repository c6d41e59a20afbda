package dev.freshet.scheduler.events;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.bus.Event;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.time.ReportedTimeRange;
import dev.freshet.model.time.TimeRanges;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Derives the events of a commit. They depend only on the log, so a redelivery has the same id and data. */
final class CommitEvents {
    /** Keeps an event far below the broker's maximum record size. */
    private static final int MAX_RANGE_COUNT = 1_000;

    private static final int MAX_DRIFT_COUNT = 100;

    record TableUpdated(
            @JsonProperty("table") String table,
            @JsonProperty("version") long version,
            @JsonProperty("ranges") List<ReportedTimeRange> ranges,
            @JsonProperty("freshness") Optional<Instant> freshness,
            @JsonProperty("safeEdge") Optional<Instant> safeEdge) {}

    /** {@code safeEdge} is the edge before the commit. */
    record TableRevised(
            @JsonProperty("table") String table,
            @JsonProperty("version") long version,
            @JsonProperty("ranges") List<ReportedTimeRange> ranges,
            @JsonProperty("safeEdge") Instant safeEdge) {}

    record FileLoaded(
            @JsonProperty("table") String table,
            @JsonProperty("version") long version,
            @JsonProperty("path") String path,
            @JsonProperty("bytes") long bytes,
            @JsonProperty("rows") long rows,
            @JsonProperty("rejected") long rejected,
            @JsonProperty("late") long late,
            @JsonProperty("drift") List<String> drift,
            @JsonProperty("landedAt") Instant landedAt) {}

    record FileFailed(
            @JsonProperty("table") String table,
            @JsonProperty("version") long version,
            @JsonProperty("path") String path,
            @JsonProperty("error") String error,
            @JsonProperty("landedAt") Instant landedAt) {}

    private final Table table;
    private final Commit commit;

    private CommitEvents(Table table, Commit commit) {
        this.table = table;
        this.commit = commit;
    }

    static List<Event> of(Table table, Commit commit, Directory before, Directory after) {
        CommitEvents events = new CommitEvents(table, commit);
        TimeRanges changed = after.draft().isEmpty() ? commit.getChangedRanges() : TimeRanges.NONE;
        return Stream.of(
                        events.createFileEvents(),
                        events.createUpdatedEvent(changed, before, after),
                        events.createRevisedEvent(changed, before))
                .flatMap(Function.identity())
                .toList();
    }

    private Stream<Event> createFileEvents() {
        return commit.getChanges(Change.RecordFiles.class)
                .filter(change -> commit.kind() == Commit.Kind.LOAD)
                .flatMap(change -> change.files().stream())
                .filter(file -> !file.isSuperseded() && file.revision() != FileRecord.RELOAD_REVISION)
                .flatMap(file -> switch (file.state()) {
                    case LOADED ->
                        Stream.of(createEvent(Event.Type.FILE_LOADED, "file-" + file.id(), toFileLoaded(file)));
                    case FAILED ->
                        Stream.of(createEvent(Event.Type.FILE_FAILED, "file-" + file.id(), toFileFailed(file)));
                    case RETRACTED, DUPLICATE, WAITING -> Stream.empty();
                });
    }

    private FileLoaded toFileLoaded(FileRecord file) {
        return new FileLoaded(
                table.name(),
                commit.version(),
                file.path(),
                file.bytes(),
                file.rows(),
                file.rejected(),
                file.late(),
                file.drift().stream().limit(MAX_DRIFT_COUNT).toList(),
                file.landedAt());
    }

    private FileFailed toFileFailed(FileRecord file) {
        return new FileFailed(
                table.name(), commit.version(), file.path(), file.error().orElse(""), file.landedAt());
    }

    private Stream<Event> createUpdatedEvent(TimeRanges changed, Directory before, Directory after) {
        Optional<Instant> safeEdge = after.marks().safeEdge();
        if (changed.isEmpty() && safeEdge.equals(before.marks().safeEdge())) {
            return Stream.empty();
        }
        TableUpdated data = new TableUpdated(
                table.name(),
                commit.version(),
                toEventRanges(changed),
                after.published().findLeadingEdge(),
                safeEdge);
        return Stream.of(createEvent(Event.Type.TABLE_UPDATED, "updated", data));
    }

    private Stream<Event> createRevisedEvent(TimeRanges changed, Directory before) {
        return before.marks().safeEdge().stream().flatMap(edge -> {
            TimeRanges revised = changed.intersect(
                            TimeRanges.before(table.getPartitioning().floor(edge)))
                    .union(hasRowsBefore(edge) ? changed.intersect(TimeRanges.before(edge)) : TimeRanges.NONE);
            TableRevised data = new TableRevised(table.name(), commit.version(), toEventRanges(revised), edge);
            return revised.isEmpty()
                    ? Stream.empty()
                    : Stream.of(createEvent(Event.Type.TABLE_REVISED, "revised", data));
        });
    }

    /**
     * Every punctual row stamps the partition that contains the edge, so that partition counts as revised only if a
     * file of the commit has rows before {@code edge}.
     */
    private boolean hasRowsBefore(Instant edge) {
        return commit.getChanges(Change.RecordFiles.class)
                .flatMap(change -> change.files().stream())
                .filter(file -> !file.isSuperseded())
                .anyMatch(file -> file.state() == FileRecord.State.RETRACTED
                        || file.range()
                                .filter(range -> range.start().isBefore(edge))
                                .isPresent());
    }

    private Event createEvent(Event.Type type, String part, Object data) {
        return new Event(
                table.id() + "/" + commit.version() + "/" + part, type, table.name(), commit.committedAt(), data);
    }

    private static List<ReportedTimeRange> toEventRanges(TimeRanges ranges) {
        return ReportedTimeRange.of(ranges.coarsen(MAX_RANGE_COUNT));
    }
}
